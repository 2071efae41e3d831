// The parts that all pages are made of.

export const { h, fill, button, count, percent, day, excerpt, toned, toneBar, badge, platformOf } = Rejoinder;

export const POLARITY_NAMES = { support: "Supports", neutral: "Neutral", attack: "Attacks" };

export const submit = (words) => h("button.rj-button.primary", words);

export function bar(...parts) {
  const brand = h("a.brand", { href: "/" }, h("img", { src: "/static/icon.svg", alt: "" }), "Rejoinder");
  return h("header.bar", h("div.bar-inner", brand, parts));
}

export function notice(title, text, ...more) {
  return h("main.rj-viewer.notice", h("h1", title), h("p", text), more);
}

/** A modal dialog that is gone once it closes. Its content goes in `.body`. */
export function dialog(title, classes = "") {
  const close = () => element.close();
  const head = h("header", h("h2", title), button(".rj-close", close, { "aria-label": "Close" }, "×"));
  const body = h("div.dialog-body");
  const element = h(`dialog.rj-viewer${classes}`, { "aria-label": title, closedby: "any" }, head, body);
  element.addEventListener("close", () => element.remove());
  toasts.remove();
  document.body.append(element);
  element.showModal();
  return Object.assign(element, { head, body });
}

const toasts = h("div.toast", { role: "status", popover: "manual" });
let toastTimer;

export function toast(text, action) {
  // Outside an open dialog it could be neither seen nor pressed.
  ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append(toasts);
  fill(toasts, h("span", text), action);
  toasts.showPopover();
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toasts.isConnected && toasts.hidePopover(), 7000);
}

/** A handler that shows its failure instead of throwing it. */
export const reporting =
  (work) =>
  async (...given) => {
    try {
      return await work(...given);
    } catch (error) {
      toast(error.message);
    }
  };

export function confirmDeletion({ title, corrections }, remove) {
  const box = dialog("Delete this thread?", ".narrow");
  const what = corrections ? `It and your ${count(corrections, "correction")} are` : "It is";
  const confirm = reporting(async () => {
    await remove();
    box.close();
  });
  const keep = button(".rj-button", () => box.close(), "Keep it");
  fill(
    box.body,
    h("p.rj-excerpt", h("q", { dir: "auto" }, title)),
    h("p.rj-note", `${what} erased from the library. This cannot be undone.`),
    h("p.buttons", keep, button(".rj-button.primary", confirm, "Delete")),
  );
  keep.focus();
}

/** What the server is doing with a thread, in words; null when it is at rest. */
export function activity({ state, labelled, posts }) {
  const progress = `${labelled.toLocaleString("en")} of ${count(posts, "post")}`;
  return { queued: "Waiting its turn", fetching: "Fetching", mining: `Labelling ${progress}`, updating: "Updating" }[
    state
  ];
}

export const liveMark = () => h("span.live", "Live");
