// The parts that all pages are made of.

import { api } from "./api.js";

export const { h, fill, count, percent, day, excerpt, toned, toneBar, badge, platformOf } = Rejoinder;

const NAMED = 5;

export const POLARITY_NAMES = { support: "Supports", neutral: "Neutral", attack: "Attacks" };
export const ROLE_NAMES = { main_claim: "Main claim", claim: "Claim", premise: "Premise" };

export const rolesIn = (post) =>
  Object.entries(ROLE_NAMES).filter(([role]) => role !== "main_claim" || post.parent == null);

export const dollars = (amount) => amount.toLocaleString("en", { style: "currency", currency: "USD" });

/** The second click of a double click is dropped: it would act on something that the person has not seen yet. */
export const button = (classes, act, ...children) =>
  Rejoinder.button(classes, (event) => event.detail > 1 || act(event), ...children);

const drawn = new WeakMap();

/** Draw an element's children only if `facts` have changed, since a click on one that is replaced is lost. */
export function refill(element, facts, children) {
  const state = JSON.stringify(facts);
  if (drawn.get(element) === state) return;
  drawn.set(element, state);
  fill(element, children());
}

export const submit = (words) => h("button.rj-button.primary", words);

/** What the server says about itself, once the person is signed in: {has_token}. */
export const session = {};

export function bar(...parts) {
  const signOut = reporting(() => api.delete("/session").then(() => location.replace("/")));
  const brand = h("a.brand", { href: "/" }, h("img", { src: "/static/icon.svg", alt: "" }), "Rejoinder");
  return h(
    "header.bar",
    h("div.bar-inner", brand, parts, session.has_token && button(".rj-link.sign-out", signOut, "Sign out")),
  );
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

/** Ask before doing something that cannot be taken back. The safe answer has the focus. */
export function confirm({ title, yes, no = "Cancel" }, explanation, work) {
  const box = dialog(title, ".narrow");
  const agree = reporting(async () => {
    await work();
    box.close();
  });
  const decline = button(".rj-button", () => box.close(), no);
  fill(box.body, explanation, h("p.buttons", decline, button(".rj-button.primary", agree, yes)));
  decline.focus();
}

export function confirmDeletion(listings, remove) {
  const isOne = listings.length === 1;
  const corrections = listings.reduce((sum, listing) => sum + listing.corrections, 0);
  const subject = isOne ? "It" : "They";
  const what = corrections
    ? `${subject} and your ${count(corrections, "correction")} are`
    : `${subject} ${isOne ? "is" : "are"}`;
  const unnamed = listings.length - NAMED;
  const title = isOne ? "Delete this thread?" : `Delete ${count(listings.length, "thread")}?`;
  const explanation = [
    listings.slice(0, NAMED).map(({ title }) => h("p.rj-excerpt", h("q", { dir: "auto" }, title))),
    unnamed > 0 && h("p.rj-excerpt", `and ${unnamed.toLocaleString("en")} more`),
    h("p.rj-note", `${what} erased from the library. This cannot be undone.`),
  ];
  confirm({ title, yes: "Delete", no: isOne ? "Keep it" : "Keep them" }, explanation, remove);
}

/** What the server is doing with a thread, in words; null when it is at rest. */
export function activity({ state, labelled, posts }) {
  const progress = `${labelled.toLocaleString("en")} of ${count(posts, "post")}`;
  return { queued: "Waiting its turn", fetching: "Fetching", mining: `Labelling ${progress}`, updating: "Updating" }[
    state
  ];
}

export const liveMark = ({ following, retry_at: retry }) =>
  following && (retry ? h("span.live.stalled", "Not updating") : h("span.live", "Live"));
