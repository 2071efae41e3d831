// The panel beside the outline: what the chosen claim answers, and what answers it.

const ANSWERS_AT_FIRST = 20;

class Inspector {
  #drawn = null;
  #unabridged = null;

  constructor(viewer) {
    this.viewer = viewer;
    this.element = h("aside.rj-inspector", { tabindex: -1, "data-part": "claim", "aria-label": "The chosen claim" });
    /** Stands in for the panel's guide where there is no room beside the outline. */
    this.key = h("div.rj-guide.rj-key", highlightKey());
  }

  update({ redraw = false } = {}) {
    const { model, selection } = this.viewer;
    const chosen = model.units.get(selection.unit);
    const answers = model.answers.get(selection.unit) ?? [];
    const state = JSON.stringify([chosen?.node.post, selection.unit, answers, model.units.size > 0]);
    if (state === this.#drawn && !redraw) return;
    this.#drawn = state;
    this.key.hidden = !model.units.size;
    this.element.classList.toggle("rj-open", Boolean(chosen));
    fill(this.element, chosen ? this.#details(chosen, answers) : readingGuide(model));
  }

  /** Where the panel is a sheet over the outline, scroll the chosen words out from under it. */
  uncover(words) {
    if (getComputedStyle(this.element).position !== "fixed") return;
    const covered = words.getBoundingClientRect().bottom + 16 - this.element.getBoundingClientRect().top;
    if (covered > 0) scrollBy(0, covered);
  }

  close() {
    const { viewer } = this;
    if (this.element.contains(document.activeElement)) {
      viewer.element.querySelector(".rj-chosen")?.focus({ preventScroll: true });
    }
    viewer.select(viewer.selection.post);
  }

  #details({ unit, node }, answers) {
    const { post } = node;
    const isOwn = ({ source }) => this.viewer.model.units.get(source).node === node;
    const [reasons, replies] = [answers.filter(isOwn), answers.filter((answer) => !isOwn(answer))];
    // A quote is whole sentences, so its answer may be linked to a unit beside this one, or quote it without a link.
    const quoted = this.viewer.model
      .quotedAnswers(unit.id)
      .filter((said) => !replies.some(({ source }) => source === said.unit));
    const below = node.size > 1 ? ` The post has ${count(node.size - 1, "reply", "replies")}.` : "";
    const targets = (unit.links ?? []).map((link) => ({ link, source: unit.id }));
    const standing = unit.strength != null && `Standing in this thread: ${percent(unit.strength)}`;
    const controls = this.viewer.hooks.unitControls?.(unit, post);
    return [
      h(
        "header",
        h("h3", ROLE_NAMES[unit.role], isUnsure(unit) && "?", h("span", " by ", h("bdi", authorOf(post)))),
        button(".rj-close", () => this.close(), { "aria-label": "Close" }, "×"),
      ),
      h("blockquote.rj-inspected", { dir: "auto" }, spanText(post.text, unit)),
      h("p.rj-note", [certainty(unit), standing].filter(Boolean).join(" · ")),
      controls && h("div.rj-controls", controls),
      this.#group(unit.role === "premise" ? "What it bears on" : "What it answers", targets, ({ link }) => link.target),
      this.#group("What answers it", replies, ({ source }) => source, quoted) ||
        h("p.rj-note.rj-group", `No reply is linked to these words.${below}`),
      this.#group("Reasons given", reasons, ({ source }) => source),
    ];
  }

  #group(title, links, farEnd, quoted = []) {
    const { model, selection } = this.viewer;
    const known = links.filter((entry) => model.units.has(farEnd(entry)));
    if (!known.length && !quoted.length) return null;
    known.sort((one, other) => (other.link.score ?? 1) - (one.link.score ?? 1));
    const listed = this.#unabridged === selection.unit ? known : known.slice(0, ANSWERS_AT_FIRST);
    const listAll = () => {
      this.#unabridged = selection.unit;
      this.update({ redraw: true });
    };
    return h(
      "section.rj-group",
      h("h4", title),
      h(
        "ul",
        quoted.map((said) => h("li", answerQuote(this.viewer, said))),
        listed.map((entry) => this.#entry(entry, model.units.get(farEnd(entry)))),
      ),
      listed.length < known.length && button(".rj-link", listAll, `Show all ${numberFormat.format(known.length)}`),
    );
  }

  #entry({ link, source }, { unit, node: { post } }) {
    const { units } = this.viewer.model;
    const controls = this.viewer.hooks.linkControls?.(link, units.get(source).unit, units.get(link.target).unit);
    const [from, to] = [source, link.target].map((id) => units.get(id).node);
    const doubt = from !== to && from.post.inferred && inferredNote();
    return h(
      "li",
      button(
        ".rj-follow",
        () => this.viewer.reveal(post.id, unit.id),
        h("span.rj-byline", badge(link), h("bdi", authorOf(post)), doubt),
        h("span.rj-excerpt", { dir: "auto" }, spanText(post.text, unit)),
      ),
      controls && h("div.rj-controls", controls),
    );
  }
}

function highlightKey() {
  const sample = (role, text, more = "") => h(`span.rj-unit${more}`, { "data-role": role }, text);
  return h(
    "p",
    [sample("claim", "Claims"), " are highlighted and ", sample("premise", "premises"), " underlined. "],
    `Labels under ${percent(SURE)} confidence are `,
    [sample("claim", "faint and dashed", ".rj-unsure"), ", or end in a question mark."],
  );
}

function readingGuide(model) {
  const keys = (names, meaning) =>
    h(
      "li",
      names.map((name) => h("kbd", name)),
      ` ${meaning}`,
    );
  return h(
    "div.rj-guide",
    model.units.size > 0 && [
      h("h3", "How to read it"),
      highlightKey(),
      h("p", "Choose a claim to see what it answers and what answers it."),
    ],
    h("ul.rj-keys", keys(["↑", "↓"], "move"), keys(["←", "→"], "fold and unfold"), keys(["/"], "search")),
  );
}
