// Choosing what a claim links to, and which post a comment answers.

import { seen } from "./corrections.js";
import { button, count, dialog, excerpt, fill, h, POLARITY_NAMES, ROLE_NAMES, toned } from "./ui.js";

const POSTS_LISTED = 50;

function option(choose, isCurrent, words, note) {
  const about = h("span.rj-note", isCurrent ? "Current" : note);
  return h("li", button(".option", choose, { "aria-current": isCurrent }, words, about));
}

const quoted = (text, length = 300) => h("span.rj-excerpt", { dir: "auto" }, excerpt(text, length));

export function chooseTarget({ viewer, corrections }, source, link) {
  const { post, text } = viewer.unit(source.id);
  const box = dialog("What does this answer?");
  let polarity = link?.polarity ?? (source.role !== "premise" && post.polarity === "attack" ? "attack" : "support");
  const save = (target, holder) => {
    const ends = { source: source.id, target, replaces: link?.target };
    corrections.save({ kind: "link", ...ends, polarity, seen: seen(post, holder) });
  };
  const linked = link && viewer.unit(link.target).post;
  const side = (name) => {
    const onchange = () => {
      polarity = name;
      if (link) save(link.target, linked);
    };
    const input = h("input", { type: "radio", name: "side", onchange });
    input.checked = polarity === name;
    return h("label.check", input, toned(name, POLARITY_NAMES[name]));
  };
  const group = (holder, place) => {
    const units = (holder.units ?? []).filter(({ id }) => id !== source.id);
    const where =
      ["In the same post", "In the post that it answers"][place] ??
      (holder.parent == null ? "In the opening post" : "Further up");
    const target = ({ id, role }) =>
      option(
        () => (box.close(), save(id, holder)),
        id === link?.target,
        quoted(viewer.unit(id).text),
        ROLE_NAMES[role],
      );
    const heading = h("h4", where, holder.author && [" · ", h("bdi", holder.author)]);
    return units.length > 0 && h("section.rj-group", heading, h("ul", units.map(target)));
  };
  const unlink = () => (box.close(), corrections.save({ kind: "unlink", source: source.id, seen: seen(post) }));
  const advice = link ? "Another side or target is saved at once." : "Choosing the words below saves the link.";
  fill(
    box.body,
    h("blockquote.rj-inspected", { dir: "auto" }, text),
    h("p.link-sides", side("support"), side("attack"), h("span.rj-note", advice)),
    h("ul.rj-group", option(unlink, Boolean(source.unlinked), h("span", "It links to nothing"), "No link")),
    [post, ...viewer.ancestors(post.id)].map(group),
  );
}

export function chooseParent({ viewer, corrections }, post) {
  const box = dialog("Which post does this answer?", ".tall");
  const { posts } = viewer.data;
  const [root, current] = [viewer.ancestors(post.id).at(-1), viewer.post(post.parent)];
  const place = posts.findIndex(({ id }) => id === post.id);
  const earlier = posts.slice(0, place).filter(({ text }) => text.trim());
  const candidates = [...new Set([current, root, ...earlier.reverse()])];
  const entry = (parent) => {
    const choose = () => {
      box.close();
      corrections.save({ kind: "parent", post: post.id, parent: parent.id, seen: seen(post, parent) });
    };
    const byline = h("span.rj-byline", h("bdi.rj-author", parent.author ?? "Anonymous"));
    const words = h("span", byline, quoted(parent.text || "[no text]", 200));
    return option(choose, parent === current, words, parent === root && "Opening post");
  };
  const list = h("div.rj-group");
  const draw = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    const fits = ({ author, text }) => words.every((word) => `${author ?? ""} ${text}`.toLowerCase().includes(word));
    const found = candidates.filter(fits);
    const more = found.length - POSTS_LISTED;
    const note = found.length
      ? more > 0 && `Search to reach ${count(more, "earlier post")}.`
      : "No earlier post matches.";
    fill(list, h("ul", found.slice(0, POSTS_LISTED).map(entry)), h("p.rj-note", note));
  };
  const label = "Find an earlier post by its words or author";
  const search = h("input", { type: "search", placeholder: label, "aria-label": label, oninput: draw });
  fill(
    box.body,
    h("blockquote.rj-inspected", { dir: "auto" }, excerpt(post.text, 400)),
    h("div.rj-filters", search),
    list,
  );
  draw();
}
