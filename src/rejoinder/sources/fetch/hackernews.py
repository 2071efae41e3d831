"""Hacker News, through its Firebase API: one request for each item."""

from collections.abc import Iterator
from itertools import islice
from typing import Any
from urllib.parse import SplitResult, parse_qs

from rejoinder.errors import FetchError
from rejoinder.sources.assembly import Entry
from rejoinder.sources.fetch.client import MAX_CONNECTIONS, Client
from rejoinder.sources.fetch.fetcher import MAX_FAILURES, WITHHELD, Fetcher, api, is_on
from rejoinder.sources.formats import hackernews
from rejoinder.thread import Thread

_LISTS = {"": "top", "news": "top", "best": "best", "ask": "ask", "show": "show", "newest": "new"}
_REFRESHED_PER_POLL = 20


class HackerNews(Fetcher):
    """Remembers the items that it has, so that a poll costs far less than the thread.

    A poll asks for the story and the items that were checked longest ago, which catches edits in time. Only if the
    story's count of comments has moved does it look for the new ones, under the youngest comments first.
    """

    PLATFORM = hackernews.PLATFORM
    INTERVAL = 30
    WORKERS = MAX_CONNECTIONS

    def __init__(self, client: Client, link: SplitResult) -> None:
        super().__init__(client, link)
        self.api = api("REJOINDER_HACKERNEWS_API", "https://hacker-news.firebaseio.com")
        self.item = parse_qs(link.query).get("id", [""])[0]
        self.list = _LISTS.get(link.path.strip("/"))
        self.is_one_thread = self.list is None
        if self.is_one_thread and not (link.path.strip("/") in ("item", "reply") and self.item.isdecimal()):
            raise self.unknown_link("https://news.ycombinator.com/item?id=8477659, or /news, /best or /ask")
        self.name = self.list or self.item.lstrip("0")
        # In the order in which they were last checked.
        self.items: dict[str, Entry] = {}
        self.uncounted: int | None = None

    @staticmethod
    def claims(link: SplitResult) -> bool:
        return is_on(link, "news.ycombinator.com")

    def threads(self) -> Iterator[Thread]:
        if self.is_one_thread:
            yield self._thread(str(int(self.item)))
            return
        for story in self.client.get(f"{self.api}/v0/{self.list}stories.json")[: self.options.stories]:
            self.items = {}
            try:
                thread = self._thread(str(int(story)))
            except FetchError as error:
                self.options.report(FetchError(f"story {story}: {error}"))
            else:
                yield thread

    def has_room(self, task: Any, pending: int) -> bool:
        return task in self.items or len(self.items) + pending < self.limit

    def _thread(self, top: str) -> Thread:
        self.begin()
        known = [item for item in self.items if item != top]
        self.asked = {top}
        reply = self._ask(top)
        if reply is None:
            raise FetchError(f"Hacker News has no item {top}; check the link")
        self._crawl(known[:_REFRESHED_PER_POLL])
        self.crawl(self._take(top, reply), self._ask, self._take)
        # These were listed before, but were null or failed.
        self._crawl([kid for entry in self.items.values() for kid in entry.kids if kid not in self.items])
        youngest = (item for item in sorted(known, key=int, reverse=True) if item not in self.asked)
        while not self._agrees(top) and self.failures < MAX_FAILURES:
            if not (batch := list(islice(youngest, self.WORKERS))):
                if self.why == WITHHELD:
                    self.uncounted = self._difference(top)
                break
            self._crawl(batch)
        self.hold(self._below(top))
        return self.finish(top, f"{hackernews.PREFIX}-{top}")

    def _crawl(self, items: list[str]) -> None:
        self.crawl(self._unasked(items), self._ask, self._take)

    def _unasked(self, items: list[str]) -> list[str]:
        fresh = [item for item in dict.fromkeys(items) if item not in self.asked]
        self.asked.update(fresh)
        return fresh

    def _ask(self, item: str) -> Any:
        return self.client.get(f"{self.api}/v0/item/{item}.json")

    def _take(self, item: str, reply: Any) -> list[str]:
        if reply is None:
            return []
        entry = hackernews.entry(reply)
        self.items.pop(item, None)
        self.items[item] = entry
        return self._unasked([kid for kid in entry.kids if kid not in self.items and kid.isdecimal()])

    def _below(self, top: str) -> list[Entry]:
        """The items that can be reached from the top; moderators move some to other threads."""
        found = {top: self.items[top]}
        stack = [top]
        while stack:
            parent = stack.pop()
            for kid in found[parent].kids:
                if kid in self.items and kid not in found:
                    found[kid] = self.items[kid]
                    stack.append(kid)
        return list(found.values())

    def _difference(self, top: str) -> int | None:
        """By how much the story's count exceeds the live comments held. A comment has no such count."""
        total = self.items[top].total
        return None if total is None else total - sum(not entry.post.missing for entry in self._below(top)[1:])

    def _agrees(self, top: str) -> bool:
        if len(self.items) >= self.limit:
            return True
        return self.uncounted is not None and self._difference(top) == self.uncounted
