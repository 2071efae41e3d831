"""What the fetchers of all platforms share."""

import os
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, ClassVar, NamedTuple, TypeVar
from urllib.parse import SplitResult

from rejoinder.errors import InputError, RejoinderError
from rejoinder.sources.assembly import ABSENT, Entry, Piece, assemble
from rejoinder.sources.fetch.client import Client
from rejoinder.sources.plumbing.inputs import expecting_shape
from rejoinder.thread import Thread

Task = TypeVar("Task")

MAX_FAILURES = 20
WITHHELD = "counted by the platform, but not given"


class Cost(NamedTuple):
    """In dollars: what has been paid so far, the most that will be, and the price of a post."""

    spent: float
    most: float
    per_post: float


class Fetcher(ABC):
    """Fetches what one link names. `threads` can be called again for a later state."""

    PLATFORM: ClassVar[str]
    LIMIT: ClassVar[int] = 50_000
    INTERVAL: ClassVar[float] = 60
    """The seconds between polls that the platform bears well."""
    WORKERS: ClassVar[int] = 1
    name: str
    """What the link names, the same however the link is spelled."""

    def __init__(self, client: Client, link: SplitResult) -> None:
        self.client = client
        self.link = link
        self.options = client.options
        self.limit = self.options.fetch_limit or self.LIMIT
        self.is_one_thread = True
        self.shortfall: str | None = None
        self.begin()

    @staticmethod
    @abstractmethod
    def claims(link: SplitResult) -> bool:
        """Whether the link is to this platform."""

    @abstractmethod
    def threads(self) -> Iterator[Thread]: ...

    @property
    def cost(self) -> Cost | None:
        return None

    def begin(self) -> None:
        """Start on a thread."""
        self.pieces: list[Piece] = []
        self.held: set[str] = set()
        self.why = WITHHELD
        self.failures = 0

    def hold(self, pieces: Iterable[Piece]) -> None:
        for piece in list(pieces):
            self.pieces.append(piece)
            if isinstance(piece, Entry) and piece.post.missing != ABSENT:
                self.held.add(piece.post.id)

    def crawl(
        self, tasks: Iterable[Task], ask: Callable[[Task], Any], take: Callable[[Task, Any], Iterable[Task]]
    ) -> None:
        """Run `ask` for each task, `WORKERS` at a time, and pass each reply to `take`, which gives further tasks.

        Replies are taken in the order of asking, so a limit always cuts the same posts. A failed task leaves a gap.
        """
        waiting = deque(tasks)
        asked: deque[tuple[Task, Future[Any]]] = deque()
        pool = ThreadPoolExecutor(self.WORKERS, "rejoinder-fetch")
        ahead = 2 * self.WORKERS - 1
        try:
            while self.failures < MAX_FAILURES:
                while waiting and len(asked) < ahead and self.has_room(waiting[0], len(asked)):
                    task = waiting.popleft()
                    asked.append((task, pool.submit(ask, task)))
                if not asked:
                    if waiting:
                        self.reach_limit()
                    return
                task, reply = asked.popleft()
                try:
                    with expecting_shape():
                        waiting.extend(take(task, reply.result()))
                except RejoinderError as error:
                    self.fail(error)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def has_room(self, task: Any, pending: int) -> bool:
        return len(self.held) + pending < self.limit

    def reach_limit(self) -> None:
        if not self.failures:
            self.why = f"past the limit of {self.limit:,} posts (--fetch-limit)"

    def fail(self, error: RejoinderError) -> None:
        if not self.failures:
            self.shortfall = f"Part of the thread was not fetched: {error}"
            self.options.on_note(self.shortfall)
        self.failures += 1
        self.why = "not fetched, as a request failed"

    def finish(self, top: str | None = None, name: str | None = None) -> Thread:
        """The thread of the pieces so far; with `top`, the thread called `name` that opens with that post."""
        pieces = self.pieces
        if top:
            placed = {"thread": name, "root": top}
            pieces = [piece.model_copy(update=placed) if isinstance(piece, Entry) else piece for piece in pieces]
        return assemble(pieces, self.PLATFORM, self.why)

    def key(self, variable: str) -> str | None:
        """A credential from the environment."""
        key = os.environ.get(variable, "").strip() if self.options.use_keys else ""
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{variable} holds characters that no key has; copy it again")
        return key or None

    def unknown_link(self, example: str) -> InputError:
        return InputError(f"this link does not name a thread; give one like {example}")


def api(variable: str, default: str) -> str:
    """A platform's address, which a variable can move to a mirror or a test server."""
    return (os.environ.get(variable) or default).rstrip("/")


def is_on(link: SplitResult, *hosts: str) -> bool:
    return any(f".{link.hostname}".endswith(f".{host}") for host in hosts)
