// What an LLM wrote about the thread. Each citation leads to its post.

class Overview {
  element = h("section.rj-overview");

  constructor(viewer) {
    this.viewer = viewer;
  }

  update() {
    const written = this.viewer.data.overview;
    this.element.hidden = !written;
    refill(this.element, [written], () => written && this.#draw(written));
  }

  #draw({ credit, sentences }) {
    const prose = sentences.map(({ text, citations }) => {
      const links = citations.map((citation) => this.#citation(citation));
      // The last word and its citations stay on one line.
      const [, start, last] = /^(.*?)(\S{0,30})$/su.exec(text);
      return [start, h("span.rj-citations", last, links), " "];
    });
    return [sectionHead("Overview", credit), h("p.rj-written", { dir: "auto" }, prose)];
  }

  #citation({ number, post, name, words }) {
    const about = { title: words ? `${name}: “${words}”` : name, "aria-label": `Source ${number}: ${name}` };
    return button(".rj-link.rj-citation", () => this.viewer.reveal(post), about, String(number));
  }
}
