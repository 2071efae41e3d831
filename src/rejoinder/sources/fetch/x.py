"""X, through API v2 with the user's own token. Every post that it returns costs money."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple
from urllib.parse import SplitResult, parse_qs

from rejoinder.errors import FetchError, InputError
from rejoinder.sources.fetch.client import Client, Refused
from rejoinder.sources.fetch.fetcher import WITHHELD, Cost, Fetcher, api, is_on
from rejoinder.sources.formats import x
from rejoinder.sources.times import iso_time, moment
from rejoinder.thread import Gap, Thread

DOLLARS_PER_POST = 0.005

_STATUS = re.compile(r"/status(?:es)?/(\d+)")
_FIELDS = "conversation_id,created_at,entities,public_metrics,lang"
_POSTS_PER_USER = 2
_RECENT = timedelta(days=6, hours=23)
_SMALLEST_PAGE = 10
_SHARE_FOR_MATCHES = 5


class _Dialect(NamedTuple):
    params: dict[str, str]
    price: int
    """What one result can cost, in posts."""


# The guides and the OpenAPI file disagree. In the second, a post's parent and author come only as paid expansions.
_DIALECTS = (
    _Dialect({"tweet.fields": f"{_FIELDS},author_id,referenced_tweets,note_tweet"}, 1),
    _Dialect({"post.fields": f"{_FIELDS},note_post", "expansions": "author_id,referenced_posts"}, 2 + _POSTS_PER_USER),
)


class X(Fetcher):
    """The limit counts everything paid for, over all polls. A poll asks only for posts newer than those held."""

    PLATFORM = x.PLATFORM
    LIMIT = 500

    def __init__(self, client: Client, link: SplitResult) -> None:
        super().__init__(client, link)
        status = _STATUS.search(link.path)
        self.status = status[1] if status else ""
        self.query = parse_qs(link.query).get("q", [""])[0] if link.path.strip("/") == "search" else ""
        if not self.status and not self.query:
            raise self.unknown_link("https://x.com/NAME/status/ID or https://x.com/search?q=WORDS")
        self.is_one_thread = bool(self.status)
        self.api = api("REJOINDER_X_API", "https://api.x.com")
        self.dialect = _DIALECTS[0]
        self.name = self.status or self.query
        self.paid = 0
        self.matches: list[str] = []
        """The conversation of each post that the query found."""
        self.names: dict[str, str] = {}
        self.posts: dict[str, dict[str, Any]] = {}
        # By conversation: the newest reply that a search gave, and why some are lacking.
        self.newest: dict[str, str] = {}
        self.lacking: dict[str, str] = {}

    @staticmethod
    def claims(link: SplitResult) -> bool:
        return is_on(link, "x.com", "twitter.com")

    @property
    def cost(self) -> Cost:
        return Cost(self.paid * DOLLARS_PER_POST, self.limit * DOLLARS_PER_POST, DOLLARS_PER_POST)

    def threads(self) -> Iterator[Thread]:
        if not self.key("X_BEARER_TOKEN"):
            raise FetchError("X answers only with a paid token; set X_BEARER_TOKEN, or give a file saved by twarc")
        if not (before := self.paid):
            most = f"{self.limit:,} posts, about ${self.cost.most:,.2f}"
            self.options.on_note(f"X charges for each post. Reading at most {most}; --fetch-limit changes that.")
        self.begin()
        try:
            roots = [self._post(self.status)["conversation_id"]] if self.status else self._matches()
            for root in roots:
                self._conversation(root)
        finally:
            if self.paid > before:
                self.options.on_note(f"Read {len(self.posts):,} posts from X, about ${self.cost.spent:,.2f}.")
        yield from self._assembled(roots)

    def _matches(self) -> list[str]:
        """The conversations of the newest posts that match. Most of the limit is left for their other posts."""
        since, until = _date(self.options.since, "--since"), _date(self.options.until, "--until")
        if since and until and since >= until:
            raise InputError("--since is not before --until; swap them")
        if self.limit < _SMALLEST_PAGE:
            raise InputError(f"X gives at least {_SMALLEST_PAGE} posts for a search; raise --fetch-limit")
        start = since or (until - _RECENT if until and _is_old(until) else None)
        params = {"query": self.query, "start_time": iso_time(start.timestamp()) if start else None}
        params["end_time"] = iso_time(until.timestamp()) if until and until < datetime.now(UTC) else None
        try:
            try:
                complete = self._search(params, _is_old(start))
            except Refused as error:
                if error.status != 403 or not _is_old(start):
                    raise
                if _is_old(until):
                    raise FetchError("this X token can search only the last seven days; give a later --until") from None
                self.options.on_note("This X token can search only the last seven days, so older matches are missing.")
                complete = self._search(params | {"start_time": None}, False)
        except FetchError as error:
            if not self.posts:
                raise
            self.fail(error)
        else:
            if not complete and not self.paid:
                raise InputError(f"{self.limit:,} posts do not pay for a page of this search; raise --fetch-limit")
            if not complete:
                self.options.on_note(f"More posts match than the newest {len(self.matches):,}; raise --fetch-limit.")
        return list(dict.fromkeys(self.matches))

    def _conversation(self, root: str) -> None:
        try:
            opening = self.posts.get(root) or (self._post(root) if self._room(self.dialect) else {})
        except FetchError:
            # The replies to a deleted post are still there.
            opening = {}
        if not self.status and opening.get("public_metrics", {}).get("reply_count") == 0:
            return
        # An id begins with its post's time, which is known that way even if the post is gone.
        start = moment(opening.get("created_at") or (int(root) >> 22) + 1288834974657)
        params = {"query": f"conversation_id:{root}", "since_id": self.newest.get(root)}
        if _is_old(start) and start and root not in self.newest:
            params["start_time"] = iso_time(start.timestamp())
        try:
            try:
                complete = self._search(params, _is_old(start), root)
            except Refused as error:
                if error.status != 403 or not _is_old(start):
                    raise
                self.lacking[root] = "older than the seven days that this X token can search"
                complete = self._search(params | {"start_time": None}, False, root)
            if not complete:
                self.lacking[root] = f"past the limit of {self.limit:,} posts (--fetch-limit)"
        except FetchError as error:
            # What has been paid for is kept.
            self.fail(error)
            self.lacking[root] = self.why

    def _room(self, dialect: _Dialect, *, for_matches: bool = False) -> int:
        """How many more results can be paid for."""
        share = max(self.limit // _SHARE_FOR_MATCHES, _SMALLEST_PAGE * dialect.price) if for_matches else self.limit
        return max(min(share, self.limit) - self.paid, 0) // dialect.price

    def _search(self, params: dict[str, str | None], archive: bool, root: str = "") -> bool:
        """Page through a search, for a conversation or else for the query. Says whether the limit let it end."""

        def sized(dialect: _Dialect) -> dict[str, str | None] | None:
            size = min(self._room(dialect, for_matches=not root), 500 if archive else 100)
            return params | {"max_results": str(size)} if size >= _SMALLEST_PAGE else None

        while (page := self._get("search/all" if archive else "search/recent", sized)) is not None:
            if archive:
                self.client.pause(1)
            found = page.get("data") or []
            self.matches += [] if root else [post["conversation_id"] for post in found if not x.reposted_id(post)]
            if root and found:
                self.newest[root] = max([self.newest.get(root, "0"), *(post["id"] for post in found)], key=int)
            token = page.get("meta", {}).get("next_token")
            if not token or token == params.get("next_token"):
                return True
            params = params | {"next_token": token}
        return False

    def _post(self, post: str) -> dict[str, Any]:
        if post not in self.posts and "data" not in (self._get(post, lambda _: {}) or {}):
            raise FetchError(f"X has no post {post}, or it is protected; check the link")
        return self.posts[post]

    def _get(self, path: str, params: Callable[[_Dialect], dict[str, str | None] | None]) -> dict[str, Any] | None:
        """The reply, whose posts are kept. None if `params` has none for the dialect, as the limit is reached."""
        headers = {"Authorization": f"Bearer {self.key('X_BEARER_TOKEN')}"}
        for dialect in (self.dialect, *(other for other in _DIALECTS if other is not self.dialect)):
            if (given := params(dialect)) is None:
                return None
            sent = {name: value for name, value in given.items() if value} | dialect.params
            try:
                reply: dict[str, Any] = self.client.get(f"{self.api}/2/tweets/{path}", sent, headers)
            except Refused as error:
                if error.status == 400:
                    continue
                if error.status in (401, 403):
                    raise Refused(
                        f"X refuses this with HTTP {error.status}; check X_BEARER_TOKEN", error.status
                    ) from None
                raise
            self.dialect = dialect
            data, included = reply.get("data", []), reply.get("includes", {})
            posts = [*included.get("posts", ()), *included.get("tweets", ())]
            posts += data if isinstance(data, list) else [data]
            users = included.get("users", ())
            self.paid += len(posts) + _POSTS_PER_USER * len(users)
            self.names |= {user["id"]: user["username"] for user in users}
            # An expanded parent may come without the fields that say where it belongs.
            self.posts |= {post["id"]: post for post in posts if "conversation_id" in post}
            return reply
        raise Refused("X rejects the request with HTTP 400; check the query and its dates", 400)

    def _assembled(self, roots: list[str]) -> Iterator[Thread]:
        # Replies name those whom they answer, which gives most usernames for nothing.
        mentions = (user for post in self.posts.values() for user in post.get("entities", {}).get("mentions", ()))
        names = {user["id"]: user["username"] for user in mentions if "id" in user} | self.names
        conversations: dict[str, list[dict[str, Any]]] = {root: [] for root in roots}
        for post in self.posts.values():
            conversations.get(post["conversation_id"], []).append(post)
        for root, posts in conversations.items():
            self.begin()
            self.why = self.lacking.get(root, WITHHELD)
            self.hold(x.entry(post, names) for post in posts)
            thread = self.finish()
            if root in self.lacking and all(gap.reason != self.why for gap in thread.gaps):
                thread.gaps.append(Gap(reason=self.why))
            yield thread


def _date(given: str | None, flag: str) -> datetime | None:
    if given and not moment(given):
        raise InputError(f"{flag} {given} is not a date; write it as 2025-03-01 or 2025-03-01T13:30Z")
    return moment(given)


def _is_old(start: datetime | None) -> bool:
    return start is not None and datetime.now(UTC) - start > _RECENT
