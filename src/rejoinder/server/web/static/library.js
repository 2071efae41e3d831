// The first page: add a link or a file, and the threads added before.

import { api, download, sentence } from "./api.js";
import { intake } from "./intake.js";
import {
  activity,
  bar,
  button,
  confirmDeletion,
  count,
  day,
  fill,
  h,
  liveMark,
  platformOf,
  reporting,
  toneBar,
} from "./ui.js";

const PAGE = 50;
const BUSY_MS = 700;
const IDLE_MS = 5000;

export function libraryPage(first) {
  const list = h("ol.shelf");
  const more = h("p.more");
  const tools = h("p.shelf-tools");
  const search = h("input", { type: "search", placeholder: "Find a thread", "aria-label": "Find a thread" });
  const head = h("div.rj-section-head", h("h2", "Library"), tools, h("div.rj-filters", search));
  const section = h("section", head, list, more);
  let [limit, drawn, timer, asked] = [PAGE, "", 0, 0];

  function draw(found) {
    const { threads, total, corrected } = found;
    clearTimeout(timer);
    timer = setTimeout(load, threads.some(activity) ? BUSY_MS : IDLE_MS);
    if (drawn === (drawn = JSON.stringify([found, search.value]))) return;
    section.hidden = !total && !search.value;
    const save = reporting(() => download("/corrected"));
    const title = "For rejoinder train and rejoinder evaluate";
    fill(
      tools,
      corrected > 0 && button(".rj-link", save, { title }, `Download ${count(corrected, "corrected thread")}`),
    );
    fill(
      list,
      threads.map((listing) => entry(listing, load)),
    );
    const showMore = () => load((limit += PAGE));
    fill(more, total ? total > limit && button(".rj-button", showMore, "Show more") : "No title has these words.");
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

function entry(listing, reload) {
  const { id, title, link, posts, added, corrections, following, state, problem, key_point: point } = listing;
  const remove = () => confirmDeletion(listing, () => api.delete(`/threads/${id}`).then(reload));
  const facts = [
    following && liveMark(),
    platformOf({ platform: listing.platform, url: link }),
    posts > 0 && count(posts, "post"),
    corrections > 0 && count(corrections, "correction"),
    `added ${day(added)}`,
    button(".rj-link", remove, { "aria-label": `Delete ${title}` }, "Delete"),
  ];
  return h(
    "li.rj-preview",
    h(
      "div",
      h(
        "p.rj-kicker",
        facts.map((fact) => fact && h("span", fact)),
      ),
      h("h2", h("a", { href: `/threads/${id}`, dir: "auto" }, title)),
      state === "failed"
        ? h("p.problem", sentence(problem))
        : point && h("p.rj-excerpt", h("q", { dir: "auto" }, point)),
    ),
    h("div.rj-balance", listing.mined_revision ? balance(listing.replies) : progress(listing)),
  );
}

function balance({ support = 0, neutral = 0, attack = 0 }) {
  const tally = { support, neutral, attack };
  const share = ([tone, replies]) => h("span", { "data-tone": tone }, h("b", replies.toLocaleString("en")), ` ${tone}`);
  return support + neutral + attack > 0 && [toneBar(tally), h("p", Object.entries(tally).map(share))];
}

function progress(listing) {
  const done = listing.posts ? listing.labelled / listing.posts : 0;
  return activity(listing) && [h("span.rj-bar.meter", { "--done": done }), h("p", activity(listing))];
}
