// Lists of quotes: the key points of a thread that is too small for themes, and the concessions.

const ENTRIES_AT_FIRST = { key_points: 5, concessions: 2 };
const SECTION_NOTES = {
  key_points: "In the participants’ own words. Choose a quote to read it in place.",
  concessions: "Where someone gave ground.",
};

class Points {
  element = h("div.rj-summary");
  /** The lists that the reader has asked to see whole. */
  #opened = new Set();

  constructor(viewer) {
    this.viewer = viewer;
  }

  update() {
    const { sections } = this.viewer.data;
    refill(this.element, [sections, [...this.#opened]], () => sections.map((section) => this.#section(section)));
  }

  #section({ kind, heading, entries }) {
    const isOpen = this.#opened.has(kind);
    const hidden = entries.length - ENTRIES_AT_FIRST[kind];
    const toggle = () => {
      if (!this.#opened.delete(kind)) this.#opened.add(kind);
      this.update();
    };
    const listed = kind === "key_points" ? this.viewer.model.points : entries;
    return h(
      `section.${kind === "key_points" ? "rj-points" : "rj-concessions"}`,
      sectionHead(heading, SECTION_NOTES[kind]),
      h(
        "ol",
        listed.slice(0, isOpen ? Infinity : ENTRIES_AT_FIRST[kind]).map((entry) => this.#entry(entry)),
      ),
      hidden > 0 &&
        button(".rj-fold", toggle, { "aria-expanded": isOpen }, isOpen ? "Show fewer" : `Show ${hidden} more`),
    );
  }

  #entry(entry) {
    const { viewer } = this;
    const side = entry.side && (entry.side === "for" ? toned("support", "For") : toned("attack", "Against"));
    return h(
      "li.rj-entry",
      entry.number && h("span.rj-number", String(entry.number)),
      h("div", side && h("p.rj-byline", side), leadQuote(viewer, entry)),
      h(
        "div.rj-answers",
        entry.under.filter((said) => said.tone).map((said) => answerQuote(viewer, said)),
      ),
    );
  }
}
