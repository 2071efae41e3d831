"""Running work on several cores while keeping its order."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from threading import Event
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_abandoned: ContextVar[tuple[Event, ...]] = ContextVar("abandoned", default=())


def cores() -> int:
    """The number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def stop_if_abandoned() -> None:
    """Long work calls this now and then, so that it ends soon after its `ordered_map` does, as on Ctrl-C."""
    if any(event.is_set() for event in _abandoned.get()):
        raise CancelledError


def ordered_map(pool: Executor, work: Callable[[Item], Result], items: Iterable[Item], ahead: int) -> Generator[Result]:
    """Like `pool.map`, but at most `ahead` items are queued, so memory is bounded and callers take turns."""
    queued: deque[Future[Result]] = deque()
    ended, context = Event(), copy_context()
    context.run(_abandoned.set, (*_abandoned.get(), ended))

    def in_context(item: Item) -> Result:
        return context.copy().run(work, item)

    try:
        for item in items:
            stop_if_abandoned()
            queued.append(pool.submit(in_context if isinstance(pool, ThreadPoolExecutor) else work, item))
            if len(queued) >= ahead:
                yield queued.popleft().result()
        while queued:
            yield queued.popleft().result()
    finally:
        ended.set()
        for future in queued:
            future.cancel()
