"""Lobsters, which gives a whole story in one reply."""

import re
from collections.abc import Iterator
from urllib.parse import SplitResult

from rejoinder.sources.fetch.client import Client
from rejoinder.sources.fetch.fetcher import Fetcher, api, is_on
from rejoinder.sources.formats import lobsters
from rejoinder.thread import Thread

_PATH = re.compile(r"/s/(\w+)")


class Lobsters(Fetcher):
    PLATFORM = lobsters.PLATFORM

    def __init__(self, client: Client, link: SplitResult) -> None:
        super().__init__(client, link)
        if not (found := _PATH.match(link.path)):
            raise self.unknown_link("https://lobste.rs/s/ID")
        # With --from, this is another site that runs the same software.
        site = f"{link.scheme}://{link.netloc.lower()}"
        site = api("REJOINDER_LOBSTERS_API", "https://lobste.rs") if self.claims(link) else site
        self.name = f"{site}/s/{found[1]}"

    @staticmethod
    def claims(link: SplitResult) -> bool:
        return is_on(link, "lobste.rs")

    def threads(self) -> Iterator[Thread]:
        self.begin()
        self.hold(lobsters.parse(self.client.get(f"{self.name}.json")))
        yield self.finish()
