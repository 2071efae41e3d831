// The top of the page: what the thread is, and how its replies divide.

const PLATFORM_NAMES = {
  hackernews: "Hacker News",
  hn: "Hacker News",
  convokit: "ConvoKit",
  github: "GitHub",
  youtube: "YouTube",
  polis: "Pol.is",
};

function platformOf({ platform, url }) {
  if (platform) return PLATFORM_NAMES[platform] ?? platform[0].toUpperCase() + platform.slice(1);
  return /^https?:\/\/(?:[^/?#]*@)?([^/?#]+)/i.exec(url)?.[1];
}

function whence({ data, root }) {
  return [platformOf(data), day(root.post.time)];
}

function kicker({ data, root, authors }, ...more) {
  const people = authors.size > 0 && count(authors.size, "person", "people");
  const facts = [...whence({ data, root }), count(root.size, "post"), people, ...more];
  return h(
    "p.rj-kicker",
    facts.map((fact) => fact && h("span", fact)),
  );
}

/** What the opening post says besides its title and its links. */
function standfirst({ data: { title }, root: { post } }) {
  const opening = excerpt(post.text.replace(/^[ \t]*https?:\S+[ \t]*$/gm, ""), 600);
  const body = opening.startsWith(title) ? opening.slice(title.length).replace(/^( \/)? /, "") : opening;
  if (!/\p{L}/u.test(body) || title.startsWith(body.slice(0, 40))) return null;
  return h("p.rj-standfirst", { dir: "auto" }, h("q", excerpt(body, 190)), " ", h("bdi", post.author));
}

function header(viewer) {
  const { model } = viewer;
  const { title, url, cautions } = model.data;
  const jump = (part, words) => button(".rj-link", () => viewer.jumpTo(part), words);
  const sides = model.data.statements?.length > 0 && jump(viewer.panels.sides.element, "Sides");
  const parts = [sides, jump(viewer.map.element, "Map"), jump(viewer.discussion, "Full discussion")];
  return [
    kicker(model, permalink(url, "Original")),
    h("nav", { "aria-label": "On this page" }, parts),
    h(`h1${title.length > 90 ? ".rj-long" : ""}`, { dir: "auto" }, title),
    standfirst(model),
    cautions.length > 0 && h("p.rj-note", cautions.join(" ")),
  ];
}

function colophon({ data }) {
  const doubt = `Labels are predictions (${data.model}) and can be wrong, so read a quote in place before citing it. `;
  const standing = "Size and standing describe this thread, not what is true or what people at large think.";
  return h("p.rj-note", "Made with Rejoinder. ", data.model && [doubt, standing]);
}

/** A thread as an entry in a list of threads. */
function preview(data, href) {
  const model = new Model(data);
  const point = model.points[0] && h("q", model.points[0].lead.text);
  const themes = model.themes.slice(0, 3).map(({ name }) => h("span", h("bdi", name)));
  return h(
    "div.rj-preview",
    data.row
      ? h(
          "p.rj-kicker",
          whence(model).map((fact) => fact && h("span", fact)),
        )
      : kicker(model),
    h("h2", h("a", { href, dir: "auto" }, data.title)),
    h("p.rj-excerpt", themes.length ? themes : point),
  );
}
