// The replies that have come since the page was opened, in a corner, so that reading is not disturbed.

import { badge, button, count, excerpt, fill, h } from "./ui.js";

const SHOWN = 3;

export class Arrivals {
  element = h("aside.arrivals.rj-viewer", { "aria-label": "New replies", "aria-live": "polite", hidden: "" });
  /** Every post that came while the page was open. */
  all = new Set();
  #unread = new Set();

  constructor(page) {
    this.page = page;
  }

  /** Call this before the viewer is given the posts. */
  note(posts) {
    for (const { id, text } of posts) {
      if (!text || this.page.viewer.post(id)) continue;
      this.all.add(id);
      this.#unread.add(id);
    }
  }

  draw() {
    const { viewer } = this.page;
    const unread = [...this.#unread].map((id) => viewer.post(id)).filter((post) => post?.text);
    const dismiss = (posts) => {
      for (const { id } of posts) this.#unread.delete(id);
      this.draw();
    };
    const entry = (post) =>
      button(
        ".rj-follow",
        () => (viewer.reveal(post.id), dismiss([post])),
        h("span.rj-byline", h("bdi.rj-author", post.author ?? "Anonymous"), badge(post)),
        h("span.rj-excerpt", { dir: "auto" }, excerpt(post.text, 100)),
      );
    const close = button(".rj-close", () => dismiss(unread), { "aria-label": "Dismiss" }, "×");
    this.element.hidden = !unread.length;
    fill(
      this.element,
      h("header", h("h3", count(unread.length, "new reply", "new replies")), close),
      unread.slice(-SHOWN).reverse().map(entry),
    );
  }
}
