// The first page: add a link or a file, and the threads added before.

import { api, download, sentence } from "./api.js";
import { anonymityBox } from "./downloads.js";
import { intake } from "./intake.js";
import {
  activity,
  bar,
  button,
  confirmDeletion,
  count,
  day,
  dollars,
  fill,
  h,
  liveMark,
  platformOf,
  refill,
  reporting,
} from "./ui.js";

const PAGE = 50;
const BUSY_MS = 700;
const IDLE_MS = 5000;

export function libraryPage(first) {
  const list = h("ol.shelf");
  const more = h("p.more");
  const [deleting, saving] = [h("span"), h("span")];
  const all = h("input", { type: "checkbox", onchange: () => chooseAll(all.checked) });
  const tools = h("p.shelf-tools", h("label.check", all, "Select all shown"), deleting, saving);
  const search = h("input", { type: "search", placeholder: "Find a thread", "aria-label": "Find a thread" });
  const head = h("div.rj-section-head.shelf-head", h("h2", "Library"), h("div.rj-filters", search));
  const section = h("section", head, tools, list, more);
  /** By id. An entry stays in the page while its thread is listed, since a click on one that is replaced is lost. */
  let entries = new Map();
  let [limit, timer, asked] = [PAGE, 0, 0];

  const chosen = () => [...entries.values()].filter(({ box }) => box.checked).map(({ listing }) => listing);

  function chooseAll(isChosen) {
    for (const { box } of entries.values()) box.checked = isChosen;
    drawChoice();
  }

  function drawChoice() {
    const { length } = chosen();
    all.checked = length > 0 && length === entries.size;
    all.indeterminate = length > 0 && !all.checked;
    const words = `Delete ${count(length, "thread")}`;
    refill(deleting, length, () => length > 0 && button(".rj-button", () => remove(chosen()), words));
  }

  function remove(listings) {
    confirmDeletion(listings, async () => {
      for (const { id } of listings) {
        await api.delete(`/threads/${id}`).catch((error) => (error.status === 404 ? null : Promise.reject(error)));
      }
      await load();
    });
  }

  function draw({ threads, total, corrected }) {
    clearTimeout(timer);
    timer = setTimeout(load, threads.some(activity) ? BUSY_MS : IDLE_MS);
    section.hidden = !total && !search.value;
    const before = entries;
    entries = new Map(threads.map(({ id }) => [id, before.get(id) ?? new Entry(id, drawChoice, remove)]));
    for (const [id, { element }] of before) if (!entries.has(id)) element.remove();
    threads.forEach((listing, place) => {
      const { element } = entries.get(listing.id).draw(listing);
      if (list.children[place] !== element) list.insertBefore(element, list.children[place] ?? null);
    });
    drawChoice();
    refill(saving, corrected, () => corrected > 0 && correctedDownload(corrected));
    const showMore = () => load((limit += PAGE));
    refill(more, [total > 0, total > limit], () =>
      total ? total > limit && button(".rj-button", showMore, "Show more") : "No title has these words.",
    );
  }

  async function load() {
    const turn = ++asked;
    const found = await api.get(`/threads?${new URLSearchParams({ search: search.value, limit })}`).catch(() => null);
    if (turn !== asked) return;
    if (found) draw(found);
    else timer = setTimeout(load, IDLE_MS);
  }

  search.addEventListener("input", load);
  draw(first);
  return [bar(h("a.aside", { href: "/openapi.json" }, "API")), h("main.rj-viewer", intake(load), section)];
}

function correctedDownload(corrected) {
  const anonymize = anonymityBox();
  const save = reporting(() => download(`/corrected?anonymize=${anonymize.checked}`));
  const title = "For rejoinder train and rejoinder evaluate";
  return [
    button(".rj-link", save, { title }, `Download ${count(corrected, "corrected thread")}`),
    h("label.check", anonymize, "anonymised"),
  ];
}

class Entry {
  #facts = h("p.rj-kicker");
  #about = h("p.rj-excerpt");
  #progress = h("div.progress");

  constructor(id, onChoose, remove) {
    this.box = h("input", { type: "checkbox", onchange: onChoose });
    this.link = h("a", { href: `/threads/${id}`, dir: "auto" });
    this.remove = button(".rj-link", () => remove([this.listing]), "Delete");
    const main = h("div", this.#facts, h("h2", this.link), this.#about);
    this.element = h("li.rj-preview", h("label.check", this.box), main, this.#progress, this.remove);
  }

  draw(listing) {
    const { title, link, platform, posts, people, added, corrections, spent, problem, themes } = listing;
    this.listing = listing;
    this.box.ariaLabel = `Select ${title}`;
    this.remove.ariaLabel = `Delete ${title}`;
    refill(this.link, title, () => title);
    const facts = [
      platformOf({ platform, url: link }),
      listing.file,
      posts > 0 && count(posts, "post"),
      people > 0 && count(people, "person", "people"),
      corrections > 0 && count(corrections, "correction"),
      spent > 0 && `cost about ${dollars(spent)}`,
      `added ${day(added)}`,
    ];
    refill(this.#facts, [facts, listing.following, Boolean(listing.retry_at)], () =>
      [liveMark(listing), ...facts].map((fact) => fact && h("span", fact)),
    );
    refill(this.#about, [problem, themes, listing.key_point], () => {
      if (problem) return h("span.problem", sentence(problem));
      if (themes.length) return themes.map((name) => h("bdi", name));
      return listing.key_point && h("q", { dir: "auto" }, listing.key_point);
    });
    fill(this.#progress, !listing.mined_revision && progress(listing));
    return this;
  }
}

function progress(listing) {
  const done = listing.posts ? listing.labelled / listing.posts : 0;
  return activity(listing) && [h("span.rj-bar.meter", { "--done": done }), h("p", activity(listing))];
}
