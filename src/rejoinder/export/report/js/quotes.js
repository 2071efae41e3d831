// Quotes in the summary. Each leads to its comment.

const QUOTE_LABELS = { rebuttal: "Answer", delta: "Changed a view" };
/** These follow from a reply's polarity, and so are no surer than it is. */
const INFERRED_LABELS = ["rebuttal", "answer"];

/** It has no colour, since an answer is not on the side that an attack's colour would suggest. */
function quoteLabel({ label }, post) {
  const unsure = INFERRED_LABELS.includes(label) && isUnsure(post);
  const words = QUOTE_LABELS[label] ?? label[0].toUpperCase() + label.slice(1);
  return h("b.rj-quote-label", { title: unsure ? certainty(post) : null }, words, unsure && "?");
}

/** A click anywhere on a quote follows it, unless it ends a selection of text. */
function following(viewer, said) {
  const onclick = (event) => {
    if (event.target.closest("a, button") || !getSelection().isCollapsed) return;
    event.stopPropagation();
    viewer.reveal(said.post, said.unit);
  };
  return { tabindex: -1, onclick };
}

const quotedWords = ({ text }) => h("blockquote", { dir: "auto" }, h("q", text));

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
  const remark = echoes?.length
    ? [button(".rj-link", showEchoes, { title: "List the posts that make this point" }, breadth), reactions]
    : note;
  return h(
    `figure.rj-quote.rj-lead${lead.text.length > 170 ? ".rj-long" : ""}`,
    following(viewer, lead),
    quotedWords(lead),
    " ",
    h("span.rj-source", quoteSource(viewer, lead, post)),
    reasons.map((reason) =>
      h(
        "p.rj-reason",
        following(viewer, reason),
        h("b.rj-quote-label", "Reason"),
        " ",
        h("q", { dir: "auto" }, reason.text),
      ),
    ),
    note && h("figcaption.rj-note", remark),
  );
}

function answerQuote(viewer, said) {
  const post = viewer.post(said.post);
  if (!post) return null;
  const source = h("span.rj-source", quoteSource(viewer, said, post), post.inferred && [" ", inferredNote()]);
  return h(
    "figure.rj-quote.rj-answer",
    following(viewer, said),
    quoteLabel(said, post),
    " ",
    quotedWords(said),
    " ",
    source,
  );
}
