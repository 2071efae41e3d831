// What the thread is about: its themes, largest first.

const THEME_COLOURS = 8;

/** Gives each theme a colour, which it keeps while the thread grows and the order changes. */
function colourThemes(themes, earlier = []) {
  const kept = new Map(earlier.map(({ id, colour }) => [id, colour]));
  const taken = new Set(themes.map(({ id }) => kept.get(id)));
  const free = [...Array(THEME_COLOURS).keys()].filter((colour) => !taken.has(colour));
  return themes.map((theme, place) => ({
    ...theme,
    number: place + 1,
    colour: kept.get(theme.id) ?? free.shift() ?? place % THEME_COLOURS,
  }));
}

const themeColour = ({ colour }) => ({ "--rj-theme": `var(--rj-theme-${colour})` });
const themeNumber = (theme) => h("span.rj-number", themeColour(theme), String(theme.number));

class Themes {
  element = h("section.rj-themes");

  constructor(viewer) {
    this.viewer = viewer;
  }

  update() {
    const { model, filters } = this.viewer;
    const { themes } = model;
    const { coverage } = model.data;
    const quoted = themes.flatMap(({ quote, answer }) => [quote, answer]).map((said) => this.viewer.post(said?.post));
    this.element.hidden = !themes.length;
    refill(this.element, [themes, coverage, quoted], () => themes.length > 0 && this.#contents(themes, coverage));
    for (const entry of this.element.querySelectorAll(".rj-theme"))
      entry.classList.toggle("rj-set", entry.dataset.theme === filters.values.theme);
  }

  #contents(themes, coverage) {
    const most = Math.max(...themes.map(({ people }) => people));
    return [
      sectionHead("What it is about", `${coverage} Choose one to read its posts.`),
      h(
        "ol",
        themes.map((theme) => this.#entry(theme, most)),
      ),
    ];
  }

  #entry(theme, most) {
    const { viewer } = this;
    const { id, name, people, posts, disputed, quote, answer } = theme;
    const size = [
      count(posts.length, "post"),
      viewer.model.authors.size > 0 && [" by ", h("b", count(people, "person", "people"))],
    ];
    const disagree = disputed > 0 && `; ${count(disputed, "disagrees", "disagree")} with others here`;
    return h(
      "li.rj-theme",
      { "data-theme": id, ...themeColour(theme) },
      themeNumber(theme),
      h(
        "div.rj-theme-head",
        h(
          "h3",
          button(".rj-follow", () => viewer.show({ theme: id }), { dir: "auto" }, name),
        ),
        h("span.rj-size", { "--rj-share": people / most }),
        h("p.rj-note", size, disagree),
      ),
      h("div.rj-theme-quotes", quote && leadQuote(viewer, { lead: quote }), answer && answerQuote(viewer, answer)),
    );
  }
}
