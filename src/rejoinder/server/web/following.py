"""Fetching the library's links: once, or again and again for a thread that is followed."""

import re
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import NamedTuple

import httpx

from rejoinder.live.polling import Fault, later_polls
from rejoinder.server.settings import Settings
from rejoinder.server.web.item import Item
from rejoinder.server.web.jobs import explained, in_background
from rejoinder.server.web.listing import Price, now
from rejoinder.server.web.problems import Busy, NotFound
from rejoinder.sources.fetch import Poller
from rejoinder.thread import Thread

MAX_FOLLOWED = 30
# Posts are bought by the page, so the last of a budget cannot be spent.
_USABLE_BUDGET = 0.9
_NAMES_A_KEY = re.compile(r"\b[A-Z]+_[A-Z_]*(TOKEN|SECRET)\b")
_KEYS_NOT_SHARED = (
    "this needs the platform's keys, and a server with a token does not use its own; "
    "start it with --share-keys, or drop a saved file"
)


class Target(NamedTuple):
    """What a link leads to. Every link to one thread has the same `identity`."""

    identity: str
    price: Price | None


class Following:
    """Runs at most one fetcher for each thread."""

    def __init__(self, settings: Settings, transport: Callable[[], httpx.BaseTransport]) -> None:
        self._settings = settings
        self._transport = transport
        self._lock = threading.RLock()
        self._fetchers: dict[Item, _Fetcher] = {}

    def target(self, link: str) -> Target:
        """Raises `InputError` unless the link names one thread. No request is made."""
        with self._poller(link, lambda _: None) as poller:
            cost = poller.cost
            return Target(poller.identity, cost and Price(per_post=cost.per_post, most=cost.most))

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
                # The listing has the cost of all fetches, where a platform's own lines would give that of one.
                poller = self._poller(item.listing.link, lambda line: None if "$" in line else item.note(note=line))
                fetcher = self._fetchers[item] = _Fetcher(item, poller, place.pop_all(), self._settings)
                item.note(state="fetching", problem=None, note=None, retry_at=None)
                in_background(lambda: self._run(fetcher))

    def stop(self, item: Item) -> None:
        """Stop polling. A first fetch is left to finish, unless the item is closed."""
        with self._lock:
            fetcher = self._fetchers.get(item)
            if fetcher and (fetcher.is_polling or item.closed.is_set()):
                del self._fetchers[item]
                fetcher.stopped.set()
                fetcher.poller.close()
                if item.listing.retry_at:
                    item.note(problem=None, retry_at=None)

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
                fetcher.attempt(lambda: fetcher.poll(first))
                self._forget(fetcher)

    def _forget(self, fetcher: "_Fetcher") -> None:
        with self._lock:
            if self._fetchers.get(fetcher.item) is fetcher:
                del self._fetchers[fetcher.item]
                fetcher.item.note(following=False, retry_at=None)


class _Fetcher:
    def __init__(self, item: Item, poller: Poller, place: ExitStack, settings: Settings) -> None:
        self.item = item
        self.poller = poller
        self.place = place
        self.stopped = threading.Event()
        self.is_polling = False
        self._settings = settings
        self._counted = 0.0
        self._has_fetched = False

    def first(self) -> Thread:
        self._take(fetched := self.poller.poll())
        return fetched

    def poll(self, first: Thread) -> None:
        interval = self._settings.interval
        if not self._has_fetched:
            self.item.note(retry_at=now(interval or self.poller.interval))
        for outcome in later_polls(self.poller, first, interval, self.stopped.wait):
            if self.stopped.is_set():
                return
            if isinstance(outcome, Fault):
                self._complain(str(outcome.error), retry_at=now(outcome.retry_in))
            else:
                self._take(outcome)
            if (cost := self.poller.cost) and cost.spent > _USABLE_BUDGET * cost.most:
                self.item.record(following=False, note=f"Following has stopped, at its limit of ${cost.most:,.2f}.")
                return

    def attempt(self, work: Callable[[], Thread | None]) -> Thread | None:
        try:
            return work()
        except Exception as error:
            if not (self.stopped.is_set() or self.item.closed.is_set()):
                self._complain(explained(error))
                self.item.settle()
            return None
        finally:
            self._count_cost()

    def _take(self, fetched: Thread) -> None:
        self._count_cost()
        self._has_fetched = True
        self.item.take(fetched)
        # Posts that were known before can make up for those that this fetch lacks.
        is_short = bool(self.item.source and self.item.source.gaps)
        self.item.note(note=self.poller.shortfall if is_short else None, retry_at=None)
        self.item.settle()

    def _complain(self, problem: str, retry_at: str | None = None) -> None:
        self._count_cost()
        if not self._settings.use_keys and _NAMES_A_KEY.search(problem):
            problem = _KEYS_NOT_SHARED
        self.item.note(problem=problem.removeprefix(f"{self.item.listing.link}: "), note=None, retry_at=retry_at)

    def _count_cost(self) -> None:
        cost = self.poller.cost
        if cost and cost.spent > self._counted:
            unpaid, self._counted = cost.spent - self._counted, cost.spent
            # The thread may have been deleted.
            with suppress(NotFound):
                self.item.record(spent=round(self.item.listing.spent + unpaid, 6))
