"""One open thread of the library: its source, a person's corrections, and the result of mining the two."""

import threading
import time
from collections.abc import Callable
from typing import Any

from rejoinder.export.summary.digest import one_line
from rejoinder.live.changes import changes, with_unfetched
from rejoinder.live.corrections import Correction, corrected
from rejoinder.mining.labelling import given_labels
from rejoinder.server.web.feed import Feed
from rejoinder.server.web.jobs import Jobs, explained, in_background
from rejoinder.server.web.listing import Listing, now, result_fields
from rejoinder.server.web.problems import NotFound, NotReady, Stopped
from rejoinder.server.web.store import Stage, Store
from rejoinder.thread import Post, Thread

_PROGRESS_SECONDS = 0.2


class Item:
    """Each change is stored first and raises the revision. `settle` then brings the result up to that revision."""

    def __init__(self, listing: Listing, store: Store, jobs: Jobs) -> None:
        self.listing = listing
        self.feed = Feed()
        self.closed = threading.Event()
        self._store = store
        self._jobs = jobs
        self._lock = threading.RLock()
        self._mining = threading.Lock()
        self._will_settle = False
        self._told = 0.0
        source = store.document(listing.id, "source")
        self.source = source and given_labels(source, jobs.miner.keep)
        self.corrections = store.corrections(listing.id)
        self.undone = store.corrections(listing.id, undone=True)
        self.mined = store.document(listing.id, "mined")
        if shown := self.mined or self.source:
            self.feed.show(shown)

    def note(self, **fields: Any) -> None:
        """Change fields of the listing that need not outlast the server."""
        with self._lock:
            for name, value in fields.items():
                setattr(self.listing, name, value)
        self.feed.notify()

    def record(self, documents: dict[Stage, bytes] | None = None, **fields: Any) -> None:
        with self._lock:
            self._store.save(self._next_listing(fields), documents or {})
            self.note(**fields)

    def take(self, fetched: Thread) -> None:
        """Make a new fetch the source."""
        source = with_unfetched(self.source, fetched) if self.source else fetched
        if source == self.source:
            self.note(checked=now(), problem=None)
            return
        document = source.to_json()
        with self._lock:
            about = {"posts": len(source.posts), "platform": source.platform, "checked": now(), "problem": None}
            if self.mined is None:
                self.feed.show(source)
                about |= {"title": one_line(source.title or "") or self.listing.title}
            self.record({"source": document}, **about, **self._revised())
            self.source = source

    def correct(self, make: Callable[["Item"], Correction]) -> tuple[int, Correction]:
        """Store the correction that `make` gives for the thread as it is now, and return it after its id."""
        with self._lock:
            correction = make(self)
            fields = self._revised() | {"corrections": len(self.corrections) + 1}
            id = self._store.add_correction(self._next_listing(fields), correction)
            self.corrections = self.corrections | {id: correction}
            self.note(**fields)
        self.settle_soon()
        return id, correction

    def set_undone(self, id: int, undone: bool) -> None:
        """Undo a correction, or put it back in its place. Doing either twice changes nothing."""
        with self._lock:
            every = dict(sorted((self.corrections | self.undone).items()))
            if id not in every:
                raise NotFound(f"this thread has no correction {id}; list them to see their ids")
            if (id in self.undone) == undone:
                return
            ids = self.undone.keys() ^ {id}
            fields = self._revised() | {"corrections": len(every) - len(ids), "undone": len(ids)}
            self._store.set_undone(self._next_listing(fields), id, undone)
            self.corrections = {other: it for other, it in every.items() if other not in ids}
            self.undone = {other: it for other, it in every.items() if other in ids}
            self.note(**fields)
        self.settle_soon()

    def result(self) -> Thread:
        if self.mined is None:
            raise NotReady(self.listing.problem or "the thread is not mined yet; wait until it is ready")
        return self.mined

    def expire(self) -> None:
        """Make the next `settle` mine again, if the result is not this miner's or mining failed."""
        with self._lock:
            is_foreign = self.mined and self.mined.mined != self._jobs.miner.provenance
            if self.source and not self.listing.is_busy and (is_foreign or self.listing.state == "failed"):
                self.record(**self._revised(), problem=None)

    def settle_soon(self) -> None:
        with self._lock:
            if not self._will_settle and self.listing.mined_revision < self.listing.revision:
                self._will_settle = True
                in_background(self.settle)

    def settle(self, job_size: int = 0) -> None:
        """Mine whatever has changed. A failure is put in the listing."""
        with self._mining:
            try:
                self._mine(job_size)
            except Exception as error:
                if not (isinstance(error, Stopped) or self.closed.is_set()):
                    self.note(state="failed", problem=explained(error))

    def rest(self) -> None:
        """End a fetch that brought nothing to mine."""
        with self._lock:
            if self.listing.state == "fetching":
                self.note(state="ready" if self.mined else "failed")

    def close(self) -> None:
        with self._lock:
            self.closed.set()
        self.feed.notify()

    def _mine(self, job_size: int) -> None:
        with self._lock:
            self._will_settle = False
            revision, source, corrections = self.listing.revision, self.source, list(self.corrections.values())
            if source is None or revision == self.listing.mined_revision:
                return
        given = corrected(source, corrections).thread
        previous = self.mined if self.mined and self._jobs.miner.can_build_on(self.mined) else None
        self.note(labelled=0, **({"state": "updating"} if self.mined else {}))
        size = max(job_size, changes(previous, given).size)
        mined = self._jobs.mine(given, size, self.closed, previous, self._arrive)
        self.feed.show(mined)
        fields = result_fields(mined) | {"mined_revision": revision}
        if mined.mined and mined.mined.unfinished:
            fields["problem"] = "the LLM's --max-tokens is used up, so some replies lack its label; restart the server"
        elif self.listing.state == "failed":
            fields["problem"] = None
        document = mined.to_json()
        with self._lock:
            self.mined = mined
            self.record(
                {"mined": document}, state="ready" if revision == self.listing.revision else "updating", **fields
            )

    def _arrive(self, post: Post) -> None:
        self.listing.labelled += 1
        self.feed.arrive(post)
        if time.monotonic() - self._told > _PROGRESS_SECONDS:
            self._told = time.monotonic()
            self.note(state="updating" if self.mined else "mining")

    def _revised(self) -> dict[str, Any]:
        return {"revision": self.listing.revision + 1, "state": "updating" if self.mined else "queued"}

    def _next_listing(self, fields: dict[str, Any]) -> Listing:
        if self.closed.is_set():
            raise NotFound("the thread has been deleted; add it again")
        return self.listing.model_copy(update=fields)
