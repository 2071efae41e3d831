// The viewer's hooks: the controls under each post, and in the panel of the chosen claim.

import { chooseParent, chooseTarget } from "./choosers.js";
import { seen } from "./corrections.js";
import { button, fill, h, POLARITY_NAMES, rolesIn, toned } from "./ui.js";

export function controls(page) {
  /** The posts whose choices are unfolded. */
  const unfolded = new Set();
  const { save } = page.corrections;
  const choice = (isCurrent, choose, ...words) => button(".rj-button", choose, { "aria-pressed": isCurrent }, words);

  function postChoices(post, redraw) {
    const decide = (edit) => () => {
      const read = seen(post, page.viewer.post(post.parent));
      redraw(unfolded.delete(post.id));
      save({ ...edit, post: post.id, seen: read });
    };
    const branch = (argumentative) => decide({ kind: "branch", argumentative });
    if (post.excluded) return button(".rj-link", branch(true), "Count as argumentative");
    // It keeps its place, so that no choice appears under the pointer.
    const isOpen = unfolded.has(post.id);
    const toggle = () => redraw(isOpen ? unfolded.delete(post.id) : unfolded.add(post.id));
    const opener = button(".rj-link", toggle, { "aria-expanded": isOpen }, "Change label");
    if (!isOpen) {
      const canMove = post.inferred || post.moved;
      return [opener, canMove && button(".rj-link", () => chooseParent(page, post), "Change whom it answers")];
    }
    const polarity = ([polarity, name]) =>
      choice(post.polarity === polarity, decide({ kind: "polarity", polarity }), toned(polarity, name));
    const title = "Leave this post and its replies out of the analysis";
    return [
      opener,
      post.text.trim() && Object.entries(POLARITY_NAMES).map(polarity),
      button(".rj-button", branch(false), { title }, "Not argumentative"),
    ];
  }

  function postControls(post) {
    if (!page.canCorrect) return null;
    if (post.parent == null) return h("span.rj-note", "Select words in any post to mark a claim or a premise.");
    const element = h("span.choices");
    const redraw = () => fill(element, postChoices(post, redraw));
    redraw();
    return [page.arrivals.all.has(post.id) && h("span.rj-tag.new", "New"), element];
  }

  function unitControls(unit, post) {
    if (!page.canCorrect) return null;
    const decide = (edit) => () => save({ ...edit, unit: unit.id, seen: seen(post) });
    const canLink = !unit.links && unit.role !== "main_claim";
    return [
      rolesIn(post).map(([role, name]) => choice(unit.role === role, decide({ kind: "role", role }), name)),
      button(".rj-button", decide({ kind: "dismiss" }), { title: "It is no claim or premise" }, "Remove"),
      h(
        "p.rj-note.hint",
        unit.unlinked && "A person said that it links to nothing. ",
        canLink && [button(".rj-link", () => chooseTarget(page, unit), "Link it"), ". "],
        "To resize it, select the right words in the post.",
      ),
    ];
  }

  function linkControls(link, source) {
    return page.canCorrect && button(".rj-link", () => chooseTarget(page, source, link), "Change this link");
  }

  return { postControls, unitControls, linkControls };
}
