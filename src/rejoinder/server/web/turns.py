"""Which job may use the cores. The smallest goes first, and a larger one pauses for it between two posts."""

import threading
import time
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

TIERS = (10, 200)
"""Jobs of up to the first size never wait. A job gives way entirely to those of a lower tier."""
AT_ONCE = 2
"""Of the middle tier, where a second job fills the gaps of the first. Of the largest, only one runs: each has a few
posts lined up for the cores, which a small job must wait out."""
LONGEST_PAUSE = 0.25
"""The oldest job waits no longer than this for each post, so none starves."""
TINY_SECONDS = 2


@dataclass(eq=False)
class Turn:
    posts: int
    began: float = field(default_factory=time.monotonic)

    @property
    def size(self) -> int:
        # One correction can make a whole thread be read again, which shows only once it is under way.
        is_underrated = self.posts <= TIERS[0] and time.monotonic() - self.began > TINY_SECONDS
        return TIERS[-1] + 1 if is_underrated else self.posts

    @property
    def tier(self) -> int:
        return bisect_left(TIERS, self.size)


class Turns:
    def __init__(self) -> None:
        self._turns: list[Turn] = []
        self._changed = threading.Condition()

    @contextmanager
    def taking(self, posts: int) -> Iterator[Turn]:
        turn = Turn(posts)
        with self._changed:
            self._turns.append(turn)
        try:
            yield turn
        finally:
            self.end(turn)

    def wait(self, turn: Turn) -> bool:
        """Wait a moment at most, and say whether the job may do its next post."""
        with self._changed:
            return self._changed.wait_for(lambda: self._is_next(turn), LONGEST_PAUSE) or turn is self._turns[0]

    def end(self, turn: Turn) -> None:
        with self._changed:
            if turn in self._turns:
                self._turns.remove(turn)
                self._changed.notify_all()

    def _is_next(self, turn: Turn) -> bool:
        if turn.tier == 0:
            return True
        first = sorted(self._turns, key=lambda other: other.size)[: 1 if turn.tier == len(TIERS) else AT_ONCE]
        return turn in first and first[0].tier == turn.tier
