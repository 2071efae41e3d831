"""GitHub's REST API, which lists a thread's comments, reviews and comments on code apart."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import SplitResult

from rejoinder.errors import FetchError, InputError
from rejoinder.sources.fetch.client import Client, Refused
from rejoinder.sources.fetch.fetcher import WITHHELD, Fetcher, api
from rejoinder.sources.formats import github
from rejoinder.thread import Gap, Thread

_PATH = re.compile(r"/(\w[\w-]*)/(?!\.\.?/)([\w.-]+)/(issues|pulls?|discussions)/(\d+)(?:/|$)")
_PAGE = 100

# A list's path, and the page of it.
_Task = tuple[str, int]


class GitHub(Fetcher):
    PLATFORM = github.PLATFORM
    # Without a token there are 60 requests an hour, and a pull request takes four or more.
    INTERVAL = 300

    def __init__(self, client: Client, link: SplitResult) -> None:
        super().__init__(client, link)
        if not (found := _PATH.match(link.path)):
            raise self.unknown_link("https://github.com/OWNER/REPO/pull/NUMBER, /issues/NUMBER or /discussions/NUMBER")
        owner, repository, kind, self.number = found.groups()
        if owner == "orgs":
            example = f"https://github.com/{repository}/REPO/discussions/{self.number}"
            raise InputError(f"an organisation's discussions are kept in one of its repositories; give {example}")
        self.kind = kind if kind == "discussions" else "issues"
        # With --from, this is an Enterprise server, which the token is not for.
        is_public = self.claims(link)
        site = f"{link.scheme}://{link.netloc}/api/v3"
        site = api("REJOINDER_GITHUB_API", "https://api.github.com") if is_public else site
        self.api = f"{site}/repos/{owner}/{repository}"
        self.name = f"{self.api} {self.number}".lower()
        token = self.key("GITHUB_TOKEN") if is_public else None
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    @staticmethod
    def claims(link: SplitResult) -> bool:
        return link.hostname in ("github.com", "www.github.com")

    def threads(self) -> Iterator[Thread]:
        self.begin()
        opening = self._get(f"{self.kind}/{self.number}")
        self.comments: list[Any] = []
        lists = [f"{self.kind}/{self.number}/comments"]
        lists += [f"pulls/{self.number}/{name}" for name in ("comments", "reviews") if opening.get("pull_request")]
        self.crawl([(path, 1) for path in lists], self._ask, self._take)
        self.hold(github.parse(opening | {"title": opening["title"], "events": self.comments}, self.number))
        thread = self.finish()
        # An issue does not count its reviews or its comments on code.
        if self.why != WITHHELD and not thread.gaps:
            thread.gaps.append(Gap(reason=self.why))
        yield thread

    def has_room(self, task: Any, pending: int) -> bool:
        return len(self.comments) + 1 < self.limit

    def _ask(self, task: _Task) -> Any:
        return self._get(task[0], {"per_page": _PAGE, "page": task[1]})

    def _take(self, task: _Task, page: list[Any]) -> list[_Task]:
        self.comments += map(dict, page)
        return [(task[0], task[1] + 1)] if len(page) >= _PAGE else []

    def _get(self, path: str, params: Any = None) -> Any:
        try:
            return self.client.get(f"{self.api}/{path}", params, self.headers)
        except Refused as error:
            if error.status == 401:
                raise FetchError("GitHub rejects GITHUB_TOKEN; correct or unset it") from None
            if error.status == 403:
                advice = "try again later, or check the token's rights" if self.headers else "set GITHUB_TOKEN"
                raise FetchError(f"GitHub refuses, most likely as its rate limit is used up; {advice}") from None
            if error.status in (404, 410) and not self.headers:
                raise FetchError("it is private or not there; check the link, or set GITHUB_TOKEN") from None
            raise
