"""The server's work: a queue with a limit, and one miner that all jobs share."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from rejoinder.errors import RejoinderError
from rejoinder.miner import Miner, OnPost, Statements
from rejoinder.mining.protocols import Verdict
from rejoinder.server.web.problems import Busy, Stopped
from rejoinder.server.web.turns import Turn, Turns
from rejoinder.thread import Post, Thread


class Jobs:
    """In each method, setting `stop` ends the work with `Stopped`."""

    def __init__(self, miner: Miner, limit: int) -> None:
        self.miner = miner
        self.limit = limit
        self.held = 0
        self._lock = threading.Lock()
        self._turns = Turns()

    @contextmanager
    def admitting(self) -> Iterator[ExitStack]:
        """Hold a place in the queue. To hold it past the block, take it over with `pop_all` and close it later."""
        with self._lock:
            if self.held >= self.limit:
                raise Busy(f"the queue is full, with {self.limit:,} jobs; try again in a moment")
            self.held += 1
        with ExitStack() as place:
            place.callback(self._release)
            yield place

    def mine(
        self,
        thread: Thread,
        size: int,
        stop: threading.Event,
        previous: Thread | None = None,
        on_post: OnPost | None = None,
        statements: Statements = (),
    ) -> Thread:
        """Mine a thread in its turn, as part of a job that has about `size` posts to read."""
        with self._turns.taking(size) as turn:
            left = len(thread.posts)

            def pass_on(post: Post) -> None:
                nonlocal left
                if on_post:
                    on_post(post)
                if left := left - 1:
                    self._wait(turn, stop)
                else:
                    self._turns.end(turn)

            self._wait(turn, stop)
            return self.miner.mine(thread, statements=statements, previous=previous, on_post=pass_on)

    def judge(self, pairs: Sequence[tuple[str, str]], stop: threading.Event) -> list[Verdict]:
        with self._turns.taking(len(pairs)) as turn:

            def in_turn() -> Iterator[tuple[str, str]]:
                for pair in pairs:
                    self._wait(turn, stop)
                    yield pair

            return self.miner.judge(in_turn())

    def _wait(self, turn: Turn, stop: threading.Event) -> None:
        while not stop.is_set():
            if self._turns.wait(turn):
                return
        raise Stopped

    def _release(self) -> None:
        with self._lock:
            self.held -= 1


def in_background(work: Callable[[], object]) -> threading.Thread:
    worker = threading.Thread(target=work, name="rejoinder-job", daemon=True)
    worker.start()
    return worker


def explained(error: Exception) -> str:
    """One line about a failure in the background. One that was not foreseen is logged too."""
    if isinstance(error, RejoinderError):
        return str(error)
    logging.getLogger("rejoinder.server").error("A job failed", exc_info=error)
    return "the server met a fault of its own; see its log"
