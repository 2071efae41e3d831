// Who is on which side of each statement. Python words every figure, so that none is shown without its doubt.

const CAMP_TONES = { for: "support", against: "attack" };
const CAMP_NAMES = { for: "For", against: "Against" };
const QUOTES_A_SIDE = 2;
const NAMES_AT_FIRST = 8;

const campId = (place, side) => `${place + 1}-${side}`;

/** Both sides of every statement. */
function camps({ data: { statements = [] } }) {
  return statements.flatMap(({ text, sides }, place) =>
    sides.map((it) => ({ ...it, text, id: campId(place, it.side) })),
  );
}

/** The share who are for, from the left. The stretch that could go either way is hatched. */
function shareBar({ low, high, value }, label) {
  const part = (size, tone) => h(tone ? "span" : "span.rj-doubt", { "data-tone": tone, "--rj-share": size });
  return h(
    "div.rj-share",
    { role: "img", "aria-label": label },
    h(
      "div",
      part(low, "support"),
      part(high - low),
      part(1 - high, "attack"),
      value != null && h("i", { "--rj-at": percent(value) }),
    ),
    h("p", h("span", "For"), h("span", "Even"), h("span", "Against")),
  );
}

class Statements {
  element = h("div.rj-statements");
  /** The lists of people that the reader has asked to see whole. */
  #opened = new Set();
  /** Counts the times that the hooks have had something new to say. */
  #round = 0;

  constructor(viewer) {
    this.viewer = viewer;
  }

  update({ redraw } = {}) {
    const { data, hooks } = this.viewer;
    if (redraw) this.#round++;
    refill(this.element, [data.statements, data.divisive, [...this.#opened], this.#round], () => {
      const parts = [
        ...(data.statements ?? []).map((statement, place) => this.#statement(statement, place)),
        hooks.statementEntry?.(data),
      ];
      return parts.some(Boolean) && h("section", sectionHead("Who is on which side"), parts);
    });
  }

  #statement(statement, place) {
    const { text, origin, verdict, share, sides, people, basis } = statement;
    return h(
      "article.rj-statement",
      h(
        "div.rj-question",
        h("div", h("h3", h("bdi", text), origin && [" ", h("span.rj-tag", origin)]), h("p.rj-verdict", verdict)),
        basis && h("p.rj-note.rj-basis", `Of ${people}. ${basis}`),
      ),
      share && shareBar(share, verdict),
      this.viewer.hooks.statementControls?.(statement),
      share &&
        h(
          "div.rj-camps",
          sides.map((side) => this.#camp(text, side, campId(place, side.side))),
        ),
    );
  }

  #camp(text, { side, amount, people, quotes, themes }, id) {
    const { viewer } = this;
    const posts = people.flatMap((person) => person.posts);
    // The themes stand just above, so their quotes are repeated only where there is no other.
    const seen = viewer.model.themes.flatMap(({ quote, answer }) => [quote?.text, answer?.text]);
    const fresh = quotes.filter((said) => !seen.includes(said.text)).slice(0, QUOTES_A_SIDE);
    const theme = ({ name, id: theme }) => button(".rj-link", () => viewer.show({ side: id, theme }), h("bdi", name));
    return h(
      "section.rj-camp",
      { "data-side": side },
      h(
        "h4",
        toned(CAMP_TONES[side], CAMP_NAMES[side]),
        h("span", `${amount} ${amount === "1" ? "person" : "people"}`),
        posts.length > 0 && button(".rj-link", () => viewer.show({ side: id }), "Read their posts"),
      ),
      (fresh.length ? fresh : quotes.slice(0, 1)).map((lead) => leadQuote(viewer, { lead })),
      themes.length > 0 && h("p.rj-byline", h("b", "They talk about"), themes.map(theme)),
      people.length > 0 && this.#names(`${side} ${text}`, people),
    );
  }

  #names(key, people) {
    const { viewer } = this;
    const isOpen = this.#opened.has(key);
    const name = ({ posts: [id], sure }) =>
      viewer.post(id) &&
      button(
        ".rj-link",
        () => viewer.reveal(id),
        { title: sure ? "Read it in the thread" : "A guess. Read it in the thread before you name this person" },
        h("bdi", authorOf(viewer.post(id))),
        !sure && "?",
      );
    const toggle = () => {
      if (!this.#opened.delete(key)) this.#opened.add(key);
      this.update();
    };
    return h(
      "p.rj-byline.rj-names",
      h("b", people.every((person) => person.sure) ? "Who" : "Who (? marks a guess)"),
      people.slice(0, isOpen ? Infinity : NAMES_AT_FIRST).map(name),
      people.length > NAMES_AT_FIRST &&
        button(".rj-fold", toggle, { "aria-expanded": isOpen }, isOpen ? "Show fewer" : "Show all"),
    );
  }
}
