// The map of the whole thread, and the mouse, touch and keys that move it.

const MAP_KEYS = "Map of the thread. Arrow keys move between posts, plus and minus zoom, Enter reads one.";

class ThreadMap {
  #view = new MapView();
  #pointers = new Map();
  #dragged = 0;
  /** A post that was just chosen stays in the readout, so that the pointer can cross others on its way there. */
  #isPinned = false;
  /** Where the numbers were last painted: [{x, y, node}]. */
  #numbers = [];
  #hovered = null;
  #frame = 0;

  constructor(viewer) {
    this.viewer = viewer;
    this.canvas = h("canvas", { tabindex: 0, role: "application", "aria-label": MAP_KEYS });
    this.readout = h("div.rj-readout", { "aria-live": "polite" });
    this.zoomLevel = h("span.rj-zoom-level");
    const zoom = (label, text, factor) => button(".rj-button", () => this.#zoom(factor), { "aria-label": label }, text);
    this.legend = new MapLegend(viewer, () => this.update());
    this.head = h("div");
    this.element = h(
      "section.rj-map",
      this.head,
      h(
        "div.rj-map-tools",
        this.legend.modes,
        h(
          "div.rj-zoom",
          this.zoomLevel,
          zoom("Zoom out", "−", 1 / 2),
          zoom("Zoom in", "+", 2),
          zoom("Show all", "All", 0),
        ),
      ),
      this.legend.element,
      this.canvas,
      this.readout,
    );
    this.#listen(viewer.signal);
  }

  update() {
    const isInferred = this.viewer.data.posts.some((post) => post.inferred);
    const beneath = isInferred ? "what are probably its replies" : "its replies";
    const help = `Each block is a post, with ${beneath} beneath it. The busiest branches are on the left.`;
    refill(this.head, help, () => sectionHead("Map of the thread", help));
    this.legend.update();
    this.canvas.style.setProperty("--rj-full-height", `${(this.viewer.model.depth + 1) * TALLEST_ROW}px`);
    this.#describe();
    this.repaint();
  }

  repaint() {
    this.#frame ||= requestAnimationFrame(() => this.#paint());
  }

  get #current() {
    const { nodes } = this.viewer.model;
    return nodes.get(this.#hovered) ?? nodes.get(this.viewer.selection.post);
  }

  #paint() {
    this.#frame = 0;
    const { clientWidth, clientHeight } = this.canvas;
    if (!clientWidth) return;
    this.#view.fit(this.viewer.model, clientWidth, clientHeight);
    const { matches } = this.viewer.filters;
    this.#numbers = paintMap(this.canvas, this.#view, {
      current: this.#current,
      matches,
      byTheme: this.legend.byTheme,
    });
    const { zoom } = this.#view;
    this.zoomLevel.textContent = `${zoom.toFixed(zoom < 10 ? 1 : 0)}×`;
    this.canvas.classList.toggle("rj-zoomed", zoom > 1);
  }

  #describe() {
    const node = this.#current;
    if (!node) {
      const zoom = matchMedia("(hover: none)").matches ? "Pinch" : "Double-click, pinch or Ctrl-scroll";
      const hint = `Choose a block to read it. ${zoom} to zoom, and drag to move.`;
      return refill(this.readout, hint, () => h("p.rj-note", hint));
    }
    const { post } = node;
    const theme = this.viewer.model.themeOf.get(post.id);
    refill(this.readout, [post, node.size, theme?.name], () => [
      h(
        "p.rj-byline",
        h("bdi.rj-author", authorOf(post)),
        post.polarity && badge(post),
        post.inferred && inferredNote(),
        node.size > 1 && h("span", count(node.size - 1, "reply", "replies")),
        button(".rj-link", () => this.viewer.reveal(post.id), "Read in the thread"),
        theme && h("bdi.rj-theme-tag", themeColour(theme), theme.name),
      ),
      h("p.rj-excerpt", { dir: "auto" }, excerpt(post.text, 300)),
    ]);
  }

  #listen(signal) {
    const on = (type, handle) => this.canvas.addEventListener(type, handle, { passive: false });
    // A number is wider than most blocks, and may have been moved aside for another.
    const under = ({ offsetX: x, offsetY: y }) =>
      this.#numbers.find((at) => Math.hypot(at.x - x, at.y - y) <= NUMBER_RADIUS + 1)?.node ?? this.#view.nodeAt(x, y);
    on("pointerdown", (event) => {
      this.canvas.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
      this.#dragged = 0;
    });
    on("pointermove", (event) => (this.#pointers.has(event.pointerId) ? this.#drag(event) : this.#hover(under(event))));
    on("lostpointercapture", (event) => this.#pointers.delete(event.pointerId));
    on("pointerleave", () => {
      this.#isPinned = false;
      this.#hover(null);
    });
    on("click", (event) => this.#dragged < 5 && this.#choose(under(event)));
    on("dblclick", (event) => {
      this.#view.zoomTo(under(event));
      this.repaint();
    });
    on("wheel", (event) => this.#wheel(event));
    on("keydown", (event) => this.#key(event));

    const resizes = new ResizeObserver(() => this.#paint());
    resizes.observe(this.canvas);
    signal.addEventListener("abort", () => resizes.disconnect());
    for (const medium of ["(prefers-color-scheme: dark)", "print"]) {
      matchMedia(medium).addEventListener("change", () => this.#paint(), { signal });
    }
  }

  #zoom(factor, x, y) {
    const box = this.#current && this.#view.box(this.#current);
    this.#view.zoomBy(factor, x ?? (box ? clamp(box.x + box.w / 2, 0, this.#view.width) : undefined), y ?? box?.y);
    this.repaint();
  }

  #hover(node) {
    const id = this.#isPinned ? null : (node?.post.id ?? null);
    if (id === this.#hovered) return;
    this.#hovered = id;
    this.update();
  }

  #choose(node) {
    this.#isPinned = Boolean(node);
    this.#hovered = null;
    this.viewer.select(node?.post.id ?? null);
  }

  #drag({ pointerId, offsetX: x, offsetY: y }) {
    const last = this.#pointers.get(pointerId);
    const other = [...this.#pointers.values()].find((pointer) => pointer !== last);
    const distance = (from, to) => Math.hypot(from.x - to.x, from.y - to.y);
    if (other) this.#view.zoomBy(distance({ x, y }, other) / (distance(last, other) || 1), other.x, other.y);
    else this.#view.panBy(last.x - x, last.y - y);
    this.#dragged += distance(last, { x, y });
    this.#pointers.set(pointerId, { x, y });
    this.repaint();
  }

  /** A plain turn of the wheel is left to scroll the page. */
  #wheel(event) {
    if (event.ctrlKey || event.metaKey) {
      this.#zoom(Math.exp(-clamp(event.deltaY, -40, 40) / 100), event.offsetX, event.offsetY);
    } else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      this.#view.panBy(event.deltaX, 0);
      this.repaint();
    } else return;
    event.preventDefault();
  }

  #key(event) {
    const node = this.#current ?? this.viewer.model.root;
    const go = (next = node) => {
      this.#view.bringIntoView(next);
      this.#choose(next);
    };
    const beside = (step) => {
      const level = this.viewer.model.order.filter((other) => other.depth === node.depth);
      level.sort((one, other) => one.left - other.left);
      go(level[level.indexOf(node) + step]);
    };
    const action = {
      ArrowUp: () => go(node.parent),
      ArrowDown: () => go(node.replies.find((reply) => reply.left === node.left)),
      ArrowLeft: () => beside(-1),
      ArrowRight: () => beside(1),
      Enter: () => this.viewer.reveal(node.post.id),
      Escape: () => this.#choose(null),
      "+": () => this.#zoom(2),
      "=": () => this.#zoom(2),
      "-": () => this.#zoom(1 / 2),
      0: () => this.#zoom(0),
    }[event.key];
    if (!action || hasModifier(event)) return;
    event.preventDefault();
    action();
  }
}
