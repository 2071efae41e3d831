// Selecting words in a post, to make them a claim or a premise, or to resize one.

import { seen } from "./corrections.js";
import { button, fill, h, rolesIn } from "./ui.js";

const GAP = 8;
const segmenter = new Intl.Segmenter("en", { granularity: "word" });

export function selectionBar(page) {
  // Pressing a button would otherwise end the selection, and the bar with it.
  const onmousedown = (event) => event.preventDefault();
  const element = h("div.selection-bar", {
    role: "toolbar",
    "aria-label": "The selected words",
    hidden: "",
    onmousedown,
  });
  let isDragging = false;

  function draw() {
    const words = !isDragging && page.viewer && page.canCorrect && selectedWords(page.viewer);
    element.hidden = !words;
    if (!words) return;
    const { post, start, end, range } = words;
    const overlapped = (post.units ?? []).filter((unit) => unit.start < end && start < unit.end);
    const mark = (role) => () => {
      getSelection().removeAllRanges();
      page.corrections.save({ kind: "words", post: post.id, start, end, role, seen: seen(post) });
    };
    const choice = ([role, name]) =>
      button(".rj-button", mark(role), { "aria-pressed": overlapped[0]?.role === role }, name);
    const lead = ["Add as", "Resize, as"][overlapped.length] ?? "Join, as";
    fill(element, h("span", lead), rolesIn(post).map(choice));
    // Below the words, since a phone puts its own menu above them.
    const { left, bottom } = range.getBoundingClientRect();
    const room = document.documentElement.clientWidth - element.offsetWidth - GAP;
    element.style.left = `${Math.max(GAP, Math.min(left, room))}px`;
    element.style.top = `${scrollY + bottom + 2 * GAP}px`;
  }

  document.addEventListener("selectionchange", draw);
  document.addEventListener("pointerdown", (event) => {
    isDragging = event.pointerType === "mouse" && event.button === 0 && !element.contains(event.target);
    if (isDragging) allowDragFrom(event.target.closest(".rj-unit[tabindex]"));
  });
  for (const name of ["pointerup", "pointercancel"]) {
    document.addEventListener(name, () => isDragging && draw((isDragging = false)));
  }
  return element;
}

/** Chromium starts no selection at the very edge of words that take the focus, so they take it only afterwards. */
function allowDragFrom(words) {
  if (!words) return;
  const { tabIndex } = words;
  words.removeAttribute("tabindex");
  const restore = () => {
    words.tabIndex = tabIndex;
    if (getSelection().isCollapsed) words.focus({ preventScroll: true });
  };
  document.addEventListener("pointerup", restore, { once: true });
}

/** The selection as whole words of one post: {post, start, end, range}, in code points. */
function selectedWords(viewer) {
  const selection = getSelection();
  if (selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  const rowOf = (node) => (node.closest ? node : node.parentElement)?.closest(".rj-row");
  const row = rowOf(range.startContainer);
  const [shown, post] = [row?.querySelector(".rj-text"), viewer.post(row?.dataset.post)];
  if (!shown || !post || rowOf(range.endContainer) !== row) return null;
  const span = spanIn(post.text, shown, range);
  if (!span || !post.text.slice(...span).trim()) return null;
  const words = segmenter.segment(post.text);
  const [first, last] = [words.containing(span[0]), words.containing(span[1] - 1)];
  const codePoints = (offset) => [...post.text.slice(0, offset)].length;
  return { post, range, start: codePoints(first.index), end: codePoints(last.index + last.segment.length) };
}

/** The page shows a post's text in order, less some marks and line breaks, so each piece is found after the last. */
function spanIn(text, shown, range) {
  const walker = document.createTreeWalker(shown, NodeFilter.SHOW_TEXT);
  let [done, start, end] = [0];
  for (let node; (node = walker.nextNode()); done += node.length) {
    done = text.indexOf(node.data, done);
    if (done < 0) return null;
    const from = node === range.startContainer ? range.startOffset : 0;
    const to = node === range.endContainer ? range.endOffset : node.length;
    if (from < to && range.intersectsNode(node)) [start, end] = [start ?? done + from, done + to];
  }
  return end && [start, end];
}
