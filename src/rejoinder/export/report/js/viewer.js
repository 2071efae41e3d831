// The viewer, as a component. Python makes its data: see viewer_data, viewer_post and viewer_changes.
//
//   const viewer = Rejoinder.mount(element, data, hooks);   // the element must be in a page that scrolls as a whole
//   viewer.update(data)         a new state of the same thread; folds, scroll, filters and selection stay
//   viewer.merge(changes)       the same from a part: {posts: [new or changed], removed: [ids], other fields of data}
//   viewer.reveal(post, unit?)  unfold, scroll to, select and focus a post, by id; false if there is no such post
//   viewer.select(post, unit?)  only select
//   viewer.filter(values)       replace the filters, such as {q: "tax", author: "ana"}; their names are in filters.js
//   viewer.show(values)         the same, and go to the posts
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
//   statementEntry(data)                 after the last statement
//   onSelect({post, unit})               after the selection has changed
//   onReveal({post, unit})               before the page jumps to a post
//   address: true                        keep the filters and the selection in the page's address, and obey Back
//
// A post is {id, parent?, inferred?, author?, text, polarity?, score?, person?, unjudged?, excluded?, units?}, a unit
// {id, start, end, role, score?, person?, links?}, and a link {target, polarity, kind?, score?, person?}.
// Rejoinder.preview(data, href) is an entry for a list of threads, and `builders`, at the end, are on Rejoinder too.
// The styles offer .rj (theme), .rj-button, .rj-link and the --rj-* colours.
// The outline is .rj-row[data-post] and .rj-unit[data-unit]; the selected row has .rj-current.

/** The summary, from the top. Each has an `element`, and an `update()` that follows the data and the filters. */
const PANELS = { overview: Overview, ballots: Ballots, themes: Themes, sides: Statements, points: Points };

class Viewer {
  selection = { post: null, unit: null };
  #life = new AbortController();

  constructor(element, data, hooks = {}) {
    Object.assign(this, { element, hooks, model: new Model(data), signal: this.#life.signal });
    this.address = new Address(this, Boolean(hooks.address));
    this.notice = h("p.rj-notice", { role: "alert", hidden: "" });
    this.header = h("header.rj-header");
    this.panels = Object.fromEntries(Object.entries(PANELS).map(([name, Panel]) => [name, new Panel(this)]));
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
    const panels = Object.entries(this.panels).map(([name, panel]) => [name, panel.element]);
    const parts = [["header", this.header], ...panels, ["map", this.map.element], ["discussion", this.discussion]];
    for (const [name, part] of parts) Object.assign(part, { tabIndex: -1 }).dataset.part = name;
    fill(
      element,
      this.notice,
      parts.map(([, part]) => part),
      this.footer,
    );
    document.addEventListener("keydown", (event) => this.#key(event), { signal: this.signal });
    this.#draw();
    this.address.start();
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
    const anchor = scrollY > 0 ? landmark(this) : null;
    const top = anchor?.getBoundingClientRect().top;
    this.model = new Model(data, this.model);
    this.#draw();
    if (anchor?.isConnected) scrollBy(0, anchor.getBoundingClientRect().top - top);
    if (this.selection.post != null && !this.post(this.selection.post)) this.select(null);
    this.address.note();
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
    this.address.step(() => this.visit(node, { unit, block: "start" }));
    return true;
  }

  /** Move to a post without telling `onReveal`, as the arrow keys do. */
  visit(node, { unit, block }) {
    const row = this.outline.open(node);
    this.select(node.post.id, unit);
    const target = row.querySelector(".rj-chosen") ?? row;
    row.scrollIntoView({ block });
    if (target.getBoundingClientRect().bottom > innerHeight / 2 && target !== row) target.scrollIntoView({ block });
    target.focus({ preventScroll: true });
    if (target !== row) this.inspector.uncover(target);
  }

  select(post, unit = null) {
    this.selection = { post, unit: post != null && this.model.units.get(unit)?.node.post.id === post ? unit : null };
    this.outline.markSelection();
    this.inspector.update();
    this.map.update();
    this.address.note();
    this.hooks.onSelect?.(this.selection);
  }

  jumpTo(part) {
    this.address.step(() => {
      part.scrollIntoView();
      (part.querySelector("canvas, .rj-row") ?? part).focus({ preventScroll: true });
    });
  }

  filter(values) {
    this.address.step(() => {
      const wasInDiscussion = this.discussion.getBoundingClientRect().top < 0;
      this.filters.take(values);
      if (!this.filters.lists(this.selection.post)) this.select(null);
      if (wasInDiscussion) this.discussion.scrollIntoView();
      this.refilter();
      // Clearing the filters is how a reader sees what surrounds the post that they found.
      const chosen = wasInDiscussion && !this.filters.matches && this.model.nodes.get(this.selection.post);
      if (chosen) this.outline.open(chosen).scrollIntoView();
    });
  }

  show(values) {
    this.address.step(() => {
      this.select(null);
      this.filter(values);
      // A theme is seen first on the map, with its posts beneath.
      this.jumpTo(values.theme ? this.map.element : this.discussion);
    });
  }

  /** Draw what depends on the filters. */
  refilter() {
    for (const panel of Object.values(this.panels)) panel.update();
    this.map.update();
    this.outline.update();
  }

  /** Say something at the top of the page, or nothing. */
  warn(words) {
    this.notice.hidden = !words;
    this.notice.textContent = words || "";
  }

  refresh() {
    this.panels.sides.update({ redraw: true });
    this.outline.update({ redraw: true });
    this.inspector.update({ redraw: true });
  }

  destroy() {
    this.#life.abort();
    this.element.classList.remove("rj-viewer");
    this.element.replaceChildren();
  }

  #draw() {
    fill(this.header, header(this));
    fill(this.footer, colophon(this.model));
    this.filters.update();
    this.refilter();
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
