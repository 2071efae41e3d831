// The top of the page: what the thread is, and how its replies divide.

const PLATFORM_NAMES = { hackernews: "Hacker News", hn: "Hacker News", convokit: "ConvoKit" };

function platformOf({ platform, url }) {
  if (platform) return PLATFORM_NAMES[platform] ?? platform[0].toUpperCase() + platform.slice(1);
  return /^https?:\/\/(?:[^/?#]*@)?([^/?#]+)/i.exec(url)?.[1];
}

function kicker({ data, root, authors }, ...more) {
  const people = authors.size > 0 && count(authors.size, "person", "people");
  const facts = [platformOf(data), day(root.post.time), count(root.size, "post"), people, ...more];
  return h(
    "p.rj-kicker",
    facts.map((fact) => fact && h("span", fact)),
  );
}

/** Each reply's polarity. */
function balance({ data: { model }, root, isLabelled }) {
  if (!isLabelled) return null;
  const tally = root.below;
  const names = { support: "support", neutral: "neutral", unjudged: "not judged", attack: "attack" };
  const total = Object.values(tally).reduce((sum, number) => sum + number);
  // A percentage of a handful would claim more than is known.
  const amount = (number) => (total < 100 ? String(number) : percent(number / total));
  const share = ([tone, name]) =>
    tone !== "unjudged" && h("span", { "data-tone": tone }, h("b", amount(tally[tone])), ` ${name}`);
  return h(
    "figure.rj-balance",
    h("figcaption", "Replies, toward the post they answer", model && " (estimated)"),
    toneBar(tally, names),
    h("p", Object.entries(names).map(share)),
  );
}

/** What the opening post says besides its title and its links. */
function standfirst({ data: { title }, root: { post } }) {
  const opening = excerpt(post.text.replace(/^[ \t]*https?:\S+[ \t]*$/gm, ""), 600);
  const body = opening.startsWith(title) ? opening.slice(title.length).replace(/^( \/)? /, "") : opening;
  if (!/\p{L}/u.test(body) || title.startsWith(body.slice(0, 40))) return null;
  return h("p.rj-standfirst", { dir: "auto" }, h("q", excerpt(body, 190)), " ", h("bdi", post.author));
}

function header(model) {
  const { title, url, cautions } = model.data;
  return [
    h(
      "div",
      kicker(model, permalink(url, "Original")),
      h(`h1${title.length > 90 ? ".rj-long" : ""}`, { dir: "auto" }, title),
      standfirst(model),
    ),
    balance(model),
    cautions.length > 0 && h("p.rj-note", `${cautions.join(". ")}.`),
  ];
}

function colophon({ data }) {
  const doubt = `Labels are predictions (${data.model}) and can be wrong, so read a quote in place before citing it. `;
  const standing = "A point’s rank and standing describe how it fared in this thread, not whether it is true.";
  return h("p.rj-note", "Made with Rejoinder. ", data.model && doubt, data.sections.length > 0 && standing);
}

/** A thread as an entry in a list of threads. */
function preview(data, href) {
  const model = new Model(data);
  const point = data.sections[0]?.entries[0].lead.text;
  return h(
    "div.rj-preview",
    h(
      "div",
      kicker(model),
      h("h2", h("a", { href, dir: "auto" }, data.title)),
      point && h("p.rj-excerpt", h("q", point)),
    ),
    balance(model),
  );
}
