"""Reddit, through its OAuth API with the user's own keys."""

import re
import time
from base64 import b64encode
from collections.abc import Iterator
from typing import Any
from urllib.parse import SplitResult

from rejoinder.errors import FetchError
from rejoinder.sources.assembly import Entry, Stub
from rejoinder.sources.fetch.client import VERSION, Client, Refused
from rejoinder.sources.fetch.fetcher import Fetcher, api, is_on
from rejoinder.sources.formats import reddit
from rejoinder.thread import Thread

_PATH = re.compile(r"/(?:comments|gallery)/([a-z0-9]+)(?:/[^/]*/([a-z0-9]+))?", re.IGNORECASE)
_SHORT_PATH = re.compile(r"/([a-z0-9]+)()/?$", re.IGNORECASE)
_MAX_IDS = 100

# The ids to expand, or the comment to continue from.
_Task = tuple[str, ...] | str


class Reddit(Fetcher):
    PLATFORM = reddit.PLATFORM

    def __init__(self, client: Client, link: SplitResult) -> None:
        super().__init__(client, link)
        found = _SHORT_PATH.match(link.path) if link.hostname == "redd.it" else _PATH.search(link.path)
        if not found:
            raise self.unknown_link("https://www.reddit.com/r/NAME/comments/ID/, which opening a share link shows")
        self.submission, self.comment = found[1].lower(), (found[2] or "").lower()
        self.name = f"{self.submission} {self.comment}"
        self.api = api("REJOINDER_REDDIT_API", "https://oauth.reddit.com")
        owner = self.key("REDDIT_USERNAME")
        self.agent = {"User-Agent": f"python:rejoinder:{VERSION}" + (f" (by /u/{owner})" if owner else "")}
        self.token = ""
        self.token_expires = 0.0

    @staticmethod
    def claims(link: SplitResult) -> bool:
        return is_on(link, "reddit.com", "redd.it")

    def threads(self) -> Iterator[Thread]:
        self.begin()
        self.continued: set[str] = set()
        self.crawl(self._take(self.comment, self._ask(self.comment)), self._ask, self._take)
        if not self.comment:
            yield self.finish()
            return
        self.pieces = [piece for piece in self.pieces if isinstance(piece, Stub) or piece.post.parent]
        yield self.finish(f"t1_{self.comment}", f"{reddit.PREFIX}-{self.submission}-{self.comment}")

    def _ask(self, task: _Task) -> list[Any]:
        common = {"raw_json": "1", "sort": "confidence"}
        if isinstance(task, str):
            url = f"{self.api}/comments/{self.submission}" + (f"/_/{task}" if task else "")
            return list(self.client.get(url, common | {"limit": "2048"}, self._headers()))
        form = common | {"api_type": "json", "link_id": f"t3_{self.submission}", "children": ",".join(task)}
        reply = self.client.post(f"{self.api}/api/morechildren?raw_json=1", form, self._headers())
        if errors := reply["json"].get("errors"):
            raise FetchError(f"Reddit did not expand some comments ({str(errors)[:200]}); try again later")
        return [reply]

    def _take(self, task: _Task, reply: list[Any]) -> list[_Task]:
        pieces = [piece for record in reply for piece in reddit.parse(record)]
        comments = [piece.post.id for piece in pieces if isinstance(piece, Entry) and piece.post.parent]
        if task and isinstance(task, str) and comments[:1] != [f"t1_{task}"]:
            # Reddit answers an unknown comment with the whole thread.
            raise FetchError(f"Reddit has no comment {task} in this thread; check the link")
        before = len(self.held)
        self.hold(pieces)
        stubs = [piece for piece in pieces if isinstance(piece, Stub)]
        ids = list({post[3:]: None for stub in stubs for post in stub.ids if post not in self.held})
        # Removed comments use up their ids and give nothing. Only a stub that does not shrink would come for ever.
        if len(self.held) == before and (isinstance(task, str) or len(ids) >= len(task)):
            return []
        deeper = [stub.parent[3:] for stub in stubs if not stub.ids and stub.parent not in self.continued]
        self.continued.update(stub.parent for stub in stubs if not stub.ids)
        return [*(tuple(ids[start : start + _MAX_IDS]) for start in range(0, len(ids), _MAX_IDS)), *deeper]

    def _headers(self) -> dict[str, str]:
        if time.monotonic() >= self.token_expires:
            self._sign_in()
        return self.agent | {"Authorization": f"Bearer {self.token}"}

    def _sign_in(self) -> None:
        by_hand = (
            f"open https://www.reddit.com/comments/{self.submission}.json?raw_json=1&limit=500 in a browser where "
            "you are logged in, save the page as thread.json, and give that file"
        )
        name, secret = self.key("REDDIT_CLIENT_ID"), self.key("REDDIT_CLIENT_SECRET")
        if not name or not secret:
            raise FetchError(f"Reddit answers only apps with keys (REDDIT_CLIENT_ID, REDDIT_CLIENT_SECRET); {by_hand}")
        url = api("REJOINDER_REDDIT_LOGIN", "https://www.reddit.com") + "/api/v1/access_token"
        basic = {"Authorization": "Basic " + b64encode(f"{name}:{secret}".encode()).decode()}
        try:
            reply = self.client.post(url, {"grant_type": "client_credentials"}, self.agent | basic)
        except Refused:
            reply = {}
        if "access_token" not in reply:
            raise FetchError(f"Reddit rejects REDDIT_CLIENT_ID and REDDIT_CLIENT_SECRET; correct them, or {by_hand}")
        self.token = reply["access_token"]
        self.token_expires = time.monotonic() + 0.9 * reply["expires_in"]
