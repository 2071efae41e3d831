"""Mastodon servers, which cut a context off at 60 replies or 20 levels without saying so."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import SplitResult, quote, urlsplit

from rejoinder.sources.fetch.client import Client
from rejoinder.sources.fetch.fetcher import Fetcher
from rejoinder.sources.formats import mastodon
from rejoinder.thread import Thread

_PATH = re.compile(r"(?:/@[^/]+|/statuses)/(\d+)(?:/context|/embed)?/?$")
# Other servers with Mastodon's API have other links and ids.
_ANY_PATH = re.compile(r"/(\w+)/?$")


class Mastodon(Fetcher):
    PLATFORM = mastodon.PLATFORM
    INTERVAL = 120
    WORKERS = 2

    def __init__(self, client: Client, link: SplitResult) -> None:
        super().__init__(client, link)
        if not (found := _PATH.search(link.path) or _ANY_PATH.search(link.path)):
            raise self.unknown_link("https://SERVER/@NAME/ID")
        self.status = found[1]
        self.name = f"{link.netloc.lower()} {self.status}"
        self.api = f"{link.scheme}://{link.netloc}/api/v1/statuses"
        token, server = self.key("MASTODON_TOKEN"), self.key("MASTODON_SERVER") or ""
        own = urlsplit(server if "://" in server else f"https://{server}")
        # Anyone can run a server, so the token goes only to the one that gave it.
        is_own = (own.scheme, own.netloc.lower()) == (link.scheme, link.netloc.lower())
        self.headers = {"Authorization": f"Bearer {token}"} if token and is_own else {}

    @staticmethod
    def claims(link: SplitResult) -> bool:
        return bool(_PATH.search(link.path))

    def threads(self) -> Iterator[Thread]:
        self.begin()
        top = mastodon.entry(self.client.get(f"{self.api}/{self.status}", headers=self.headers))
        self.hold([top])
        self.crawl([top.post.id], self._ask, self._take)
        yield self.finish(top.post.id, f"{mastodon.PREFIX}-{top.post.id}")

    def _ask(self, status: str) -> Any:
        return self.client.get(f"{self.api}/{quote(status, safe='')}/context", headers=self.headers)

    def _take(self, status: str, reply: Any) -> list[str]:
        entries = [mastodon.entry(below) for below in reply["descendants"]]
        given = Counter(entry.post.parent for entry in entries)
        short = [entry.post.id for entry in entries if (entry.replies or 0) > given[entry.post.id]]
        fresh = [post for post in short if post not in self.held]
        self.hold(entries)
        return fresh
