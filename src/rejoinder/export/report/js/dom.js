// Building elements. Strings only ever become text nodes, so markup in a post stays text.

/** h("p.a.b", {title: "x", onclick: f}, ...children). The attributes are optional; empty children are left out. */
function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value != null) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const FOCUSABLE = "a[href], button, input, select, summary, [tabindex]";

/** Replace an element's children. If one had the focus, the one now in its place gets it. */
function fill(element, ...children) {
  const focused = document.activeElement;
  const place = element.contains(focused) ? [...element.querySelectorAll(FOCUSABLE)].indexOf(focused) : -1;
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  if (place >= 0) (element.querySelectorAll(FOCUSABLE)[place] ?? element).focus({ preventScroll: true });
}

const refilled = new WeakMap();

/** Fill an element from `draw`, unless it was last filled for the same facts. A needless drawing can swallow a click. */
function refill(element, facts, draw) {
  const state = JSON.stringify(facts);
  if (refilled.get(element) === state) return;
  refilled.set(element, state);
  fill(element, draw());
}

function button(classes, onclick, ...children) {
  const element = h(`button${classes}`, ...children);
  element.type = "button";
  element.addEventListener("click", onclick);
  return element;
}

function permalink(url, label, title) {
  if (!/^https?:\/\//i.test(url ?? "")) return null;
  return h("a.rj-permalink", { href: url, target: "_blank", rel: "noopener noreferrer", title }, label);
}

function sectionHead(title, note) {
  return h("div.rj-section-head", h("h2", title), note && h("p.rj-note", note));
}

const numberFormat = new Intl.NumberFormat("en");
const dayFormat = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

const count = (number, one, many = `${one}s`) => `${numberFormat.format(number)} ${number === 1 ? one : many}`;
const percent = (share) => `${Math.round(100 * share)}%`;
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const day = (time) => (Number.isNaN(Date.parse(time)) ? null : dayFormat.format(new Date(time)));
const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;
