"""Lobsters, which gives a whole story in one reply."""

import re
from collections.abc import Iterator
from urllib.parse import SplitResult

from rejoinder.sources.fetch.fetcher import Fetcher, api, is_on
from rejoinder.sources.formats import lobsters
from rejoinder.thread import Thread

_PATH = re.compile(r"/s/(\w+)")


class Lobsters(Fetcher):
    PLATFORM = lobsters.PLATFORM

    @staticmethod
    def claims(link: SplitResult) -> bool:
        return is_on(link, "lobste.rs")

    def threads(self) -> Iterator[Thread]:
        if not (found := _PATH.match(self.link.path)):
            raise self.unknown_link("https://lobste.rs/s/ID")
        # With --from, this is another site that runs the same software.
        site = f"{self.link.scheme}://{self.link.netloc}"
        site = api("REJOINDER_LOBSTERS_API", "https://lobste.rs") if self.claims(self.link) else site
        self.begin()
        self.hold(lobsters.parse(self.client.get(f"{site}/s/{found[1]}.json")))
        yield self.finish()
