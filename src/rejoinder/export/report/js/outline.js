// The foldable outline. It is a flat list, so depth is no limit. Rows near the screen are drawn at once, and the rest
// a slice at a time, so that the page responds while the browser's own search still finds every post.

const STARTS_FOLDED_PAST = 3000;
const ROWS_NEARBY = 30;
const SLICE_MS = 8;

class Outline {
  /** The nodes that are listed, in order. */
  shown = [];
  #rows = new Map();
  /** How many of `shown`, from the first, have their rows in the page. */
  #placed = 0;
  #drawn = new WeakMap();
  /** While filters are set, how far each listed node is indented: under its parent, where that is listed too. */
  #depths = new Map();
  /** By post id, the reader's own choices. The others follow `#foldsBranches`. */
  #folds = new Map();
  #foldsBranches;
  #timer = 0;

  constructor(viewer) {
    this.viewer = viewer;
    this.#foldsBranches = viewer.model.order.length > STARTS_FOLDED_PAST;
    this.status = h("p.rj-status", { role: "status" });
    this.actions = h("p.rj-actions");
    this.element = h("div.rj-outline", {
      onclick: (event) => this.#click(event),
      onkeydown: (event) => this.#key(event),
    });
    addEventListener("beforeprint", () => this.#draw(0, Infinity), { signal: viewer.signal });
    viewer.signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  isFolded(node) {
    return node.size > 1 && (this.#folds.get(node.post.id) ?? (this.#foldsBranches && node.depth === 1));
  }

  fold(id, folded) {
    this.#folds.set(id, folded);
    this.update();
  }

  /** Unfold down to a post, and return its row. */
  open(node) {
    const { filters } = this.viewer;
    if (!filters.lists(node.post.id)) filters.guests.add(node.post.id);
    for (let above = node.parent; above; above = above.parent) this.#folds.set(above.post.id, false);
    this.update();
    this.#drawAround(this.shown.indexOf(node));
    return this.#rows.get(node.post.id);
  }

  /** The first row on the screen, if the outline has been scrolled to. */
  firstVisibleRow() {
    const rows = this.element.children;
    if (!rows.length || this.element.getBoundingClientRect().top >= 0) return null;
    let [low, high] = [0, rows.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (rows[middle].getBoundingClientRect().bottom > 0) high = middle;
      else low = middle + 1;
    }
    return rows[low];
  }

  update({ redraw = false } = {}) {
    if (redraw) this.#drawn = new WeakMap();
    this.shown = this.#listed();
    this.#placed = 0;
    const places = new Map(this.shown.map((node, place) => [node.post.id, place]));
    for (const row of [...this.element.children]) if (!places.has(row.dataset.post)) row.remove();
    this.element.classList.toggle("rj-filtered", Boolean(this.viewer.filters.matches));
    this.#describe();
    this.#drawAround(places.get(this.firstVisibleRow()?.dataset.post) ?? 0);
    this.#drawLater(0);
  }

  markSelection(within = this.element) {
    const { selection, model } = this.viewer;
    const mark = (ids, name) => {
      for (const old of within.querySelectorAll(`.${name}`)) old.classList.remove(name);
      for (const id of ids) {
        const row = this.#rows.get(model.units.get(id)?.node.post.id);
        for (const part of row?.querySelectorAll(".rj-unit") ?? [])
          if (part.dataset.unit === id) part.classList.add(name);
      }
    };
    const targets = (model.units.get(selection.unit)?.unit.links ?? []).map((link) => link.target);
    mark([selection.unit], "rj-chosen");
    mark([...targets, ...(model.answers.get(selection.unit) ?? []).map(({ source }) => source)], "rj-related");
    this.element.querySelector(".rj-current")?.classList.remove("rj-current");
    this.#rows.get(selection.post)?.classList.add("rj-current");
  }

  #listed() {
    const { order } = this.viewer.model;
    const { filters } = this.viewer;
    this.#depths.clear();
    if (filters.matches) {
      for (const node of order)
        if (filters.lists(node.post.id)) this.#depths.set(node, node.depth && (this.#depths.get(node.parent) ?? 0) + 1);
      return [...this.#depths.keys()];
    }
    const listed = [];
    for (let node = order[0]; node; node = order[node.place + (this.isFolded(node) ? node.size : 1)]) listed.push(node);
    return listed;
  }

  /** Rows that stay are never moved, which keeps their focus and the reader's place. */
  #placeRowsUpTo(end) {
    const rowAt = (place) => this.#rows.get(this.shown[place].post.id) ?? this.#newRow(this.shown[place]);
    for (; this.#placed < Math.min(end, this.shown.length); this.#placed++) {
      const row = rowAt(this.#placed);
      const next = this.#placed ? rowAt(this.#placed - 1).nextSibling : this.element.firstChild;
      if (row !== next) this.element.insertBefore(row, next);
    }
  }

  #newRow({ post, depth }) {
    const lines = Math.ceil(post.text.length / 70);
    const row = h("article.rj-row", { "data-post": post.id, tabindex: -1, "--rj-depth": depth, "--rj-lines": lines });
    this.#rows.set(post.id, row);
    return row;
  }

  #describe() {
    const { filters, model } = this.viewer;
    const all = count(model.order.length, "post");
    const foldAll = (folds) => () => {
      this.#folds.clear();
      this.#foldsBranches = folds;
      this.update();
    };
    const some = [...filters.unseen, `${numberFormat.format(filters.matches?.size)} of ${all}`].join(": ");
    const status = filters.matches ? some : all;
    if (status !== this.status.textContent) this.status.textContent = status;
    refill(this.actions, Boolean(filters.matches), () =>
      filters.matches
        ? button(".rj-link", () => this.viewer.filter({}), "Clear filters")
        : [button(".rj-link", foldAll(true), "Fold all"), button(".rj-link", foldAll(false), "Unfold all")],
    );
  }

  #drawAround(place) {
    this.#draw(Math.max(0, place - ROWS_NEARBY), place + ROWS_NEARBY);
  }

  #drawLater(place) {
    clearTimeout(this.#timer);
    if (place >= this.shown.length) return;
    this.#timer = setTimeout(() => {
      for (
        const end = performance.now() + SLICE_MS;
        place < this.shown.length && performance.now() < end;
        place += 10
      ) {
        this.#draw(place, place + 10);
      }
      this.#drawLater(place);
    });
  }

  #draw(start, end) {
    this.#placeRowsUpTo(end);
    let changed = false;
    for (const node of this.shown.slice(start, end)) {
      const row = this.#rows.get(node.post.id);
      const depth = this.#depths.get(node) ?? node.depth;
      const state = depth + rowState(this.viewer, node);
      if (this.#drawn.get(row) === state) continue;
      this.#drawn.set(row, state);
      row.style.setProperty("--rj-depth", depth);
      fill(row, rowContents(this.viewer, node));
      changed = true;
    }
    if (changed && this.viewer.selection.post != null) this.markSelection();
  }

  #click({ target }) {
    const row = target.closest(".rj-row");
    if (!row || target.closest("a, button, .rj-controls") || !getSelection().isCollapsed) return;
    const words = target.closest(".rj-unit");
    this.viewer.select(row.dataset.post, words?.dataset.unit);
    if (words) this.viewer.inspector.uncover(words);
  }

  #key(event) {
    const { target, key } = event;
    const row = target.closest(".rj-row");
    if (!row || hasModifier(event) || target.closest(".rj-controls")) return;
    const node = this.viewer.model.nodes.get(row.dataset.post);
    const go = (next) => next && this.viewer.visit(next, { block: "nearest" });
    const step = (by) => () => go(this.shown[this.shown.indexOf(node) + by]);
    const canFold = node.parent && node.size > 1 && !this.viewer.filters.matches;
    const inspect = () => {
      this.viewer.select(node.post.id, target.dataset.unit);
      this.viewer.inspector.element.focus({ preventScroll: true });
    };
    const action = {
      ArrowDown: step(1),
      j: step(1),
      ArrowUp: step(-1),
      k: step(-1),
      ArrowLeft: () => (canFold && !this.isFolded(node) ? this.fold(node.post.id, true) : go(node.parent)),
      ArrowRight: () => (canFold && this.isFolded(node) ? this.fold(node.post.id, false) : go(node.replies[0])),
      ...(target.dataset.unit && { Enter: inspect, " ": inspect }),
    }[key];
    if (!action) return;
    event.preventDefault();
    action();
  }
}
