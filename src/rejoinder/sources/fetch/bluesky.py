"""Bluesky, through its public server, which cuts every reply off at ten levels without saying so."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import SplitResult, unquote

from rejoinder.errors import FetchError
from rejoinder.sources.fetch.client import Client, Refused
from rejoinder.sources.fetch.fetcher import Fetcher, api, is_on
from rejoinder.sources.formats import bluesky
from rejoinder.thread import Thread

_PATH = re.compile(r"/profile/([^/]+)/post/([^/]+)")


class Bluesky(Fetcher):
    PLATFORM = bluesky.PLATFORM
    INTERVAL = 30
    WORKERS = 4

    def __init__(self, client: Client, link: SplitResult) -> None:
        super().__init__(client, link)
        if link.scheme == "at":
            self.uri = link.geturl()
        elif found := _PATH.match(unquote(link.path)):
            self.uri = f"at://{found[1]}/app.bsky.feed.post/{found[2]}"
        else:
            raise self.unknown_link("https://bsky.app/profile/NAME/post/ID")
        self.name = self.uri.lower()
        self.api = api("REJOINDER_BLUESKY_API", "https://public.api.bsky.app")

    @staticmethod
    def claims(link: SplitResult) -> bool:
        return link.scheme == "at" or is_on(link, "bsky.app")

    def threads(self) -> Iterator[Thread]:
        self.begin()
        reply = self._ask(self.uri)
        self.crawl(self._take(self.uri, reply), self._ask, self._take)
        top = bluesky.post_id(reply["thread"]["post"]["uri"])
        yield self.finish(top, f"{bluesky.PREFIX}-{top}")

    def _ask(self, uri: str) -> Any:
        try:
            params = {"uri": uri, "depth": 100, "parentHeight": 0}
            reply = self.client.get(f"{self.api}/xrpc/app.bsky.feed.getPostThread", params)
        except Refused as error:
            if error.status != 400:
                raise
            reply = {"thread": {}}
        if "post" not in reply["thread"]:
            raise FetchError("Bluesky has no such post, or it is blocked; check the link")
        return reply

    def _take(self, uri: str, reply: Any) -> list[str]:
        # A cut node has no list of replies, while a leaf has an empty one.
        cut = [
            node["post"]["uri"]
            for node, parent in bluesky.nodes(reply["thread"])
            if parent and "post" in node and "replies" not in node and node["post"].get("replyCount")
        ]
        fresh = [uri for uri in cut if bluesky.post_id(uri) not in self.held]
        self.hold(bluesky.parse({"thread": reply["thread"] | {"parent": None}}))
        return fresh
