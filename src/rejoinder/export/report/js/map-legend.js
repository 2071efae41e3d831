// What the map's colours mean, and the choice between themes and replies.

/** How the replies divide, in words that cannot be taken for the sides of the debate. */
function toneCounts(tally) {
  const words = { support: "support it", attack: "attack it", neutral: "do neither", unjudged: "not judged" };
  const ofOne = { ...words, support: "supports it", attack: "attacks it", neutral: "does neither" };
  const tones = TONES.filter((tone) => tally[tone]);
  return [
    h("span", "Replies, each toward the post that it answers:"),
    tones.map((tone) =>
      toned(tone, `${numberFormat.format(tally[tone])} ${(tally[tone] === 1 ? ofOne : words)[tone]}`),
    ),
  ];
}

class MapLegend {
  element = h("p.rj-legend");
  modes = h("p.rj-modes");
  #wantsThemes = true;
  #theme;

  constructor(viewer, onChange) {
    Object.assign(this, { viewer, onChange });
  }

  get byTheme() {
    const { themes, isLabelled } = this.viewer.model;
    return themes.length > 0 && (this.#wantsThemes || !isLabelled);
  }

  update() {
    const { themes, isLabelled, root, points } = this.viewer.model;
    const { theme } = this.viewer.filters.values;
    if (theme && theme !== this.#theme) this.#wantsThemes = true;
    this.#theme = theme;
    const { byTheme } = this;
    const hasChoice = themes.length > 0 && isLabelled;
    refill(this.modes, [hasChoice, byTheme], () => hasChoice && this.#modes());
    if (byTheme) {
      const names = themes.map(({ id, name, colour }) => [id, name, colour]);
      return refill(this.element, [names, theme], () => [
        themes.map((each) => this.#themeButton(each)),
        !theme && h("span", "Numbers mark the quotes. Grey posts are in no theme."),
      ]);
    }
    const numbers = themes.length
      ? " Numbers mark the themes’ quotes."
      : points.length
        ? " Numbers mark the key points."
        : "";
    const note = `Faint blocks are unsure.${numbers}`;
    refill(this.element, [root.below, note], () => isLabelled && [toneCounts(root.below), h("span", note)]);
  }

  #modes() {
    const mode = (wantsThemes, words) => {
      const choose = () => {
        this.#wantsThemes = wantsThemes;
        this.onChange();
      };
      return button(".rj-button", choose, { "aria-pressed": this.byTheme === wantsThemes }, words);
    };
    return [h("span.rj-note", "Colour by"), mode(true, "Theme"), mode(false, "Kind of reply")];
  }

  #themeButton(theme) {
    const { viewer } = this;
    const isSet = theme.id === this.#theme;
    const toggle = () => viewer.filter({ ...viewer.filters.values, theme: isSet ? "" : theme.id });
    return button(".rj-name", toggle, { "aria-pressed": isSet }, themeNumber(theme), h("bdi", theme.name));
  }
}
