"""How many requests run at once."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Turns:
    """A limit that only falls, for a server whose slots share one memory."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._running = 0
        self._changed = threading.Condition()

    @contextmanager
    def taken(self) -> Iterator[int]:
        """Wait for a turn, and yield the most requests that can run during it."""
        with self._changed:
            self._changed.wait_for(lambda: self._running < self._limit)
            self._running += 1
            limit = self._limit
        try:
            yield limit
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify_all()

    def lower(self, limit: int) -> None:
        with self._changed:
            self._limit = min(self._limit, limit)
