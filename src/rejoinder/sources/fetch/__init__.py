"""Fetching threads from the platforms that links name."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, Self
from urllib.parse import urlsplit

import httpx

from rejoinder.errors import FetchError, InputError, RejoinderError
from rejoinder.sources.fetch.bluesky import Bluesky
from rejoinder.sources.fetch.client import Client
from rejoinder.sources.fetch.discourse import Discourse
from rejoinder.sources.fetch.fetcher import Cost, Fetcher, is_on
from rejoinder.sources.fetch.github import GitHub
from rejoinder.sources.fetch.hackernews import HackerNews
from rejoinder.sources.fetch.lobsters import Lobsters
from rejoinder.sources.fetch.mastodon import Mastodon
from rejoinder.sources.fetch.reddit import Reddit
from rejoinder.sources.fetch.x import X
from rejoinder.sources.formats import format_name
from rejoinder.sources.links import is_link as is_url
from rejoinder.sources.links import with_scheme
from rejoinder.sources.options import Options
from rejoinder.sources.plumbing.inputs import SHAPE_ERRORS
from rejoinder.thread import Thread

__all__ = ["Cost", "Poller", "fetch", "is_url", "read_url"]

# Those known by their host come before those known by their path.
_FETCHERS: tuple[type[Fetcher], ...] = (HackerNews, Reddit, X, Bluesky, Lobsters, GitHub, Mastodon, Discourse)
_PLATFORMS = "Hacker News, Reddit, X, Bluesky, Mastodon, Discourse, Lobsters or GitHub"


def read_url(url: str, *, transport: httpx.BaseTransport | None = None, **options: Any) -> Iterator[Thread]:
    """Like `read`, for a link alone: it never opens a file. Every request, redirects too, goes through `transport`."""
    return fetch(url, Options(**options), transport)


def fetch(url: str, options: Options, transport: httpx.BaseTransport | None = None) -> Iterator[Thread]:
    """The threads that a link names."""
    try:
        with _naming(url), closing(Client(options, transport)) as client:
            yield from _fetcher(url, client).threads()
    except RejoinderError as error:
        options.report(error)


class Poller:
    """Fetches one thread again and again, asking for as little as the platform allows. Close it when done."""

    def __init__(self, url: str, *, transport: httpx.BaseTransport | None = None, **options: Any) -> None:
        self._url = url
        self._client = Client(Options(**options), transport)
        try:
            with _naming(url):
                self._fetcher = _fetcher(url, self._client)
                if not self._fetcher.is_one_thread:
                    raise InputError("this link names many threads; give the link of one")
        except RejoinderError:
            self.close()
            raise
        self.interval = self._fetcher.INTERVAL
        """The seconds between polls that the platform bears well."""
        self.identity = f"{self._fetcher.PLATFORM} {self._fetcher.name}"
        """The same for every link to this thread."""

    @property
    def cost(self) -> Cost | None:
        """What all polls have cost, failed ones too. None where reading is free."""
        return self._fetcher.cost

    @property
    def shortfall(self) -> str | None:
        """Why the latest poll did not get the whole thread, if a request failed."""
        return self._fetcher.shortfall

    def poll(self) -> Thread:
        """The whole thread as it is now. After a `FetchError` it can be called again."""
        self._fetcher.shortfall = None
        with _naming(self._url):
            [thread] = self._fetcher.threads()
        return thread

    def close(self) -> None:
        self._client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _fetcher(url: str, client: Client) -> Fetcher:
    try:
        link = urlsplit(with_scheme(url))
        usable = link.scheme == "at" or (link.scheme in ("http", "https") and httpx.URL(link.geturl()).host)
    except (ValueError, httpx.InvalidURL):
        usable = False
    if not usable:
        raise InputError(f"this is not a web link; give one to a thread on {_PLATFORMS}")
    if "@" in link.netloc:
        raise InputError("the link holds a user name or a password; remove them")
    named = client.options.format and format_name(client.options.format)
    for fetcher in _FETCHERS:
        if named == fetcher.PLATFORM if named else fetcher.claims(link):
            return fetcher(client, link)
    if is_on(link, "youtube.com", "youtu.be"):
        raise InputError(
            "save the comments with `yt-dlp --write-comments --skip-download LINK`, and give the .info.json"
        )
    if named:
        raise InputError(f"{named} is a format of files; download the file, or leave --from out")
    raise InputError(f"this is not a link to a thread on {_PLATFORMS}; name its platform with --from, or give a file")


@contextmanager
def _naming(url: str) -> Iterator[None]:
    scheme, slashes, rest = url.strip().partition("://")
    host, slash, path = rest.partition("/")
    shown = f"{scheme}{slashes}{host.rpartition('@')[2]}{slash}{path}"[:200]
    try:
        yield
    except RejoinderError as error:
        raise (InputError if isinstance(error, InputError) else FetchError)(f"{shown}: {error}") from None
    except SHAPE_ERRORS:
        raise FetchError(f"{shown}: the server's reply is not what this platform's API gives; check the link") from None
