// Where the reader is, as plain data, and going back there. A holder is a post's row or a named part of the page.

const nameOfHolder = ({ dataset: { post, part } }) => ({ post, part });

/** The holder by which to tell how far the page is scrolled. */
function landmark(viewer) {
  const parts = [...viewer.element.querySelectorAll(":scope > [data-part]")];
  return viewer.outline.firstVisibleRow() ?? parts.find((part) => part.getBoundingClientRect().bottom > 0);
}

function placeIn(viewer) {
  const focused = document.activeElement;
  const [mark, holder] = [landmark(viewer), focused?.closest(".rj-row, [data-part]")];
  return {
    scroll: mark && { ...nameOfHolder(mark), top: mark.getBoundingClientRect().top },
    focus: holder && { ...nameOfHolder(holder), index: [...holder.querySelectorAll(FOCUSABLE)].indexOf(focused) },
    guests: [...viewer.filters.guests],
  };
}

function returnTo(viewer, { scroll, focus, guests }) {
  const holder = ({ post, part } = {}) => {
    const node = viewer.model.nodes.get(post);
    return node ? viewer.outline.open(node) : viewer.element.querySelector(`[data-part="${part}"]`);
  };
  viewer.filters.guests = new Set(guests);
  viewer.outline.update();
  const [focused, mark] = [focus && holder(focus), scroll && holder(scroll)];
  (focused?.querySelectorAll(FOCUSABLE)[focus.index] ?? focused ?? mark)?.focus({ preventScroll: true });
  if (mark) holdStill(() => scrollBy(0, mark.getBoundingClientRect().top - scroll.top));
}

/** Scroll, and once more when the rows that this brought near the screen have taken their true height. */
function holdStill(scroll) {
  scroll();
  const latest = (holdStill.latest = requestAnimationFrame(() =>
    setTimeout(() => holdStill.latest === latest && scroll()),
  ));
}
