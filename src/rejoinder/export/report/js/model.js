// An index of the viewer's data. Nothing recurses, so depth is no limit.

const TONES = ["support", "attack", "neutral", "unjudged"];
const SURE = 0.6;

const toneOf = (post) => post.polarity ?? "unjudged";
const isUnsure = (label) => label.score < SURE;
const emptyTally = () => ({ support: 0, attack: 0, neutral: 0, unjudged: 0 });

class Model {
  constructor(data, earlier) {
    this.data = data;
    /** By post id: {post, parent, replies, depth, place, size, below, left, width}. */
    this.nodes = new Map(data.posts.map((post) => [post.id, { post, replies: [], size: 1, width: 0 }]));
    /** By unit id: {unit, node}. */
    this.units = new Map();
    /** By unit id, the links that arrive there: [{link, source}]. */
    this.answers = new Map();
    /** By author, how many posts. */
    this.authors = new Map();
    for (const node of this.nodes.values()) this.#enter(node);
    /** The nodes in reading order. A node's branch is the `size` nodes from its `place`. */
    this.order = [];
    this.depth = 0;
    this.#walk();
    this.#measure();
    this.themes = colourThemes(data.themes, earlier?.themes);
    /** By post id. */
    this.themeOf = new Map(this.themes.flatMap((theme) => theme.posts.map((post) => [post, theme])));
    this.#arrange();
    const points = data.sections.find(({ kind }) => kind === "key_points")?.entries ?? [];
    this.points = points.map((entry, place) => ({ ...entry, number: place + 1 }));
  }

  /** The quotes that the summary shows as answers to a unit. */
  quotedAnswers(unit) {
    const ofThemes = this.themes.map(({ quote, answer }) => [quote, answer]);
    const entries = this.data.sections.flatMap((section) => section.entries);
    const ofEntries = entries.map(({ lead, under }) => [lead, under.find((said) => said.tone)]);
    return [...ofThemes, ...ofEntries].filter(([lead, answer]) => answer && lead?.unit === unit).map((pair) => pair[1]);
  }

  get isLabelled() {
    return this.root.below.unjudged < this.root.size - 1;
  }

  #enter(node) {
    const { post } = node;
    node.below = emptyTally();
    if (post.parent == null) this.root = node;
    else (node.parent = this.nodes.get(post.parent))?.replies.push(node);
    if (post.author) this.authors.set(post.author, (this.authors.get(post.author) ?? 0) + 1);
    for (const unit of post.units ?? []) {
      this.units.set(unit.id, { unit, node });
      for (const link of unit.links ?? []) {
        if (!this.answers.has(link.target)) this.answers.set(link.target, []);
        this.answers.get(link.target).push({ link, source: unit.id });
      }
    }
  }

  #walk() {
    for (const stack = [this.root]; stack.length;) {
      const node = stack.pop();
      node.depth = node.parent ? node.parent.depth + 1 : 0;
      node.place = this.order.push(node) - 1;
      this.depth = Math.max(this.depth, node.depth);
      for (const reply of node.replies.toReversed()) stack.push(reply);
    }
  }

  #measure() {
    for (const node of this.order.toReversed()) {
      node.width ||= 1;
      const { parent, post, size, width, below } = node;
      if (!parent) continue;
      parent.size += size;
      parent.width += width;
      parent.below[toneOf(post)] += 1;
      for (const tone of TONES) parent.below[tone] += below[tone];
    }
  }

  /** On the map, the widest branch comes first, and equal ones stand together by theme. */
  #arrange() {
    const rank = ({ post }) => this.themeOf.get(post.id)?.number ?? this.themes.length + 1;
    this.root.left = 0;
    for (const node of this.order) {
      let { left } = node;
      for (const reply of node.replies.toSorted((one, other) => other.width - one.width || rank(one) - rank(other))) {
        reply.left = left;
        left += reply.width;
      }
    }
  }
}
