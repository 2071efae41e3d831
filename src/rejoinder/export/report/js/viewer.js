// The viewer, as a component. Python makes its data: see viewer_data, viewer_post and viewer_changes.
//
//   const viewer = Rejoinder.mount(element, data, hooks);   // the element must be in a page that scrolls as a whole
//   viewer.update(data)         a new state of the same thread; folds, scroll, filters and selection stay
//   viewer.merge(changes)       the same from a part: {posts: [new or changed], removed: [ids], other fields of data}
//   viewer.reveal(post, unit?)  unfold, scroll to, select and focus a post, by id; false if there is no such post
//   viewer.select(post, unit?)  only select
//   viewer.refresh()            call the hooks again, when what they return has changed
//   viewer.destroy()
//   viewer.data, viewer.selection ({post, unit}: ids or null)
//   viewer.post(id), viewer.unit(id) ({unit, post, text}), viewer.ancestors(id) (posts, nearest first)
//
// Hooks are optional. The first five return an element, an array of them or null, and are called on each drawing.
//   postControls(post)                   under each post
//   unitControls(unit, post)             in the panel of the chosen unit
//   linkControls(link, source, target)   under each link in that panel; source and target are units
//   statementControls(statement)         under the count of each statement
//   statementEntry()                     after the last statement
//   onSelect({post, unit})               after the selection has changed
//   onReveal({post, unit})               before the page jumps to a post
//
// A post is {id, parent?, author?, text, polarity?, score?, person?, unjudged?, excluded?, units?}, a unit
// {id, start, end, role, score?, person?, links?}, and a link {target, polarity, kind?, score?, person?}.
// Rejoinder.preview(data, href) is an entry for a list of threads, and `builders`, at the end, are on Rejoinder too.
// The styles offer .rj (theme), .rj-button, .rj-link and the --rj-* colours.
// The outline is .rj-row[data-post] and .rj-unit[data-unit]; the selected row has .rj-current.

class Viewer {
  selection = { post: null, unit: null };
  #life = new AbortController();

  constructor(element, data, hooks = {}) {
    Object.assign(this, { element, hooks, model: new Model(data), signal: this.#life.signal });
    this.header = h("header.rj-header");
    this.summary = new Summary(this);
    this.statements = new Statements(this);
    this.footer = h("footer.rj-footer");
    this.filters = new Filters(this);
    this.map = new ThreadMap(this);
    this.outline = new Outline(this);
    this.inspector = new Inspector(this);
    this.discussion = h(
      "section.rj-discussion",
      sectionHead("The discussion"),
      this.inspector.key,
      h("div.rj-toolbar", this.filters.element, this.outline.status, this.outline.actions),
      h("div.rj-columns", this.outline.element, this.inspector.element),
    );
    element.classList.add("rj", "rj-viewer");
    fill(element, this.header, this.statements.element, this.summary.element, this.map.element, this.discussion, this.footer);
    document.addEventListener("keydown", (event) => this.#key(event), { signal: this.signal });
    this.#draw();
  }

  get data() {
    return this.model.data;
  }

  post(id) {
    return this.model.nodes.get(id)?.post;
  }

  unit(id) {
    const found = this.model.units.get(id);
    return found && { unit: found.unit, post: found.node.post, text: spanText(found.node.post.text, found.unit) };
  }

  ancestors(id) {
    const posts = [];
    for (let node = this.model.nodes.get(id)?.parent; node; node = node.parent) posts.push(node.post);
    return posts;
  }

  update(data) {
    const isPassed = (part) => part.getBoundingClientRect().top < 0;
    const anchor = this.outline.firstVisibleRow() ?? (isPassed(this.summary.element) ? this.#firstVisiblePart() : null);
    const top = anchor?.getBoundingClientRect().top;
    this.model = new Model(data);
    this.#draw();
    if (anchor?.isConnected) scrollBy(0, anchor.getBoundingClientRect().top - top);
  }

  merge({ posts = [], removed = [], ...fields }) {
    const merged = new Map([...this.data.posts, ...posts].map((post) => [post.id, post]));
    for (const id of removed) merged.delete(id);
    this.update({ ...this.data, ...fields, posts: [...merged.values()] });
  }

  reveal(post, unit = null) {
    const node = this.model.nodes.get(post);
    if (node?.place == null) return false;
    this.hooks.onReveal?.({ post, unit });
    this.visit(node, { unit, block: "start" });
    return true;
  }

  /** Move to a post without telling `onReveal`, as the arrow keys do. */
  visit(node, { unit, block }) {
    if (this.filters.matches?.has(node.post.id) === false) this.filters.clear();
    const row = this.outline.open(node);
    this.select(node.post.id, unit);
    const target = row.querySelector(".rj-chosen") ?? row;
    row.scrollIntoView({ block });
    if (target.getBoundingClientRect().bottom > innerHeight / 2 && target !== row) target.scrollIntoView({ block });
    target.focus({ preventScroll: true });
  }

  select(post, unit = null) {
    this.selection = { post, unit: this.model.units.has(unit) ? unit : null };
    this.outline.markSelection();
    this.inspector.update();
    this.hooks.onSelect?.(this.selection);
  }

  jumpTo(part) {
    part.scrollIntoView();
    part.querySelector("canvas, .rj-row")?.focus({ preventScroll: true });
  }

  refilter() {
    this.filters.apply();
    if (this.discussion.getBoundingClientRect().top < 0) this.discussion.scrollIntoView();
    this.outline.update();
    this.map.repaint();
  }

  refresh() {
    this.statements.update({ redraw: true });
    this.outline.update({ redraw: true });
    this.inspector.update({ redraw: true });
  }

  destroy() {
    this.#life.abort();
    this.element.classList.remove("rj-viewer");
    this.element.replaceChildren();
  }

  #firstVisiblePart() {
    return [...this.element.children].find((part) => part.getBoundingClientRect().bottom > 0);
  }

  #draw() {
    fill(this.header, header(this.model));
    fill(this.footer, colophon(this.model));
    this.summary.update();
    this.statements.update();
    this.filters.update();
    this.map.update();
    this.outline.update();
    this.inspector.update();
  }

  #key(event) {
    if (hasModifier(event) || event.defaultPrevented || event.target.closest("input, select, textarea, dialog")) return;
    if (event.key === "Escape" && this.selection.unit != null) this.inspector.close();
    if (event.key === "/") {
      event.preventDefault();
      this.filters.search.focus();
    }
  }
}

const builders = { h, fill, button, count, percent, day, excerpt, toned, toneBar, badge, platformOf };

globalThis.Rejoinder = { mount: (element, data, hooks) => new Viewer(element, data, hooks), preview, ...builders };
