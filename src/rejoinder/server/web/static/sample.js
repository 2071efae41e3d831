// Checking a count by keyboard: one person after another, in a random order, with the model's guess hidden.

import { api } from "./api.js";
import { button, dialog, fill, h, toast, toned } from "./ui.js";

const ANSWERS = [
  ["for", "support", "For"],
  ["neither", "neutral", "Neither"],
  ["against", "attack", "Against"],
];
const MORE = 10;

export const openSample = (page, statement) => new Sample(page, statement);

class Sample {
  #progress = null;
  /** How many checks to make before the estimate is shown. Stopping at a pleasing one would bias it. */
  #goal = null;
  #done = [];

  constructor(page, statement) {
    Object.assign(this, { page, statement, box: dialog("Check a random sample", ".review.sample") });
    this.box.tabIndex = -1;
    this.box.addEventListener("keydown", (event) => this.#key(event));
    this.#next(() => {});
  }

  get #isAsking() {
    return this.#progress?.next.length > 0 && this.#progress.count.checks < this.#goal;
  }

  /** A key pressed while this runs would be about a person not yet seen, so is dropped. */
  async #next(work) {
    if (this.box.ariaBusy === "true") return;
    this.box.ariaBusy = "true";
    const attempt = (step) => step.catch((error) => toast(error.message));
    await attempt(Promise.resolve().then(work));
    await attempt(this.#fetch());
    this.box.ariaBusy = "false";
  }

  async #fetch() {
    this.#progress = await api.get(`${this.page.path}/sample?${new URLSearchParams({ statement: this.statement })}`);
    this.#goal ??= this.#progress.advised;
    this.#draw();
  }

  #answer(side) {
    if (!this.#isAsking) return;
    const posts = this.#progress.next;
    const seen = Object.fromEntries(posts.map(({ id, text }) => [id, text]));
    const edit = { kind: "side", statement: this.statement, post: posts[0].id, side, seen };
    this.#next(async () => this.#done.push(await this.page.corrections.make(edit)));
  }

  #undo() {
    if (!this.#done.length) return;
    this.#next(async () => {
      await this.page.corrections.undo(this.#done.at(-1));
      this.#done.pop();
    });
  }

  #key(event) {
    if (event.repeat || event.altKey || ((event.ctrlKey || event.metaKey) && event.key !== "z")) return;
    if (event.key === "z") this.#undo();
    else if (ANSWERS[event.key - 1]) this.#answer(ANSWERS[event.key - 1][0]);
    else return;
    event.preventDefault();
  }

  #draw() {
    const { checks, people } = this.#progress.count;
    const undo = this.#done.length > 0 && button(".rj-link", () => this.#undo(), h("kbd", "z"), " Undo");
    const reading = this.#isAsking ? this.#person() : this.#result();
    fill(
      this.box.body,
      reading,
      this.#isAsking && this.#answers(),
      h(
        "footer",
        h("p.last", undo),
        h("p.tally", `${checks} of ${Math.min(Math.max(this.#goal, checks), people)} checked`),
      ),
    );
    reading.focus();
  }

  #person() {
    const paragraphs = (text) =>
      text
        .split(/\n{2,}/)
        .map((line) => h(line[0] === ">" ? "blockquote" : "p", { dir: "auto" }, line.replace(/^> ?/gm, "")));
    const name = ({ author }) => h("bdi.rj-author", author ?? "Anonymous");
    const remark = (post) =>
      h(
        "article",
        post.parent &&
          h(
            "details",
            h("summary", "To ", name(post.parent), ": ", post.parent.text.slice(0, 400)),
            h("div.rj-text", paragraphs(post.parent.text)),
          ),
        h("section", h("p.rj-byline", name(post)), h("div.rj-text", paragraphs(post.text))),
      );
    const { next } = this.#progress;
    return h("div.person", { tabindex: 0, "data-post": next[0].id }, next.map(remark));
  }

  #answers() {
    const answer = ([side, tone, words], place) =>
      button(".rj-button.answer", () => this.#answer(side), toned(tone, words), h("kbd", String(place + 1)));
    return h(
      "div.answers",
      h("p", h("b", "Where does this person stand on "), h("q", { dir: "auto" }, this.statement)),
      h("div.answer-row", ANSWERS.map(answer)),
      h("p.rj-note", "If it is mixed or unclear, say neither. Skipping people would bias the count."),
    );
  }

  #result() {
    const { told, next, count } = this.#progress;
    const more = () => ((this.#goal = count.checks + MORE), this.#draw());
    return h(
      "div.person.result",
      { tabindex: 0 },
      h("h3", h("q", { dir: "auto" }, this.statement)),
      told.map((line) => h("p", line)),
      h(
        "p.buttons",
        next.length > 0 && button(".rj-button", more, `Check ${MORE} more`),
        button(".rj-button.primary", () => this.box.close(), "Done"),
      ),
    );
  }
}
