// The viewer's hooks for sides: asking about a statement, and the way in to checking its count.

import { openSample } from "./sample.js";
import { button, h, reporting, submit } from "./ui.js";

export function statementHooks(page) {
  // The panel is drawn again as the thread changes, and what is being typed must outlast that.
  const input = h("input", {
    "aria-label": "Statement",
    placeholder: "A sentence that people could be for or against",
    maxlength: 300,
    required: "",
    dir: "auto",
  });
  const form = h(
    "form.ask",
    { onsubmit: (event) => (event.preventDefault(), ask(input.value)) },
    input,
    submit("Count"),
  );
  let awaited = null;

  const ask = reporting(async (words) => {
    const text = words.trim().split(/\s+/).join(" ");
    await page.corrections.make({ kind: "statement", text });
    [awaited, input.value] = [text, ""];
    page.viewer.refresh();
  });
  const remove = reporting(async (text) =>
    page.corrections.announce(await page.corrections.make({ kind: "statement", text, counted: false })),
  );

  function statementEntry({ statements = [], divisive = [] }) {
    if (!page.canCorrect) return null;
    if (document.activeElement === input) queueMicrotask(() => input.focus({ preventScroll: true }));
    const isNew = (text) => !statements.some((statement) => statement.text === text);
    if (!isNew(awaited)) awaited = null;
    const offers = divisive
      .filter(isNew)
      .map((text) => button(".option", () => ask(text), h("q", { dir: "auto" }, text)));
    return h(
      "div.statement-entry",
      awaited && h("p", { role: "status" }, "Reading every post for ", h("q", awaited), "…"),
      h("p.rj-note", `Count the people for and against ${statements.length ? "another" : "a"} statement.`),
      form,
      offers.length > 0 && [h("p.rj-note", "Or choose a claim that divides people:"), offers],
    );
  }

  function statementControls({ text, origin, checkable }) {
    if (!page.canCorrect) return null;
    return h(
      "p.rj-controls.statement-controls",
      checkable && button(".rj-button", () => openSample(page, text), "Check a random sample"),
      checkable && h("span.rj-note", "Ten minutes make a count that holds however the model errs."),
      !origin && button(".rj-link", () => remove(text), "Remove"),
    );
  }

  return { statementEntry, statementControls };
}
