// Judging replies one after another, by keyboard: the least sure first, or a random sample that measures the model.

import { api } from "./api.js";
import { button, count, dialog, fill, h, percent, POLARITY_NAMES, toast, toned } from "./ui.js";

const ORDERS = { unsure: "Least sure first", random: "Random sample" };
const AHEAD = 20;
const MOST = 200;
const ENOUGH = 30;

export const openReview = (page) => new Review(page);

class Review {
  #order = "unsure";
  #queue = null;
  #skipped = new Set();
  /** What was decided here, latest last: {question, made, words}. */
  #done = [];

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

  /** Do something, then fetch the queue. A key pressed meanwhile would be about a reply not yet seen, so is dropped. */
  async #next(work) {
    if (this.box.ariaBusy === "true") return;
    this.box.ariaBusy = "true";
    try {
      const first = await work();
      const limit = Math.min(AHEAD + this.#skipped.size, MOST);
      const queue = await api.get(`${this.page.path}/review?${new URLSearchParams({ order: this.#order, limit })}`);
      const rest = queue.questions.filter(({ post }) => !this.#skipped.has(post.id) && post.id !== first?.post.id);
      this.#queue = { ...queue, questions: first ? [first, ...rest] : rest };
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
      const made = await this.page.corrections.make({ ...edit, post: question.post.id });
      this.#done.push({ question, made, words });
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
      return this.#done.pop().question;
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
    if (event.repeat || event.altKey || (isCommand && event.key !== "z")) return;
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
    fill(
      this.box.body,
      this.#question ? [this.#exchange(this.#question), this.#answers(this.#question)] : this.#end(),
      h("footer", h("p.last", { role: "status" }, last && [last.words, " ", undo]), this.#tally()),
    );
    this.box.focus();
  }

  #exchange({ post, parent }) {
    const said = (kind, lead, { author, text }) => {
      const paragraph = (line) =>
        line.startsWith(">")
          ? h("blockquote", { dir: "auto" }, line.replace(/^> ?/gm, ""))
          : h("p", { dir: "auto" }, line);
      const byline = h("p.rj-byline", h("bdi.rj-author", author ?? "Anonymous"), lead);
      return h(`section.${kind}`, { tabindex: 0 }, byline, h("div.rj-text", text.split(/\n{2,}/).map(paragraph)));
    };
    return h(
      "div.exchange",
      { "data-post": post.id },
      said("parent", "wrote", parent),
      said("reply", "answered", post),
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
    return h("div.exchange.end", h("h3", "Nothing is left to review."), h("p.rj-note", skipped));
  }

  #tally() {
    const { left, accuracy } = this.#queue;
    const { judged, agreed, skipped, estimate, interval } = accuracy;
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
        skipped > 0 && `. ${skipped} skipped, which can bias it`,
      ),
    );
  }
}
