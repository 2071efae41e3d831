// The words and signs for labels. Colour is never the only cue.

const TONE_NAMES = { support: "Supports", attack: "Attacks", neutral: "Neutral", unjudged: "Not judged" };
const TONE_SIGNS = { support: "+", attack: "−", neutral: "○", unjudged: "" };
const ROLE_NAMES = { main_claim: "Main claim", claim: "Claim", premise: "Premise" };
const KIND_NAMES = {
  support: "Supports",
  agreement: "Agrees",
  partial_agreement: "Partly agrees",
  rebuttal: "Rebuts",
  undercutter: "Undercuts",
  partial_attack: "Partly attacks",
};

const INFERRED_PARENT = "The source does not say whom this answers. Rejoinder inferred it.";

const inferredNote = () => h("span.rj-inferred", { title: INFERRED_PARENT }, "reply link inferred");
const authorOf = (post) =>
  post.author || (post.parent == null ? "Opening post" : post.missing ? "Unknown" : "Anonymous");
const absence = (post) => `[${post.missing ?? "no text"}]`;

function certainty(label) {
  if (label.person) return "Set by a person";
  return label.score == null
    ? null
    : `${isUnsure(label) ? "Unsure: " : ""}${percent(Math.min(label.score, 0.99))} confidence`;
}

/** Words in a polarity's colour, after its sign. When unsure, the sign is hollow and the words end in "?". */
function toned(tone, words, { unsure, title } = {}) {
  return h(
    `span.rj-badge${unsure ? ".rj-unsure" : ""}`,
    { "data-tone": tone, title },
    h("span.rj-sign", { "data-tone": tone, "aria-hidden": true }, TONE_SIGNS[tone]),
    unsure ? `${words}?` : words,
  );
}

/** The polarity of a post or a link. */
function badge(label) {
  const tone = toneOf(label);
  const element = toned(tone, KIND_NAMES[label.kind] ?? TONE_NAMES[tone], {
    unsure: isUnsure(label),
    title: certainty(label),
  });
  if (label.person) element.append(h("span.rj-tag.rj-checked", "checked"));
  return element;
}

function openerTag({ root }, { author }) {
  return author && author === root.post.author && h("span.rj-tag", { title: "Started the thread" }, "OP");
}

const BAR_ORDER = ["support", "neutral", "unjudged", "attack"];

/** Shares of polarity, with support always on the left and attack on the right. */
function toneBar(tally, names = TONE_NAMES) {
  const tones = BAR_ORDER.filter((tone) => tally[tone]);
  const words = tones.map((tone) => `${names[tone]}: ${numberFormat.format(tally[tone])}`).join(", ");
  const parts = tones.map((tone) => h("span", { "data-tone": tone, "--rj-share": tally[tone] }));
  return h("span.rj-bar", { role: "img", "aria-label": words, title: words }, parts);
}
