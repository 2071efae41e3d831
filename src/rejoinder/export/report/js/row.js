// One post in the outline.

/** Everything that a row's contents depend on, so that it is drawn again only when one of them changes. */
function rowState(viewer, node) {
  const { matches, pattern } = viewer.filters;
  const filtered = matches && [matches.has(node.post.id), needsContext(viewer, node) && node.parent.post.text];
  const theme = viewer.model.themeOf.get(node.post.id);
  const around = [
    node.parent?.post.author,
    node.below,
    node.post.unjudged && viewer.model.isLabelled,
    theme && [theme.id === viewer.filters.values.theme, theme.name, theme.colour],
  ];
  return JSON.stringify([node.post, around, filtered, pattern?.source, viewer.outline.isFolded(node)]);
}

/** Whether the filters hide what a post answers. The opening post goes without saying. */
const needsContext = ({ filters }, { parent }) => parent?.parent && !filters.lists(parent.post.id);

function rowContents(viewer, node) {
  const { post, parent } = node;
  const { matches, pattern } = viewer.filters;
  const controls = viewer.hooks.postControls?.(post);
  return [
    byline(viewer, node),
    needsContext(viewer, node) &&
      h(
        "p.rj-context",
        post.inferred ? "Probably in reply to " : "In reply to ",
        h("q", { dir: "auto" }, excerpt(parent.post.text, 140) || absence(parent.post)),
      ),
    post.text.trim() ? h("div.rj-text", paragraphs(post, pattern)) : h("p.rj-absent", absence(post)),
    h(
      "div.rj-row-foot",
      !matches && parent && node.size > 1 && foldButton(viewer, node),
      controls && h("div.rj-controls", controls),
    ),
  ];
}

function byline(viewer, { post, parent }) {
  const { filters, model } = viewer;
  const name = h("bdi.rj-author", post.author ? withHits(post.author, filters.pattern)() : authorOf(post));
  const byAuthor = () => viewer.show({ author: post.author });
  // Where no reply could be judged, the header says so once.
  const isSingledOut = post.unjudged && post.text && !post.excluded && model.isLabelled;
  const theme = model.themeOf.get(post.id);
  // A branch names its theme where the theme begins.
  const beginsTheme = theme && theme !== model.themeOf.get(post.parent) && theme.id !== filters.values.theme;
  return h(
    "header.rj-byline",
    post.author ? button(".rj-name", byAuthor, { title: "List this person’s posts" }, name) : name,
    parent && openerTag(model, post),
    parent && parentButton(viewer, post, parent.post),
    post.polarity && badge(post),
    filters.matches?.has(post.id) === false && h("span.rj-tag", "Outside the filters"),
    post.excluded && h("span.rj-tag", "Not argumentative"),
    isSingledOut && h("span", { title: `Because ${post.unjudged}` }, "Not judged"),
    Boolean(post.votes) && h("span", count(post.votes, "vote")),
    permalink(post.url, day(post.time) ?? "", "Open the original post") ?? (post.time && h("span", day(post.time))),
    viewer.address.isKept && ownLink(viewer, post),
    beginsTheme && h("bdi.rj-theme-tag", themeColour(theme), theme.name),
  );
}

function parentButton(viewer, { inferred, moved }, parent) {
  const title = inferred ? INFERRED_PARENT : "Go to the post that this answers";
  const words = [
    inferred ? "probably to " : "to ",
    h("bdi", parent.author || (parent.parent == null ? "the opening post" : authorOf(parent))),
  ];
  return [
    button(inferred ? ".rj-link.rj-inferred" : ".rj-link", () => viewer.reveal(parent.id), { title }, words),
    moved && h("span.rj-tag", { title: "A person chose the post that this answers" }, "moved"),
  ];
}

function ownLink(viewer, { id }) {
  const onclick = (event) => {
    if (hasModifier(event) || event.shiftKey) return;
    event.preventDefault();
    viewer.address.step(() => {
      viewer.filter({});
      viewer.reveal(id);
    });
  };
  return h(
    "a.rj-link.rj-own-link",
    { href: viewer.address.of({ post: id }), title: "This post’s own address", onclick },
    "Link",
  );
}

function foldButton({ outline }, node) {
  const folded = outline.isFolded(node);
  const { id } = node.post;
  return button(
    ".rj-fold",
    () => outline.fold(id, !folded),
    { "aria-expanded": !folded },
    count(node.size - 1, "reply", "replies"),
    folded && node.below.unjudged < node.size - 1 && toneBar(node.below),
  );
}
