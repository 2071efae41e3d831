"""Counting tokens, and the cap on them."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass
class Usage:
    """What an LLM has been asked so far. In a dry run, requests and tokens are estimates.

    Attributes:
        asked: Replies put to the LLM, including those answered from the cache.
        unanswered: Those of them that got no usable answer (N/A).
        capped: Those of the unanswered that the token cap kept from being sent.
        cached: Answers taken from the cache.
        cached_tokens: What those answers cost when they were new.
        threads: Threads put to it whole.
        threads_capped: Those of them that the token cap left unfinished.
    """

    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    asked: int = 0
    unanswered: int = 0
    capped: int = 0
    cached: int = 0
    cached_tokens: int = 0
    threads: int = 0
    threads_capped: int = 0

    @property
    def tokens(self) -> int:
        """The tokens paid for, in and out."""
        return self.input_tokens + self.output_tokens


class CapReached(Exception):
    """The next request could take the total past the cap."""


class Ledger:
    """Keeps the usage of requests that run side by side."""

    def __init__(self, cap: int | None) -> None:
        self.usage = Usage()
        self.cap = cap
        self._reserved = 0
        self._stopped = False
        self._changed = threading.Condition()

    def add(self, **counts: int) -> None:
        with self._changed:
            for name, count in counts.items():
                setattr(self.usage, name, getattr(self.usage, name) + count)

    @contextmanager
    def reserving(self, tokens: int) -> Iterator[None]:
        """Set aside the most that a request can cost, while it runs and until its real cost is added."""

        def fits() -> bool:
            return self.cap is None or self.usage.tokens + self._reserved + tokens <= self.cap

        with self._changed:
            # Running requests mostly cost less than they set aside, so the cap is only reached once they are done.
            self._changed.wait_for(lambda: fits() or not self._reserved)
            self._stopped = self._stopped or not fits()
            if self._stopped:
                raise CapReached
            self._reserved += tokens
        try:
            yield
        finally:
            with self._changed:
                self._reserved -= tokens
                self._changed.notify_all()
