"""Discourse forums: a topic gives its first posts and the ids of the rest."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import SplitResult

from rejoinder.sources.fetch.client import Client
from rejoinder.sources.fetch.fetcher import Fetcher
from rejoinder.sources.formats import discourse
from rejoinder.thread import Thread

_PATH = re.compile(r"(.*?)/t/(?:(?!\d+/)[^/]+/)?(\d+)(?:/\w+)?(?:\.json)?/?$")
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
        self.posts: dict[int, Any] = {}

    @staticmethod
    def claims(link: SplitResult) -> bool:
        return bool(_PATH.match(link.path))

    def threads(self) -> Iterator[Thread]:
        self.begin()
        topic = self.client.get(f"{self.topic}.json")
        self._take([], topic)
        stream = topic["post_stream"].get("stream") or list(self.posts)
        wanted = [post for post in stream[: self.limit] if post not in self.posts]
        self.crawl([wanted[start : start + _PAGE] for start in range(0, len(wanted), _PAGE)], self._ask, self._take)
        if len(stream) > self.limit:
            self.reach_limit()
        topic["post_stream"]["posts"] = [self.posts[post] for post in stream if post in self.posts]
        self.hold(discourse.parse(topic, site=self.site))
        yield self.finish()

    def _ask(self, posts: list[int]) -> Any:
        return self.client.get(f"{self.topic}/posts.json", {"post_ids[]": posts})

    def _take(self, _: list[int], reply: Any) -> list[list[int]]:
        self.posts |= {post["id"]: post for post in reply["post_stream"]["posts"]}
        return []
