"""The threads that the server holds, and the jobs that they start."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from hashlib import sha256
from typing import Any
from weakref import WeakValueDictionary

import httpx

from rejoinder.errors import RejoinderError
from rejoinder.export.summary.digest import one_line
from rejoinder.miner import Miner
from rejoinder.server.settings import Settings
from rejoinder.server.web.following import Following
from rejoinder.server.web.guard import Guard
from rejoinder.server.web.item import Item
from rejoinder.server.web.jobs import Jobs, in_background
from rejoinder.server.web.listing import Listing
from rejoinder.server.web.problems import NotFound, NotReady
from rejoinder.server.web.store import New, Store
from rejoinder.server.web.turns import AT_ONCE
from rejoinder.server.web.uploaded import as_upload
from rejoinder.sources.links import with_scheme
from rejoinder.thread import Thread

_KEPT_OPEN = 4


class Library:
    """Listings are always in memory. A thread is while it is worked on or watched, or was among the last used."""

    def __init__(
        self, settings: Settings, miner: Miner, transport: Callable[[], httpx.BaseTransport] | None = None
    ) -> None:
        self.settings = settings
        self.jobs = Jobs(miner, settings.queue)
        self._store = Store(settings.library_path)
        self._following = Following(settings, transport or (lambda: Guard(settings.allowed_hosts)))
        self._lock = threading.RLock()
        self._listings = {listing.id: listing for listing in self._store.listings()}
        self._open: WeakValueDictionary[str, Item] = WeakValueDictionary()
        self._recent: deque[Item] = deque(maxlen=_KEPT_OPEN)
        self._is_closed = False
        self._linked: dict[str, str] = {}
        """By a link's identity, the id of the last listing that had it."""

    def resume(self) -> None:
        """Take up the work that the last run left."""
        for listing in self.listings():
            # These were true of the last run.
            listing.problem = listing.note = listing.retry_at = None
            if listing.link:
                with suppress(RejoinderError):
                    identity, listing.price = self._following.target(listing.link)
                    self._linked[identity] = listing.id
            # Following again means fetching everything again, which X charges for.
            listing.following &= listing.price is None
            if not listing.revision:
                listing.state, listing.problem = "failed", "it has not been fetched; try again"
                listing.following = False
            elif listing.mined_revision == listing.revision:
                listing.state = "ready"
            if listing.following:
                self._following.fetch(self.item(listing.id), ExitStack())
        unsettled = [it for it in self.listings() if it.mined_revision < it.revision and not it.following]
        self._mine(unsettled, ExitStack())

    def listings(self) -> list[Listing]:
        """Newest first."""
        return list(self._listings.values())[::-1]

    def item(self, id: str) -> Item:
        with self._lock:
            listing = self._listing(id)
            item = self._open[id] = self._open.get(id) or Item(listing, self._store, self.jobs)
            if item not in self._recent:
                self._recent.append(item)
            return item

    def add_link(self, link: str, follow: bool) -> Listing:
        """Add a link, or fetch it again if the library has it and that is free."""
        link = with_scheme(link)
        identity, price = self._following.target(link)
        with self.jobs.admitting() as place, self._lock:
            # An earlier release made a thread of each spelling of a link, and those stay apart.
            ids = (_id_of(link.encode()), self._linked.get(identity))
            id = next((id for id in ids if id and id in self._listings), _id_of(link.encode()))
            listing = Listing(id=id, title=one_line(link), link=link, price=price)
            self._linked[identity] = id
            if follow:
                self._following.make_room()
            self._add([New(listing)])
            item = self.item(listing.id)
            if follow:
                item.record(following=True)
            if follow or not (price and item.source):
                self._following.fetch(item, place)
        return item.listing

    def add_threads(
        self, threads: Sequence[Thread], place: ExitStack, file: dict[str, Any] | None = None
    ) -> list[Listing]:
        """Add uploaded threads as one job, which takes over `place`. One that the library has stays as it is."""
        uploads = {}
        for thread in threads:
            source = thread.to_json()
            about = {"platform": thread.platform, "posts": len(thread.posts), "revision": 1} | (file or {})
            listing = Listing(id=_id_of(source), title=one_line(thread.title or thread.id), **about)
            plain, brought = as_upload(thread)
            listing.corrections = len(brought)
            uploads[listing.id] = New(listing, plain.to_json() if brought else source, brought)
        with self._lock:
            self._add(list(uploads.values()))
            listings = [self._listings[id] for id in uploads]
        self._mine([it for it in listings if it.mined_revision < it.revision], place.pop_all())
        return listings

    def drop_other_readings(self, upload: str, kept: list[Listing]) -> None:
        """Delete what a file gave when it was read another way, unless a person has worked on it."""
        ids = {listing.id for listing in kept}
        with self._lock:
            for listing in self.listings():
                if listing.upload == upload and listing.id not in ids and not listing.corrections:
                    self.delete(listing.id)

    def refresh(self, id: str) -> Listing:
        """Fetch a link again, and mine again what failed or was mined by another model."""
        item = self.item(id)
        with self.jobs.admitting() as place:
            item.expire()
            if item.listing.link and not item.listing.following:
                self._following.fetch(item, place)
            else:
                self._mine([item.listing], place.pop_all())
        return item.listing

    def follow(self, id: str, following: bool) -> Listing:
        item = self.item(id)
        if following and not item.listing.link:
            raise NotReady("an uploaded thread cannot be followed; add it by its link")
        if following and not item.listing.following:
            return self.add_link(item.listing.link or "", follow=True)
        if not following:
            item.record(following=False)
            self._following.stop(item)
        return item.listing

    def delete(self, id: str) -> None:
        with self._lock:
            self._listing(id)
            if item := self._open.pop(id, None):
                self._close(item)
            if item and item in self._recent:
                self._recent.remove(item)
            self._store.delete(id)
            del self._listings[id]

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for item in list(self._open.values()):
                self._close(item)
            self._store.close()

    def _listing(self, id: str) -> Listing:
        if id not in self._listings or self._is_closed:
            raise NotFound("the library has no such thread; it may have been deleted")
        return self._listings[id]

    def _close(self, item: Item) -> None:
        item.close()
        self._following.stop(item)

    def _add(self, threads: list[New]) -> None:
        new = [it for it in threads if it.listing.id not in self._listings]
        self._store.add(new)
        self._listings |= {it.listing.id: it.listing for it in new}

    def _mine(self, listings: list[Listing], place: ExitStack) -> None:
        size = sum(listing.posts for listing in listings)
        waiting = iter(listings)

        def run() -> None:
            with place:
                others = min(len(listings), AT_ONCE) - 1
                helpers = [in_background(lambda: self._settle(waiting, size)) for _ in range(others)]
                self._settle(waiting, size)
                for helper in helpers:
                    helper.join()

        in_background(run)

    def _settle(self, listings: Iterator[Listing], size: int) -> None:
        for listing in listings:
            # It may have been deleted meanwhile.
            with suppress(RejoinderError):
                self.item(listing.id).settle(size)


def _id_of(content: bytes) -> str:
    return sha256(content).hexdigest()[:16]
