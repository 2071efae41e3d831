// Sending corrections, undoing and redoing them, and their history.

import { api } from "./api.js";
import { button, dialog, fill, h, reporting, toast } from "./ui.js";

const REMEMBERED = 1000;

/** The texts that a person has before them. The server refuses a correction if they have changed since. */
export const seen = (...posts) => Object.fromEntries(posts.map(({ id, text }) => [id, text]));

const outcome = (lead, { change }) => `${lead}: ${change}${change.endsWith("”") ? "" : "."}`;

export class Corrections {
  #last = Promise.resolve();
  /** What this tab has made and undone, latest last. The keys never touch another tab's work. */
  #own;

  constructor(page) {
    this.page = page;
    this.path = `${page.path}/corrections`;
    this.#own = JSON.parse(sessionStorage.getItem(this.path)) ?? { made: [], undone: [] };
    document.addEventListener("keydown", (event) => this.#key(event));
  }

  make(edit) {
    return this.#inOrder(async () => {
      const made = await api.post(this.path, edit);
      this.#own.undone = [];
      return this.#remember(made, "made");
    });
  }

  /** Make a correction, and say how that went. */
  save = reporting(async (edit) => this.announce(await this.make(edit)));

  undo(made) {
    return this.#inOrder(() => this.#undo(made));
  }

  redo(made) {
    return this.#inOrder(() => this.#redo(made));
  }

  announce(made, lead = "Saved") {
    const undo = reporting(() => this.undo(made).then(() => this.#announceUndone(made)));
    toast(outcome(lead, made), button(".rj-link", undo, "Undo"));
  }

  async open() {
    const box = dialog("Your corrections");
    const entry = (made) => {
      const visit = () => (box.close(), this.page.viewer.reveal(made.post));
      const toggle = reporting(() => (made.undone ? this.redo(made) : this.undo(made)).then(draw));
      const about = [
        h("span.rj-byline", h("b.change", made.change), standing(made)),
        h("span.rj-excerpt", { dir: "auto" }, made.text),
      ];
      const action = button(".rj-button", toggle, made.undone ? "Redo" : "Undo");
      return h(made.undone ? "li.undone" : "li", button(".rj-follow", visit, about), action);
    };
    const draw = async () => {
      const all = await api.get(`${this.path}?undone=true`);
      const advice = "Every download holds them. Thread documents can go to rejoinder train and rejoinder evaluate.";
      fill(
        box.body,
        h("p.rj-note", all.length ? advice : "There are none."),
        h("ol.history", all.reverse().map(entry)),
      );
    };
    await draw();
  }

  #key(event) {
    const key = event.key?.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || event.altKey || event.target.closest("input, textarea, dialog")) return;
    if (key !== "z" && !(key === "y" && event.ctrlKey)) return;
    event.preventDefault();
    // A key that is held down takes one step, not one for each repeat.
    if (event.repeat) return;
    const step = key === "y" || event.shiftKey ? () => this.#redoLatest() : () => this.#undoLatest();
    reporting(() => this.#inOrder(step))();
  }

  async #undoLatest() {
    const made = this.#own.made.at(-1);
    if (made) this.#announceUndone(await this.#undo(made));
    else toast("This tab has nothing to undo. Every correction is listed under “Corrections”.");
  }

  async #redoLatest() {
    const made = this.#own.undone.at(-1);
    if (made) this.announce(await this.#redo(made), "Redone");
    else toast("There is nothing to redo.");
  }

  #announceUndone(made) {
    const redo = reporting(() => this.redo(made).then(() => this.announce(made, "Redone")));
    toast(outcome("Undone", made), button(".rj-link", redo, "Redo"));
  }

  async #undo(made) {
    await api.delete(`${this.path}/${made.id}`).catch((error) => this.#fail(made, error));
    return this.#remember(made, "undone");
  }

  async #redo(made) {
    await api.post(`${this.path}/${made.id}/redo`).catch((error) => this.#fail(made, error));
    return this.#remember(made, "made");
  }

  /** A correction that the server no longer has must not hold up those before it. */
  #fail(made, error) {
    if (error.status === 404) this.#remember(made, null);
    throw error;
  }

  #remember(made, pile) {
    const { id, change } = made;
    for (const name in this.#own) this.#own[name] = this.#own[name].filter((it) => it.id !== id).slice(-REMEMBERED);
    this.#own[pile]?.push({ id, change });
    sessionStorage.setItem(this.path, JSON.stringify(this.#own));
    return made;
  }

  /** A later correction overrules an earlier one, so they must reach the server as they were made. */
  #inOrder(send) {
    const sent = this.#last.then(send);
    this.#last = sent.catch(() => {});
    return sent;
  }
}

function standing({ undone, lapsed, left_out: leftOut }) {
  const tag = (words, title) => h("span.rj-tag", { title }, words);
  if (undone) return tag("Undone");
  if (lapsed) return tag("No longer applies", "What it is about has been edited, moved or removed");
  return leftOut && tag("In a branch that is left out", "It applies again if the branch counts");
}
