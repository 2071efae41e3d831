// Sending corrections, undoing them, and their history.

import { api } from "./api.js";
import { button, dialog, fill, h, reporting, toast } from "./ui.js";

export class Corrections {
  #last = Promise.resolve();

  constructor(page) {
    this.page = page;
    this.path = `${page.path}/corrections`;
    document.addEventListener("keydown", (event) => {
      const isUndo = (event.ctrlKey || event.metaKey) && event.key === "z";
      if (!isUndo || event.target.closest("input, dialog")) return;
      event.preventDefault();
      reporting(() => this.#undoLatest())();
    });
  }

  make(edit) {
    return this.#inOrder(() => api.post(this.path, edit));
  }

  undo({ id }) {
    return this.#inOrder(() => api.delete(`${this.path}/${id}`));
  }

  announce(made) {
    const undo = reporting(() => this.undo(made).then(() => toast(`Undone: ${made.change}.`)));
    toast(`Saved: ${made.change}.`, button(".rj-link", undo, "Undo"));
  }

  async open() {
    const box = dialog("Your corrections");
    const entry = (made) => {
      const visit = () => (box.close(), this.page.viewer.reveal(made.post));
      const undo = reporting(() => this.undo(made).then(draw));
      const lapsed =
        made.lapsed && h("span.rj-tag", { title: "Its words have been edited or deleted" }, "No longer applies");
      const about = [
        h("span.rj-byline", h("b.change", made.change), lapsed),
        h("span.rj-excerpt", { dir: "auto" }, made.text),
      ];
      return h("li", button(".rj-follow", visit, about), button(".rj-button", undo, "Undo"));
    };
    const draw = async () => {
      const all = await api.get(this.path);
      const advice = "Every download holds them. Thread documents can go to rejoinder train and rejoinder evaluate.";
      fill(
        box.body,
        h("p.rj-note", all.length ? advice : "There are none."),
        h("ol.history", all.reverse().map(entry)),
      );
    };
    await draw();
  }

  async #undoLatest() {
    const made = await this.#inOrder(async () => {
      const latest = (await api.get(this.path)).at(-1);
      if (latest) await api.delete(`${this.path}/${latest.id}`);
      return latest;
    });
    toast(made ? `Undone: ${made.change}.` : "There is nothing to undo.");
  }

  /** A later correction overrules an earlier one, so they must reach the server as they were made. */
  #inOrder(send) {
    const sent = this.#last.then(send);
    this.#last = sent.catch(() => {});
    return sent;
  }
}
