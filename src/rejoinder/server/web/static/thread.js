// One thread: the report's viewer, kept up to date, under a bar of things to do with it.

import { api, listen, sentence } from "./api.js";
import { Arrivals } from "./arrivals.js";
import { controls } from "./controls.js";
import { Corrections } from "./corrections.js";
import { openDownloads } from "./downloads.js";
import { openReview } from "./review.js";
import { activity, bar, button, confirmDeletion, fill, h, liveMark, reporting } from "./ui.js";

export class ThreadPage {
  viewer = null;
  #lost = null;
  #status = h("p.status");
  #actions = h("nav.actions", { "aria-label": "This thread" });
  #meter = h("span.meter.thin");
  #banner = h("div.banner.rj-viewer");
  #main = h("main");
  #drawn = {};

  constructor(listing) {
    this.listing = listing;
    this.path = `/threads/${listing.id}`;
    this.corrections = new Corrections(this);
    this.arrivals = new Arrivals(this);
    const top = bar(this.#status, this.#actions);
    top.append(this.#meter);
    this.elements = [top, this.#banner, this.#main, this.arrivals.element];
    this.#draw();
    this.stopListening = listen(listing.id, {
      thread: (data) => this.#show(data),
      changes: (changes) => {
        this.arrivals.note(changes.posts);
        this.viewer.merge(changes);
        this.arrivals.draw();
      },
      listing: (listing) => {
        const couldCorrect = this.canCorrect;
        [this.listing, this.#lost] = [listing, null];
        if (this.canCorrect !== couldCorrect) this.viewer?.refresh();
        this.#draw();
      },
      lost: (isFinal) => {
        this.#lost = isFinal
          ? "This thread has been deleted, or you are signed out."
          : "The server cannot be reached. Trying again…";
        this.#draw();
      },
    });
  }

  get canCorrect() {
    return this.listing.mined_revision > 0;
  }

  #show(data) {
    if (this.viewer) {
      this.arrivals.note(data.posts);
      this.viewer.update(data);
      return this.arrivals.draw();
    }
    const element = h("div");
    fill(this.#main, element);
    this.viewer = Rejoinder.mount(element, data, { ...controls(this), address: true });
  }

  #draw() {
    const { listing } = this;
    const { state, following, link, corrections, problem, note, title } = listing;
    document.title = `${title} · Rejoinder`;
    const checked = listing.checked && `checked at ${new Date(listing.checked).toLocaleTimeString()}`;
    fill(this.#status, following && !this.#lost && liveMark(), h("span", activity(listing) ?? (following && checked)));
    this.#meter.dataset.state = state;
    this.#meter.style.setProperty("--done", listing.posts ? listing.labelled / listing.posts : 0);
    // Drawing buttons again would swallow a click that is under way.
    const once = (part, facts, draw) => this.#drawn[part] === (this.#drawn[part] = JSON.stringify(facts)) || draw();
    once("actions", [following, link, corrections, this.canCorrect], () => fill(this.#actions, this.#buttons()));
    once("banner", [this.#lost, problem, note, state === "failed"], () => fill(this.#banner, this.#messages()));
    if (!this.viewer) once("main", [title, state], () => fill(this.#main, this.#waiting()));
  }

  #buttons() {
    const { listing, path } = this;
    const { following, link, corrections } = listing;
    const action = (words, work, attributes = {}) => button(".rj-button", reporting(work), attributes, words);
    const remove = async () => {
      await api.delete(path);
      this.stopListening();
      location.replace("/");
    };
    return [
      link && action(following ? "Stop following" : "Follow live", () => api.patch(path, { following: !following })),
      this.canCorrect && [
        !following && action("Refresh", () => this.#refresh(), { title: "Fetch and mine whatever has changed" }),
        action("Review labels", () => openReview(this)),
        corrections > 0 &&
          action(["Corrections ", h("span.rj-tag", String(corrections))], () => this.corrections.open()),
        action("Download", () => openDownloads(this)),
      ],
      action("Delete", () => confirmDeletion(this.listing, remove)),
    ];
  }

  #refresh() {
    return api.post(`${this.path}/refresh`);
  }

  #messages() {
    const { problem, note, state } = this.listing;
    const retry =
      state === "failed" &&
      button(
        ".rj-button",
        reporting(() => this.#refresh()),
        "Try again",
      );
    const trouble = this.#lost ?? (problem && sentence(problem));
    return [trouble && h("p.problem", { role: "alert" }, h("span", trouble), retry), note && h("p.rj-note", note)];
  }

  #waiting() {
    const { title, state } = this.listing;
    const heading = state === "failed" ? "This thread could not be fetched" : "Fetching the thread…";
    return h("div.rj-viewer.notice", h("h1", this.listing.posts ? "Opening the thread…" : heading), h("p", title));
  }
}
