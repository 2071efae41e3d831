// The reader's state, kept in the page's address and history. What a link should pass on is in the address: the
// filters, the post and the claim. Where the page was scrolled to and what had the focus is in the history entry.

/** Browsers limit how often a page may write its history. */
const WRITING_PAUSE_MS = 350;

class Address {
  #timer = 0;
  #written = -Infinity;
  #isMoving = false;

  constructor(viewer, isKept) {
    Object.assign(this, { viewer, isKept });
  }

  start() {
    if (!this.isKept) return;
    const { signal } = this.viewer;
    // Rows take their true height only near the screen, so the browser's own offsets would miss.
    history.scrollRestoration = "manual";
    addEventListener("popstate", () => this.#restore(), { signal });
    addEventListener("scroll", () => this.#writeSoon(), { signal });
    this.viewer.element.addEventListener("focusin", () => this.#writeSoon(), { signal });
    signal.addEventListener("abort", () => {
      clearTimeout(this.#timer);
      history.scrollRestoration = "auto";
    });
    this.#restore();
  }

  /** The address of a state. Parameters that belong to the page around the viewer stay. */
  of(state) {
    const isOurs = (name) => name === "post" || name === "claim" || Object.hasOwn(FILTERS, name);
    const others = [...new URLSearchParams(location.hash.slice(1))].filter(([name]) => !isOurs(name));
    const hash = String(new URLSearchParams([...others, ...Object.entries(state).filter(([, value]) => value)]));
    return location.href.split("#")[0] + (hash && `#${hash}`);
  }

  /** Record a small change, which Back passes over. */
  note() {
    if (!this.isKept || this.#isMoving) return;
    if (performance.now() - this.#written > WRITING_PAUSE_MS) this.#write("replaceState");
    else this.#writeSoon();
  }

  /** Make a move that would be a step as a small change. */
  quietly(move) {
    this.#moving(move);
    this.note();
  }

  /** Make a move that Back undoes. */
  step(move) {
    if (!this.isKept || this.#isMoving) return move();
    this.#write("replaceState");
    const [address, top] = [location.href, scrollY];
    this.#moving(move);
    this.#write(this.#current === address && Math.abs(scrollY - top) < 2 ? "replaceState" : "pushState");
  }

  get #current() {
    const { filters, selection } = this.viewer;
    return this.of({ ...filters.values, post: selection.post, claim: selection.unit });
  }

  #moving(move) {
    this.#isMoving = true;
    try {
      move();
    } finally {
      this.#isMoving = false;
    }
  }

  #writeSoon() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#write("replaceState"), WRITING_PAUSE_MS);
  }

  #write(method) {
    clearTimeout(this.#timer);
    this.#written = performance.now();
    history[method]({ place: placeIn(this.viewer) }, "", this.#current);
  }

  #restore() {
    const { viewer } = this;
    const { filters, model } = viewer;
    const asked = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
    const node = model.nodes.get(asked.post);
    const place = history.state?.place;
    clearTimeout(this.#timer);
    this.#moving(() => {
      filters.take(asked);
      viewer.refilter();
      viewer.select(node?.post.id ?? null, asked.claim);
      const lost = asked.post && !node ? "post" : Object.keys(FILTERS).find((it) => asked[it] && !filters.values[it]);
      viewer.warn(lost && `This link is to ${FILTERS[lost]?.noun ?? "a post"} that is not in this copy of the thread.`);
      if (lost) scrollTo(0, 0);
      else if (place) returnTo(viewer, place);
      else if (node) viewer.reveal(asked.post, asked.claim);
      else if (filters.matches) viewer.show(filters.values);
    });
  }
}
