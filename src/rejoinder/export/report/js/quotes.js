// Quotes in the summary. Each leads to its comment.

const QUOTE_LABELS = { rebuttal: "Answer", delta: "Changed a view" };
/** These follow from a reply's polarity, and so are no surer than it is. */
const INFERRED_LABELS = ["rebuttal", "answer"];

function quoteLabel({ label, tone }, post) {
  const unsure = INFERRED_LABELS.includes(label) && isUnsure(post);
  const words = QUOTE_LABELS[label] ?? label[0].toUpperCase() + label.slice(1);
  return toned(tone, words, { unsure, title: unsure ? certainty(post) : null });
}

/** The words themselves, which a click follows unless it ends a selection of text. */
function quotedWords(viewer, said, selector = "blockquote") {
  const follow = () => getSelection().isCollapsed && viewer.reveal(said.post, said.unit);
  return h(selector, { dir: "auto", tabindex: -1, onclick: follow }, h("q", said.text));
}

function quoteSource(viewer, said, post) {
  const follow = () => viewer.reveal(said.post, said.unit);
  return h(
    "span",
    button(".rj-link", follow, { title: "Read it in the thread" }, h("bdi", authorOf(post))),
    openerTag(viewer.model, post),
    permalink(post.url, "", "Open the original post"),
  );
}

/** The quote that an entry is about, with the author's reasons and how others took it. */
function leadQuote(viewer, { lead, under = [], note = "", echoes }) {
  const post = viewer.post(lead.post);
  if (!post) return null;
  const reasons = under.filter((said) => !said.tone);
  const [breadth, ...reactions] = note.split(/(?=, )/);
  const showEchoes = () => viewer.show({ point: lead.post });
  return h(
    `figure.rj-quote.rj-lead${lead.text.length > 170 ? ".rj-long" : ""}`,
    quotedWords(viewer, lead),
    reasons.map((reason) => h("p.rj-reason", h("b", "Reason "), quotedWords(viewer, reason, "span"))),
    h(
      "figcaption.rj-byline",
      quoteSource(viewer, lead, post),
      echoes?.length && note
        ? h(
            "span",
            button(".rj-link", showEchoes, { title: "List the posts that make this point" }, breadth),
            reactions,
          )
        : note && h("span", note),
    ),
  );
}

function answerQuote(viewer, said) {
  const post = viewer.post(said.post);
  if (!post) return null;
  const doubt = post.inferred && h("span.rj-inferred", { title: INFERRED_PARENT }, "reply link inferred");
  const caption = h("figcaption.rj-byline", quoteLabel(said, post), quoteSource(viewer, said, post), doubt);
  return h("figure.rj-quote.rj-answer", { "data-tone": said.tone }, caption, quotedWords(viewer, said));
}
