// What an LLM wrote about the thread. Each citation leads to its post.

class Overview {
  element = h("section.rj-overview");

  constructor(viewer) {
    this.viewer = viewer;
  }

  update() {
    const written = this.viewer.data.overview;
    this.element.hidden = !written;
    if (written === this.written) return;
    this.written = written;
    const sentences = written?.sentences.map(({ text, citations }) => [
      text,
      h(
        "span.rj-citations",
        citations.map((citation) => this.#citation(citation)),
      ),
      " ",
    ]);
    fill(this.element, written && [sectionHead("Overview", written.credit), h("p.rj-written", { dir: "auto" }, sentences)]);
  }

  #citation({ number, post, name, words }) {
    const about = { title: words ? `${name}: “${words}”` : name, "aria-label": `Source ${number}: ${name}` };
    return button(".rj-link.rj-citation", () => this.viewer.reveal(post), about, String(number));
  }
}
