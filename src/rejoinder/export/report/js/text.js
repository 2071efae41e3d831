// A post's text, with its units and search hits marked.

/** Turns offsets in code points, which documents use, into JavaScript's UTF-16 offsets. */
function offsetsIn(text) {
  if (!/[\ud800-\udbff]/.test(text)) return (offset) => offset;
  const offsets = [0];
  for (const character of text) offsets.push(offsets.at(-1) + character.length);
  return (offset) => offsets[offset];
}

function spanText(text, { start, end }) {
  const at = offsetsIn(text);
  return text.slice(at(start), at(end));
}

/** The start of a text on one line, without the paragraphs that it quotes. */
function excerpt(text, length) {
  const own = text.replace(/^>.*$/gm, "").trim() || text;
  const characters = [
    ...own
      .slice(0, 4 * length)
      .replace(/(?<=\w)\n\n/g, " / ")
      .replace(/\s+/g, " ")
      .trim(),
  ];
  if (characters.length <= length) return characters.join("");
  return `${characters
    .slice(0, length)
    .join("")
    .replace(/[,;:]? \S{0,20}$/, "")}…`;
}

/** Gives parts of a text with the search's hits marked. They are found in the whole, so one may cross parts. */
function withHits(text, pattern) {
  const hits = pattern ? [...text.matchAll(pattern)].map(({ 0: words, index }) => [index, index + words.length]) : [];
  let next = 0;
  return (start = 0, end = text.length) => {
    const children = [];
    for (; hits[next]?.[0] < end; next++) {
      const [from, to] = [Math.max(hits[next][0], start), Math.min(hits[next][1], end)];
      if (from < to) {
        children.push(text.slice(start, from), h("mark.rj-hit", text.slice(from, to)));
        start = to;
      }
      if (hits[next][1] > end) break;
    }
    return [children, text.slice(start, end)];
  };
}

function unitMark(unit, children, isContinuation) {
  const attributes = {
    "data-unit": unit.id,
    "data-role": unit.role,
    role: "button",
    tabindex: isContinuation ? -1 : 0,
    title: [ROLE_NAMES[unit.role], certainty(unit)].filter(Boolean).join(" · "),
  };
  return h(`span.rj-unit${isUnsure(unit) ? ".rj-unsure" : ""}`, attributes, children);
}

/** One element for each paragraph. A unit that crosses paragraphs is marked in each. */
function paragraphs(post, pattern) {
  const { text } = post;
  const at = offsetsIn(text);
  const spans = (post.units ?? []).map((unit) => ({ unit, start: at(unit.start), end: at(unit.end) }));
  const piece = withHits(text, pattern);
  let next = 0;
  return [...text.matchAll(/[^\n]+(?:\n(?!>)[^\n]+)*/g)].map(({ 0: paragraph, index }) => {
    const mark = /^> ?/.exec(paragraph)?.[0] ?? "";
    const end = index + paragraph.length;
    const children = [];
    let done = index + mark.length;
    for (; spans[next]?.start < end; next++) {
      const span = spans[next];
      const [from, to] = [Math.max(span.start, done), Math.min(span.end, end)];
      if (from < to) {
        children.push(piece(done, from), unitMark(span.unit, piece(from, to), span.start < index));
        done = to;
      }
      if (span.end > end) break;
    }
    return h(mark ? "blockquote" : "p", { dir: "auto" }, children, piece(done, end));
  });
}
