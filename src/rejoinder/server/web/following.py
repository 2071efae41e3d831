"""Fetching the library's links: once, or again and again for a thread that is followed."""

import threading
from collections.abc import Callable
from contextlib import ExitStack

import httpx

from rejoinder.live.polling import Fault, later_polls
from rejoinder.server.settings import Settings
from rejoinder.server.web.item import Item
from rejoinder.server.web.jobs import explained, in_background
from rejoinder.server.web.problems import Busy
from rejoinder.sources.fetch import Poller
from rejoinder.thread import Thread

MAX_FOLLOWED = 30


class Following:
    """Runs at most one fetcher for each thread."""

    def __init__(self, settings: Settings, transport: Callable[[], httpx.BaseTransport]) -> None:
        self._settings = settings
        self._transport = transport
        self._lock = threading.RLock()
        self._fetchers: dict[Item, _Fetcher] = {}

    def check(self, link: str) -> None:
        """Raise `InputError` unless the link names one thread. No request is made."""
        self._poller(link, lambda _: None).close()

    def make_room(self) -> None:
        with self._lock:
            if sum(item.listing.following for item in self._fetchers) >= MAX_FOLLOWED:
                raise Busy(f"{MAX_FOLLOWED} threads are being followed; stop following one")

    def fetch(self, item: Item, place: ExitStack) -> None:
        """Fetch and mine the thread, and then go on for as long as its listing says to follow it.

        `place` is the job's place in the queue, which is given up after the first result.
        """
        with self._lock:
            if item not in self._fetchers and item.listing.link:
                poller = self._poller(item.listing.link, lambda line: item.note(note=line))
                fetcher = self._fetchers[item] = _Fetcher(item, poller, place.pop_all())
                item.note(state="fetching", problem=None)
                in_background(lambda: self._run(fetcher))

    def stop(self, item: Item) -> None:
        """Stop polling. A first fetch is left to finish, unless the item is closed."""
        with self._lock:
            fetcher = self._fetchers.get(item)
            if fetcher and (fetcher.is_polling or item.closed.is_set()):
                del self._fetchers[item]
                fetcher.stopped.set()
                fetcher.poller.close()

    def _poller(self, link: str, on_note: Callable[[str], None]) -> Poller:
        return Poller(link, transport=self._transport(), use_keys=self._settings.use_keys, on_note=on_note, max_wait=60)

    def _run(self, fetcher: "_Fetcher") -> None:
        item = fetcher.item
        with fetcher.poller:
            with fetcher.place:
                first = fetcher.attempt(fetcher.first)
            with self._lock:
                # A thread that was fetched before is worth waiting for. A link that never worked is not.
                first = first or item.source
                fetcher.is_polling = bool(first and item.listing.following)
                if not fetcher.is_polling:
                    self._forget(fetcher)
            item.rest()
            if first and fetcher.is_polling:
                fetcher.attempt(lambda: fetcher.poll(first, self._settings.interval))
                self._forget(fetcher)

    def _forget(self, fetcher: "_Fetcher") -> None:
        with self._lock:
            if self._fetchers.get(fetcher.item) is fetcher:
                del self._fetchers[fetcher.item]
                fetcher.item.note(following=False)


class _Fetcher:
    def __init__(self, item: Item, poller: Poller, place: ExitStack) -> None:
        self.item = item
        self.poller = poller
        self.place = place
        self.stopped = threading.Event()
        self.is_polling = False

    def first(self) -> Thread:
        self._take(fetched := self.poller.poll())
        return fetched

    def poll(self, first: Thread, interval: float | None) -> None:
        for outcome in later_polls(self.poller, first, interval, self.stopped.wait):
            if self.stopped.is_set():
                return
            if isinstance(outcome, Fault):
                self._complain(f"{outcome.error}. Trying again in {outcome.retry_in:g} s")
            else:
                self._take(outcome)

    def attempt(self, work: Callable[[], Thread | None]) -> Thread | None:
        try:
            return work()
        except Exception as error:
            if not (self.stopped.is_set() or self.item.closed.is_set()):
                self._complain(explained(error))
                self.item.settle()
            return None

    def _take(self, fetched: Thread) -> None:
        self.item.take(fetched)
        self.item.settle()

    def _complain(self, problem: str) -> None:
        self.item.note(problem=problem.removeprefix(f"{self.item.listing.link}: "))
