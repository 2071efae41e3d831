"""Running work on several cores while keeping its order."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def cores() -> int:
    """The number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(pool: Executor, work: Callable[[Item], Result], items: Iterable[Item], ahead: int) -> Generator[Result]:
    """Like `pool.map`, but at most `ahead` items are queued, so memory is bounded and callers take turns."""
    queued: deque[Future[Result]] = deque()
    try:
        for item in items:
            queued.append(pool.submit(work, item))
            if len(queued) >= ahead:
                yield queued.popleft().result()
        while queued:
            yield queued.popleft().result()
    finally:
        for future in queued:
            future.cancel()
