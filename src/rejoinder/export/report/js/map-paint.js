// Drawing the map on a canvas, which stays quick with tens of thousands of posts.

const MAP_LINE = 15;
const MAP_PADDING = 7;
const WIDTH_FOR_WORDS = 70;
const NUMBER_RADIUS = 9;

function mapColours(canvas) {
  const style = getComputedStyle(canvas);
  const colour = (name) => style.getPropertyValue(`--rj-${name}`);
  const tones = TONES.map((tone) => [
    tone,
    { fill: colour(tone), pale: colour(`${tone}-pale`), text: colour(`on-${tone}`) },
  ]);
  return {
    ...Object.fromEntries(tones),
    themes: [...Array(THEME_COLOURS).keys()].map((number) => colour(`theme-${number}`)),
    onTheme: colour("on-theme"),
    ink: colour("ink"),
    paper: colour("paper"),
    panel: colour("rule"),
    font: style.fontFamily,
  };
}

const plainShade = ({ unjudged: { fill, text } }) => ({ fill, text, edge: fill, tint: 0.4, sign: "" });

/** How to paint a post: {fill, text} as a block, {edge, tint} as a card, and the sign that goes before its words. */
function shadeOf({ post, parent }, colours, model, byTheme) {
  if (!parent) return { fill: colours.panel, text: colours.ink, edge: colours.ink, tint: 0.06, sign: "" };
  if (byTheme) {
    const fill = colours.themes[model.themeOf.get(post.id)?.colour];
    return fill ? { fill, text: colours.onTheme, edge: fill, tint: 0.2, sign: "" } : plainShade(colours);
  }
  const { fill, pale, text } = colours[toneOf(post)];
  const sign = post.polarity === "neutral" ? "" : TONE_SIGNS[toneOf(post)] + (isUnsure(post) ? "?" : "");
  if (isUnsure(post)) return { fill: pale, text: colours.ink, edge: fill, tint: 0.08, sign, isDashed: true };
  return { fill, text, edge: fill, tint: 0.22, sign };
}

/** The quotes of the summary that get a number on the map: [{post, number}]. */
function numberedPosts({ themes, points }, matches) {
  const ofThemes = themes.map(({ quote, posts, number }) => ({ post: quote?.post ?? posts[0], number }));
  const ofPoints = points.map(({ lead, number }) => ({ post: lead.post, number }));
  return [...ofThemes, ...ofPoints].filter(({ post }) => matches?.has(post) ?? true);
}

/** Returns where the numbers lie. */
function paintMap(canvas, view, { current, matches, byTheme }) {
  const ratio = Math.max(devicePixelRatio, 2);
  canvas.width = view.width * ratio;
  canvas.height = view.height * ratio;
  const pen = canvas.getContext("2d");
  const colours = mapColours(canvas);
  pen.scale(ratio, ratio);
  pen.font = `12px ${colours.font}`;
  pen.textBaseline = "top";
  const { column, row, left, top } = view;
  const [gapX, gapY] = [clamp(column / 16, 0, 4), clamp(row / 16, 0, 4)];
  const isCards = column >= WIDTH_FOR_WORDS && row >= 40;
  const numbers = numberedPosts(view.model, matches);
  const numbered = new Set(numbers.map(({ post }) => post));
  for (const node of view.model.order) {
    const [start, y] = [(node.left - left) * column, (node.depth - top) * row];
    const [x, end] = [Math.max(start, 0), Math.min(start + node.width * column, view.width + gapX)];
    if (end <= x || y > view.height || y + row < 0) continue;
    const cell = { x, y, w: end - x - Math.max(gapX, end - x > 4 ? 0.75 : 0), h: row - gapY };
    const passes = !matches || matches.has(node.post.id);
    pen.globalAlpha = passes ? 1 : 0.5;
    const shade = passes ? shadeOf(node, colours, view.model, byTheme) : plainShade(colours);
    (isCards ? paintCard : paintBlock)(pen, cell, shade);
    pen.fillStyle = isCards ? colours.ink : shade.text;
    if (cell.w >= 14 && cell.h >= 14) paintLabel(pen, cell, node.post, shade.sign, numbered.has(node.post.id));
  }
  pen.globalAlpha = 1;
  if (current) {
    const { x, y, w, h } = view.box(current);
    Object.assign(pen, { strokeStyle: colours.ink, lineWidth: 2 });
    pen.strokeRect(x, y, w - gapX, h - gapY);
  }
  return paintNumbers(pen, view, numbers, colours);
}

/** Each number sits on the lower right corner of its post, clear of the words and of other numbers. */
function paintNumbers(pen, view, numbers, colours) {
  const radius = NUMBER_RADIUS;
  const placed = [];
  Object.assign(pen, { font: `700 10.5px ${colours.font}`, textAlign: "center", textBaseline: "middle", lineWidth: 3 });
  for (const { post, number } of numbers) {
    const node = view.model.nodes.get(post);
    const box = node && view.box(node);
    if (!box || box.x > view.width || box.x + box.w < 0) continue;
    const right = Math.min(box.x + box.w, view.width);
    let x = clamp(right - Math.min(box.w / 2, radius + 5), radius, view.width - radius);
    const y = box.y + box.h - Math.min(box.h / 2, radius + 5);
    const step = x > view.width / 2 ? -4 : 4;
    while (placed.some((other) => Math.hypot(other.x - x, other.y - y) < 2 * radius + 2)) x += step;
    placed.push({ x, y, node });
    Object.assign(pen, { fillStyle: colours.ink, strokeStyle: colours.paper });
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.stroke();
    pen.fill();
    pen.fillStyle = colours.paper;
    pen.fillText(number, x, y + 0.5);
  }
  return placed;
}

/** A solid block, for reading the thread's shape. */
function paintBlock(pen, { x, y, w, h }, { fill }) {
  pen.fillStyle = fill;
  pen.fillRect(x, y, w, h);
}

/** A tinted card with a coloured edge, for when every post has room for its words. */
function paintCard(pen, { x, y, w, h }, { edge, tint, isDashed }) {
  const alpha = pen.globalAlpha;
  Object.assign(pen, { fillStyle: edge, globalAlpha: alpha * tint });
  pen.fillRect(x, y, w, h);
  Object.assign(pen, { strokeStyle: edge, globalAlpha: alpha, lineWidth: 3 });
  pen.setLineDash(isDashed ? [5, 3] : []);
  pen.beginPath();
  pen.moveTo(x, y + 1.5);
  pen.lineTo(x + w, y + 1.5);
  pen.stroke();
  pen.setLineDash([]);
}

function paintLabel(pen, cell, post, mark, hasNumber) {
  const top = cell.y + Math.min(MAP_PADDING + 2, (cell.h - 12) / 2);
  if (cell.w < WIDTH_FOR_WORDS - 5) {
    return pen.fillText(mark, cell.x + Math.min(MAP_PADDING, (cell.w - pen.measureText(mark).width) / 2), top);
  }
  const words = `${mark} ${excerpt(post.text, 400) || absence(post)}`.trim().split(" ");
  const lines = Math.max(1, Math.floor((cell.h - MAP_PADDING - 2) / MAP_LINE));
  for (let line = 1; line <= lines && words.length; line++) {
    const room = cell.w - 2 * MAP_PADDING - (hasNumber && line === lines ? 20 : 0);
    const fits = (text) => pen.measureText(line === lines ? `${text}…` : text).width <= room;
    let written = words.shift();
    while (words.length && fits(`${written} ${words[0]}`)) written += ` ${words.shift()}`;
    if (!fits(written)) written = `${[...written].slice(0, room / 8 - 1).join("")}…`;
    else if (line === lines && words.length) written = written.replace(/[.,;:]*$/, "…");
    pen.fillText(written, cell.x + MAP_PADDING, top + (line - 1) * MAP_LINE, room);
  }
}
