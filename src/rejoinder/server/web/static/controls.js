// The viewer's hooks: the controls under each post, and in the panel of the chosen claim.

import { button, dialog, excerpt, fill, h, POLARITY_NAMES, reporting, toned } from "./ui.js";

const ROLE_NAMES = { main_claim: "Main claim", claim: "Claim", premise: "Premise" };

export function controls(page) {
  /** The posts whose choices are unfolded. */
  const unfolded = new Set();
  const correct = reporting(async (edit) => page.corrections.announce(await page.corrections.make(edit)));
  const choice = (isCurrent, edit, ...words) =>
    button(".rj-button", () => correct(edit), { "aria-pressed": isCurrent }, words);

  function postChoices(post, redraw) {
    const fold = () => redraw(unfolded.delete(post.id));
    const branch = (argumentative) => correct({ kind: "branch", post: post.id, argumentative });
    if (post.excluded) return button(".rj-link", () => branch(true), "Count as argumentative");
    if (!unfolded.has(post.id)) return button(".rj-link", () => redraw(unfolded.add(post.id)), "Change label");
    const polarity = ([polarity, name]) =>
      choice(post.polarity === polarity, { kind: "polarity", post: post.id, polarity }, toned(polarity, name));
    const title = "Leave this post and its replies out of the analysis";
    const choices = [
      post.text.trim() && Object.entries(POLARITY_NAMES).map(polarity),
      button(".rj-button", () => branch(false), { title }, "Not argumentative"),
      h("button.rj-link", "Cancel"),
    ];
    return h("span.choices", { onclick: ({ target }) => target.closest("button") && fold() }, choices);
  }

  function postControls(post) {
    if (!page.canCorrect || post.parent == null) return null;
    const element = h("span.choices");
    const redraw = () => fill(element, postChoices(post, redraw));
    redraw();
    return [page.arrivals.all.has(post.id) && h("span.rj-tag.new", "New"), element];
  }

  function unitControls(unit, post) {
    if (!page.canCorrect) return null;
    const roles = Object.entries(ROLE_NAMES).filter(([role]) => role !== "main_claim" || post.parent == null);
    return [
      roles.map(([role, name]) => choice(unit.role === role, { kind: "role", unit: unit.id, role }, name)),
      !unit.links && unit.role !== "main_claim" && button(".rj-link", () => chooseTarget(unit), "Link it"),
    ];
  }

  function linkControls(link, source) {
    return page.canCorrect && button(".rj-link", () => chooseTarget(source, link), "Change this link");
  }

  function chooseTarget(source, link) {
    const { viewer } = page;
    const { post, text } = viewer.unit(source.id);
    const box = dialog("What does this answer?");
    let polarity = link?.polarity ?? (source.role !== "premise" && post.polarity === "attack" ? "attack" : "support");
    const side = (name) => {
      const input = h("input", { type: "radio", name: "side", onchange: () => (polarity = name) });
      input.checked = polarity === name;
      return h("label.check", input, toned(name, POLARITY_NAMES[name]));
    };
    const target = (unit) => {
      const choose = () => {
        box.close();
        correct({ kind: "link", source: source.id, target: unit.id, polarity, replaces: link?.target });
      };
      const words = h("span.rj-excerpt", { dir: "auto" }, excerpt(viewer.unit(unit.id).text, 300));
      const isCurrent = unit.id === link?.target;
      return h(
        "li",
        button(
          ".option",
          choose,
          { "aria-current": isCurrent },
          words,
          h("span.rj-note", isCurrent ? "Current" : ROLE_NAMES[unit.role]),
        ),
      );
    };
    const group = (holder, place) => {
      const units = (holder.units ?? []).filter(({ id }) => id !== source.id);
      const where =
        ["In the same post", "In the post that it answers"][place] ??
        (holder.parent == null ? "In the opening post" : "Further up");
      return (
        units.length > 0 &&
        h(
          "section.rj-group",
          h("h4", where, holder.author && [" · ", h("bdi", holder.author)]),
          h("ul", units.map(target)),
        )
      );
    };
    const groups = [post, ...viewer.ancestors(post.id)].map(group).filter(Boolean);
    fill(
      box.body,
      h("blockquote.rj-inspected", { dir: "auto" }, text),
      h("p.sides", side("support"), side("attack"), h("span.rj-note", "…which of these? Choosing one saves the link.")),
      groups.length ? groups : h("p.rj-note", "There is no claim or premise in this post or above it to link to."),
    );
  }

  return { postControls, unitControls, linkControls };
}
