"""Discourse forums: a topic gives its first posts and the ids of the rest, unless it has 10,000 or more."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import SplitResult

from rejoinder.sources.fetch.client import Client
from rejoinder.sources.fetch.fetcher import Fetcher
from rejoinder.sources.formats import discourse
from rejoinder.thread import Thread

_PATH = re.compile(r"(.*?)/[tn]/(?:(?!\d+/)[^/]+/)?(\d+)(?:/\w+)?(?:\.json)?/?$")
_PAGE = 20


class Discourse(Fetcher):
    """A poll asks for the topic and the posts that are new, so it misses later edits beyond the first page."""

    PLATFORM = discourse.PLATFORM
    WORKERS = 2

    def __init__(self, client: Client, link: SplitResult) -> None:
        super().__init__(client, link)
        if not (found := _PATH.match(link.path)):
            raise self.unknown_link("https://FORUM/t/TITLE/ID")
        self.site = f"{link.scheme}://{link.netloc}{found[1]}"
        self.topic = f"{self.site}/t/{found[2]}"
        self.name = self.topic.partition("://")[2].lower()
        self.posts: dict[int, Any] = {}
        self.paged_to = 0

    @staticmethod
    def claims(link: SplitResult) -> bool:
        return bool(_PATH.match(link.path))

    def threads(self) -> Iterator[Thread]:
        self.begin()
        topic = self.client.get(f"{self.topic}.json")
        self._take([], topic)
        if topic["post_stream"].get("isMegaTopic"):
            self.last = topic["post_stream"].get("lastId")
            self.crawl([self.paged_to or topic["post_stream"]["posts"][-1]["post_number"]], self._ask_after, self._turn)
        stream = topic["post_stream"].get("stream") or list(self.posts)
        wanted = [post for post in stream[: self.limit] if post not in self.posts]
        self.crawl([wanted[start : start + _PAGE] for start in range(0, len(wanted), _PAGE)], self._ask, self._take)
        if len(stream) > self.limit:
            self.reach_limit()
        topic["post_stream"]["posts"] = [self.posts[post] for post in stream if post in self.posts]
        self.hold(discourse.parse(topic, site=self.site))
        yield self.finish()

    def has_room(self, task: Any, pending: int) -> bool:
        return isinstance(task, list) or len(self.posts) < self.limit

    def _ask_after(self, number: int) -> Any:
        return self.client.get(f"{self.topic}/posts.json", {"post_number": number, "asc": "true"})

    def _turn(self, _: int, reply: Any) -> list[int]:
        """Take a page of a topic that lists no ids, and say after which post the next one starts."""
        page, before = reply["post_stream"]["posts"], len(self.posts)
        self._take([], reply)
        if len(self.posts) == before:
            return []
        self.paged_to = page[-1]["post_number"]
        return [] if page[-1]["id"] == self.last else [self.paged_to]

    def _ask(self, posts: list[int]) -> Any:
        return self.client.get(f"{self.topic}/posts.json", {"post_ids[]": posts})

    def _take(self, _: list[int], reply: Any) -> list[list[int]]:
        self.posts |= {post["id"]: post for post in reply["post_stream"]["posts"]}
        return []
