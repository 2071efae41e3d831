// The summary: key points first, then what was most contested, left unanswered and conceded.

const POINTS_AT_FIRST = 5;
const POINTS_A_SIDE = 3;
const ENTRIES_AT_FIRST = 2;

const isLeading = (point) => point.number <= POINTS_AT_FIRST;

/** How many points to show on each side: the leading ones, and more where that brings the columns level. */
function levelLengths(...sides) {
  const height = (points) =>
    points.reduce((sum, { under }) => sum + 1 + (under.some((said) => said.tone) ? 0.8 : 0), 0);
  const least = (points) => points.filter((point, place) => place < POINTS_A_SIDE || isLeading(point));
  const room = Math.max(...sides.map((points) => height(least(points))));
  return sides.map((points) => points.filter((_, place) => height(points.slice(0, place + 1)) <= room).length);
}

class Summary {
  element = h("div.rj-summary");
  /** The lists that the reader has asked to see whole. */
  #opened = new Set();
  #drawn = null;

  constructor(viewer) {
    this.viewer = viewer;
  }

  get points() {
    const entries = this.viewer.data.sections.find(({ kind }) => kind === "key_points")?.entries ?? [];
    return entries.map((entry, place) => ({ ...entry, number: place + 1 }));
  }

  update() {
    const { sections } = this.viewer.data;
    const state = JSON.stringify([sections, [...this.#opened]]);
    if (state === this.#drawn) return;
    this.#drawn = state;
    const others = sections.filter(({ kind }) => kind !== "key_points").map((section) => this.#column(section));
    fill(this.element, this.#keyPoints(), others.length > 0 && h("div.rj-columns-of-quotes", others));
  }

  #keyPoints() {
    const { points, viewer } = this;
    if (!points.length) return null;
    const jump = (part, words) => button(".rj-link", () => viewer.jumpTo(part), words);
    const head = sectionHead("Key points", "In the participants’ own words. Choose a quote to read it in place.");
    head.append(h("nav", jump(viewer.map.element, "Map"), jump(viewer.discussion, "Full discussion")));
    const on = (side) => points.filter((point) => point.side === side);
    if (!on("for").length || !on("against").length) {
      return h(
        "section.rj-points",
        head,
        this.#rows(points, POINTS_AT_FIRST),
        this.#more("points", points.length - POINTS_AT_FIRST),
      );
    }
    const [pro, con, neither] = [on("for"), on("against"), on(undefined)];
    const [pros, cons] = levelLengths(pro, con);
    const leading = neither.filter(isLeading).length;
    const side = (tone, words, entries, atFirst) =>
      h("section.rj-side", h("h3", toned(tone, words)), this.#list("points", entries, atFirst));
    const showsNeither = leading > 0 || (neither.length > 0 && this.#opened.has("points"));
    return h(
      "section.rj-points",
      head,
      h("div.rj-sides", side("support", "For", pro, pros), side("attack", "Against", con, cons)),
      showsNeither && [h("h3", toned("neutral", "On no clear side")), this.#rows(neither, leading)],
      this.#more("points", points.length - pros - cons - leading),
    );
  }

  #rows(points, atFirst) {
    return h("div.rj-rows", this.#list("points", points, atFirst, { namesSide: true }));
  }

  #column({ kind, heading, entries }) {
    return h(
      "section",
      sectionHead(heading),
      this.#list(kind, entries, ENTRIES_AT_FIRST),
      this.#more(kind, entries.length - ENTRIES_AT_FIRST),
    );
  }

  #list(name, entries, atFirst, { namesSide } = {}) {
    const sideOf = ({ side }) => (side === "for" ? toned("support", "For") : toned("attack", "Against"));
    const item = (entry) =>
      h(
        "li.rj-entry",
        entry.number && h("span.rj-number", String(entry.number)),
        h("div", namesSide && entry.side && h("p.rj-byline", sideOf(entry)), leadQuote(this.viewer, entry)),
        h("div.rj-answers", answerQuotes(this.viewer, entry)),
      );
    return h("ol", entries.slice(0, this.#opened.has(name) ? Infinity : atFirst).map(item));
  }

  #more(name, hidden) {
    const isOpen = this.#opened.has(name);
    const toggle = () => {
      if (!this.#opened.delete(name)) this.#opened.add(name);
      this.update();
    };
    return (
      hidden > 0 &&
      button(".rj-fold", toggle, { "aria-expanded": isOpen }, isOpen ? "Show fewer" : `Show ${hidden} more`)
    );
  }
}
