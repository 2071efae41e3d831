// Judging replies one after another, by keyboard: the least sure first, or a random sample that measures the model.

import { api } from "./api.js";
import { seen } from "./corrections.js";
import { button, count, dialog, fill, h, percent, POLARITY_NAMES, toast, toned } from "./ui.js";

const ORDERS = { unsure: "Least sure first", random: "Random sample" };
const AHEAD = 20;
const MOST = 200;
const ENOUGH = 30;

export const openReview = (page) => new Review(page);

/** Give the posts the focus, so that the scroll keys move them, and bring the start of the reply into sight. */
export function showExchange(box) {
  const exchange = box.querySelector(".exchange");
  const top = (element) => element.getBoundingClientRect().top;
  const reply = exchange.querySelector(".reply");
  if (reply) exchange.scrollTop = top(reply) - top(exchange) - exchange.clientHeight / 2;
  exchange.focus({ preventScroll: true });
}

class Review {
  #order = "unsure";
  #queue = null;
  #skipped = new Set();
  /** What was decided here, latest last: {question, made, words}. */
  #done = [];
  /** Why the last answer was refused, and how many earlier judgements the sample has just taken in. */
  #refusal = null;
  #takenIn = 0;

  constructor(page) {
    this.page = page;
    this.box = dialog("Review labels", ".review");
    this.tabs = h("div.tabs");
    this.box.head.lastChild.before(this.tabs);
    this.box.tabIndex = -1;
    this.box.addEventListener("keydown", (event) => this.#key(event));
    this.#next(() => {});
  }

  get #question() {
    return this.#queue?.questions[0];
  }

  get #isSample() {
    return this.#order === "random";
  }

  /**
   * Do something, which may name the reply to show first, then fetch the queue.
   * A key pressed meanwhile would be about a reply not yet seen, so is dropped.
   */
  async #next(work) {
    if (this.box.ariaBusy === "true") return;
    this.box.ariaBusy = "true";
    this.#refusal = null;
    try {
      const first = await work();
      const limit = Math.min(AHEAD + this.#skipped.size, MOST);
      const queue = await api.get(`${this.page.path}/review?${new URLSearchParams({ order: this.#order, limit })}`);
      const isFirst = ({ post }) => post.id === first;
      const open = queue.questions.filter(({ post }) => !this.#skipped.has(post.id));
      this.#takenIn = this.#isSample && this.#done.length ? queue.accuracy.earlier - this.#queue.accuracy.earlier : 0;
      this.#queue = { ...queue, questions: open.toSorted((one, other) => isFirst(other) - isFirst(one)) };
      this.#draw();
    } catch (error) {
      toast(error.message);
    }
    this.box.ariaBusy = "false";
  }

  #decide(edit, words) {
    const question = this.#question;
    if (!question) return;
    this.#next(async () => {
      const { post, parent } = question;
      try {
        const made = await this.page.corrections.make({
          ...edit,
          post: post.id,
          seen: seen(post, parent),
          overrule: false,
        });
        this.#done.push({ question, made, words });
      } catch (error) {
        // The reply was edited, or answered elsewhere. The queue knows what to show now.
        if (error.status !== 409 && error.status !== 400) throw error;
        this.#refusal = error.message;
        return post.id;
      }
    });
  }

  #judge(polarity) {
    const said = this.#question?.polarity;
    const words = `You said ${polarity}; ${said === polarity ? "so did the model" : `the model said ${said}`}.`;
    this.#decide({ kind: "polarity", polarity, sampled: this.#isSample }, words);
  }

  #exclude() {
    this.#decide({ kind: "branch", argumentative: false }, "Left out, with its replies.");
  }

  #skip() {
    if (this.#question) this.#next(() => void this.#skipped.add(this.#question.post.id));
  }

  #undo() {
    if (!this.#done.length) return;
    this.#next(async () => {
      await this.page.corrections.undo(this.#done.at(-1).made);
      return this.#done.pop().question.post.id;
    });
  }

  #choose(order) {
    this.#next(() => {
      [this.#order, this.#done] = [order, []];
      this.#skipped.clear();
    });
  }

  #key(event) {
    const isCommand = event.ctrlKey || event.metaKey;
    if (event.repeat || event.altKey || (isCommand && (event.key !== "z" || event.shiftKey))) return;
    const canConfirm = !this.#isSample && this.#question && !event.target.closest("button");
    const action = {
      1: () => this.#judge("support"),
      2: () => this.#judge("neutral"),
      3: () => this.#judge("attack"),
      x: () => this.#exclude(),
      z: () => this.#undo(),
      ArrowRight: () => this.#skip(),
      Enter: canConfirm && (() => this.#judge(this.#question.polarity)),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  #draw() {
    const tab = ([order, name]) =>
      button(".rj-button", () => this.#choose(order), { "aria-pressed": order === this.#order }, name);
    fill(this.tabs, Object.entries(ORDERS).map(tab));
    const last = this.#done.at(-1);
    const undo = button(".rj-link", () => this.#undo(), h("kbd", "z"), " Undo");
    const takenIn =
      this.#takenIn > 0 &&
      ` The sample also reached ${count(this.#takenIn, "reply", "replies")} that you had judged before.`;
    fill(
      this.box.body,
      this.#refusal && h("p.problem.refusal", { role: "alert" }, this.#refusal),
      this.#question ? [this.#exchange(this.#question), this.#answers(this.#question)] : this.#end(),
      h("footer", h("p.last", { role: "status" }, last && [last.words, takenIn, " ", undo]), this.#tally()),
    );
    showExchange(this.box);
  }

  #exchange({ post, parent, inferred }) {
    const said = (kind, lead, { author, text }) => {
      const paragraph = (line) =>
        line.startsWith(">")
          ? h("blockquote", { dir: "auto" }, line.replace(/^> ?/gm, ""))
          : h("p", { dir: "auto" }, line);
      const byline = h("p.rj-byline", h("bdi.rj-author", author ?? "Anonymous"), lead);
      return h(`section.${kind}`, byline, h("div.rj-text", text.split(/\n{2,}/).map(paragraph)));
    };
    return h(
      "div.exchange",
      { "data-post": post.id, tabindex: 0 },
      said("parent", "wrote", parent),
      said("reply", inferred ? "probably answered it" : "answered", post),
    );
  }

  #answers({ polarity: said, confidence, before_edit: before }) {
    // In the sample the model's label stays hidden, since seeing it would sway the judgement that it is measured by.
    const hint = this.#isSample
      ? "The model’s label is hidden until you answer."
      : [
          `The model says ${said}`,
          confidence != null && ` (${percent(confidence)})`,
          ". ",
          h("kbd", "Enter"),
          " agrees.",
        ];
    const answer = ([polarity, name], place) => {
      const suggested = { "data-suggested": !this.#isSample && polarity === said ? "" : null };
      return button(
        ".rj-button.answer",
        () => this.#judge(polarity),
        suggested,
        toned(polarity, name),
        h("kbd", String(place + 1)),
      );
    };
    return h(
      "div.answers",
      h(
        "p.prompt",
        h("b", "How does the reply treat the post it answers? "),
        h("span.rj-note", before && `Before it was edited, you said ${before}. `, hint),
      ),
      h("div.answer-row", Object.entries(POLARITY_NAMES).map(answer)),
      h(
        "p.other-answers",
        button(".rj-link", () => this.#exclude(), h("kbd", "x"), " Not argumentative"),
        button(".rj-link", () => this.#skip(), h("kbd", "→"), " Skip"),
      ),
    );
  }

  #end() {
    const skipped = this.#skipped.size > 0 && ` You skipped ${count(this.#skipped.size, "reply", "replies")}.`;
    return h("div.exchange.end", { tabindex: -1 }, h("h3", "Nothing is left to review."), h("p.rj-note", skipped));
  }

  #tally() {
    const { left, accuracy } = this.#queue;
    const { judged, agreed, earlier, skipped, estimate, interval } = accuracy;
    const remaining = `${count(left, "reply", "replies")} left.`;
    if (!this.#isSample) return h("p.tally", remaining);
    if (!judged) return h("p.tally", `Judge ${ENOUGH} or more to learn how often the model is right on this thread.`);
    const [low, high] = interval;
    return h(
      "p.tally.accuracy",
      h("span.interval", { "--low": low, "--high": high, "--estimate": estimate, "aria-hidden": true }),
      h(
        "span",
        h("b", `${percent(estimate)} right`),
        ` (${agreed} of ${judged}; 95% interval ${percent(low)} to ${percent(high)})`,
        earlier > 0 && `. ${earlier} of them you had judged before their turn`,
        skipped > 0 && `. ${skipped} skipped, which can bias it`,
      ),
    );
  }
}
