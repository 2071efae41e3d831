// One thread: the report's viewer, kept up to date, under a bar of things to do with it.

import { api, listen, sentence } from "./api.js";
import { Arrivals } from "./arrivals.js";
import { controls } from "./controls.js";
import { Corrections } from "./corrections.js";
import { costLine, paying } from "./costs.js";
import { openDownloads } from "./downloads.js";
import { fileNotes } from "./reading.js";
import { openReview } from "./review.js";
import { selectionBar } from "./selecting.js";
import { statementHooks } from "./statements.js";
import { activity, bar, button, confirmDeletion, fill, h, liveMark, refill, reporting } from "./ui.js";

export class ThreadPage {
  viewer = null;
  #lost = null;
  #status = h("p.status");
  #actions = h("nav.actions", { "aria-label": "This thread" });
  #meter = h("span.meter.thin");
  #banner = h("div.banner.rj-viewer");
  #main = h("main");

  constructor(listing) {
    this.listing = listing;
    this.path = `/threads/${listing.id}`;
    this.corrections = new Corrections(this);
    this.arrivals = new Arrivals(this);
    const top = bar(this.#status, this.#actions);
    top.append(this.#meter);
    this.elements = [top, this.#banner, this.#main, this.arrivals.element, selectionBar(this)];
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
    this.viewer = Rejoinder.mount(element, data, { ...controls(this), ...statementHooks(this), address: true });
  }

  #draw() {
    const { listing } = this;
    const { state, following, link, corrections, undone, problem, note, title, spent, retry_at: retry } = listing;
    document.title = `${title} · Rejoinder`;
    const checked = listing.checked && `checked at ${new Date(listing.checked).toLocaleTimeString()}`;
    fill(this.#status, !this.#lost && liveMark(listing), h("span", activity(listing) ?? (following && checked)));
    this.#meter.dataset.state = state;
    this.#meter.style.setProperty("--done", listing.posts ? listing.labelled / listing.posts : 0);
    refill(this.#actions, [following, link, corrections, undone, this.canCorrect], () => this.#buttons());
    refill(this.#banner, [this.#lost, problem, retry, note, spent, state === "failed"], () => this.#messages());
    if (!this.viewer) refill(this.#main, [title, state], () => this.#waiting());
  }

  #buttons() {
    const { listing, path } = this;
    const { following, link, corrections, undone } = listing;
    const action = (words, work, attributes = {}) => button(".rj-button", reporting(work), attributes, words);
    const remove = async () => {
      await api.delete(path);
      this.stopListening();
      location.replace("/");
    };
    const follow = (following) => () => api.patch(path, { following });
    return [
      link && !following && action("Follow live", () => paying(this.listing, "Follow live", follow(true))),
      following && action("Stop following", follow(false)),
      this.canCorrect && [
        !following && action("Refresh", () => this.#refresh(), { title: "Fetch and mine whatever has changed" }),
        action("Review labels", () => openReview(this)),
        corrections + undone > 0 &&
          action(["Corrections ", h("span.rj-tag", String(corrections))], () => this.corrections.open()),
        action("Download", () => openDownloads(this)),
      ],
      action("Delete", () => confirmDeletion([this.listing], remove)),
    ];
  }

  #refresh() {
    return paying(this.listing, "Refresh", () => api.post(`${this.path}/refresh`));
  }

  #messages() {
    const { problem, note, state, retry_at: retryAt } = this.listing;
    const retry =
      state === "failed" &&
      button(
        ".rj-button",
        reporting(() => this.#refresh()),
        "Try again",
      );
    const next = retryAt ? ` Trying again at ${new Date(retryAt).toLocaleTimeString()}.` : "";
    const trouble = this.#lost ?? (problem && sentence(problem) + next);
    return [
      trouble && h("p.problem", { role: "alert" }, h("span", trouble), retry),
      [note, costLine(this.listing)].map((line) => line && h("p.rj-note", line)),
      fileNotes(this.listing),
    ];
  }

  #waiting() {
    const { title, state } = this.listing;
    const heading = state === "failed" ? "This thread could not be fetched" : "Fetching the thread…";
    return h("div.rj-viewer.notice", h("h1", this.listing.posts ? "Opening the thread…" : heading), h("p", title));
  }
}
