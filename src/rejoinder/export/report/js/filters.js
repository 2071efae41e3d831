// Search and the filters. Each has a name, under which its value is in the address.

/** Patterns for the words and "quoted phrases" of a query. Straight and curly apostrophes match each other. */
function searchTerms(query = "") {
  const terms = [...query.matchAll(/["“]([^"”]+)["”]?|[^\s"“”]+/g)].map((term) => (term[1] ?? term[0]).trim());
  const literal = (term) => term.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return terms.filter(Boolean).map((term) => literal(term).replace(/['’]/g, "['’]").replace(/\s+/g, "\\s+"));
}

function amongPosts(ids) {
  const wanted = new Set(ids);
  return (post) => wanted.has(post.id);
}

/**
 * By name: `test(value, model)` gives a test of posts, and `options(model)` the allowed values, as [value, words].
 * A filter with a `label` gets a menu, whose first entry is `any`. `noun` names a value that a link has lost.
 */
const FILTERS = {
  q: {
    test(query) {
      const words = searchTerms(query).map((term) => new RegExp(term, "iu"));
      return ({ text, author }) => words.every((word) => word.test(text) || (author && word.test(`@${author}`)));
    },
  },
  theme: {
    label: "Theme",
    any: "Any theme",
    noun: "a theme",
    options: ({ themes }) => themes.map(({ id, name }) => [id, name]),
    test:
      (id, { themeOf }) =>
      (post) =>
        themeOf.get(post.id)?.id === id,
  },
  point: {
    noun: "a key point",
    options: ({ points }) => points.map(({ lead, number }) => [lead.post, `Posts that make key point ${number}`]),
    test: (id, { points }) => amongPosts([id, ...points.find(({ lead }) => lead.post === id).echoes]),
  },
  side: {
    noun: "a side",
    options: (model) =>
      camps(model).map(({ id, side, text, people }) => {
        const guessed = people.every(({ sure }) => sure) ? "" : ", some by a guess";
        return [id, `Counted as ${side} “${excerpt(text, 60)}”${guessed}`];
      }),
    test: (id, model) =>
      amongPosts(
        camps(model)
          .find((camp) => camp.id === id)
          .people.flatMap(({ posts }) => posts),
      ),
  },
  author: {
    label: "Author",
    any: "Anyone",
    noun: "an author",
    options: ({ authors }) =>
      [...authors].sort((one, other) => other[1] - one[1]).map(([name, posts]) => [name, `${name} (${posts})`]),
    test: (name) => (post) => post.author === name,
  },
  polarity: {
    label: "Polarity",
    any: "Any reply",
    noun: "a kind of reply",
    options: ({ isLabelled }) => (isLabelled ? Object.entries(TONE_NAMES) : []),
    test: (tone) => (post) => post.parent != null && toneOf(post) === tone,
  },
  confidence: {
    label: "Confidence",
    any: "Sure or not",
    noun: "a kind of label",
    options: ({ isLabelled }) => (isLabelled ? Object.entries({ sure: "Sure labels", unsure: "Unsure labels" }) : []),
    test: (value) => (post) => post.polarity && isUnsure(post) === (value === "unsure"),
  },
};

class Filters {
  /** By name, the filters that are set. */
  values = {};
  /** The ids of the posts that pass, or null while no filter is set. */
  matches = null;
  /** The ids of posts that do not pass, but are listed because the reader went to them. */
  guests = new Set();
  /** Finds the words searched for. */
  pattern = null;
  #options = {};
  #controls = {};

  constructor(viewer) {
    this.viewer = viewer;
    const oninput = ({ target }) => {
      const type = () => viewer.filter({ ...this.values, q: target.value });
      // Back undoes a whole search, not a letter.
      if (this.values.q && target.value) viewer.address.quietly(type);
      else type();
    };
    const placeholder = "Search words and names";
    this.search = this.#controls.q = h("input", { type: "search", placeholder, "aria-label": "Search", oninput });
    for (const [name, { label }] of Object.entries(FILTERS)) {
      const onchange = ({ target }) => viewer.filter({ ...this.values, [name]: target.value });
      if (label) this.#controls[name] = h("select", { "aria-label": label, onchange });
    }
    this.element = h("div.rj-filters", { role: "search" }, Object.values(this.#controls));
  }

  /** In words, the filters that are set but have no menu to show it. */
  get unseen() {
    const names = Object.keys(this.values).filter((name) => !this.#controls[name]);
    return names.map((name) => this.#options[name].get(this.values[name]));
  }

  lists(id) {
    return !this.matches || this.matches.has(id) || this.guests.has(id);
  }

  /** Follow a change of the thread. */
  update() {
    for (const [name, { options, any }] of Object.entries(FILTERS)) {
      if (!options) continue;
      const listed = options(this.viewer.model);
      const menu = this.#controls[name];
      this.#options[name] = new Map(listed);
      // Rebuilding a menu would close it under the reader.
      if (!menu || document.activeElement === menu) continue;
      menu.hidden = !listed.length;
      refill(menu, listed, () => [["", any], ...listed].map(([value, words]) => new Option(words, value)));
    }
    this.#apply(this.values);
  }

  /** Replace the filters. Values that the thread does not have are left out. */
  take(values) {
    this.guests.clear();
    this.#apply(values);
  }

  #apply(values) {
    const { model } = this.viewer;
    const isAllowed = ([name, value]) => value && (this.#options[name]?.has(value) ?? true);
    const set = Object.keys(FILTERS)
      .map((name) => [name, values[name]])
      .filter(isAllowed);
    const tests = set.map(([name, value]) => FILTERS[name].test(value, model));
    const terms = searchTerms(values.q);
    const passes = (post) => tests.every((test) => test(post));
    this.values = Object.fromEntries(set);
    this.matches = tests.length ? new Set(model.data.posts.filter(passes).map((post) => post.id)) : null;
    this.pattern = terms.length ? new RegExp(terms.join("|"), "giu") : null;
    for (const [name, control] of Object.entries(this.#controls)) {
      const value = this.values[name] ?? "";
      if (control.value !== value) control.value = value;
      control.classList.toggle("rj-set", value !== "");
    }
  }
}
