"""A thread's changes, as server-sent events."""

import asyncio
from collections.abc import AsyncIterator

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from pydantic_core import to_json
from starlette.concurrency import run_in_threadpool

from rejoinder.export.report import viewer_changes
from rejoinder.export.report.data import Data
from rejoinder.server.web.api.common import TheItem, problems
from rejoinder.server.web.item import Item

router = APIRouter(tags=["Library"])

_HEARTBEAT_SECONDS = 15
# A browser takes longer over each change the larger the thread is, so there they come in fewer, larger parts.
_PAUSE_SECONDS = 0.05
_LONGEST_PAUSE = 2.5
_PAUSE_PER_POST = 1 / 20_000
# During the first mining there is always news, and drawing it would take a core from the model.
_PAUSE_PER_POST_WHILE_MINING = 1 / 2_500


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


@router.get("/threads/{id}/events", response_class=EventStream, responses=problems(404))
def thread_events(item: TheItem) -> EventStream:
    """Follow a thread. Each event's data is JSON.

    `thread` is the viewer's whole data, sent once on each connection. `changes` holds the `posts` that are new or
    differ, the ids `removed`, and any other field that differs. `listing` is the thread's listing. The stream ends
    when the thread is deleted or the server stops.
    """
    if item.listing.state != "failed":
        item.settle_soon()
    return EventStream(_events(item), headers={"X-Accel-Buffering": "no"})


async def _events(item: Item) -> AsyncIterator[bytes]:
    sent: Data | None = None
    told = None
    yield b"retry: 1000\n\n"
    with item.feed.listening() as changed:
        while not item.closed.is_set():
            changed.clear()
            # Taken first and sent last, so that it never says "ready" ahead of the result.
            listing = item.listing.model_dump()
            sent, news = await run_in_threadpool(_news, item, sent)
            if news:
                yield news
            if listing != told:
                yield _event("listing", told := listing)
            if news and sent:
                per_post = _PAUSE_PER_POST_WHILE_MINING if listing["state"] == "mining" else _PAUSE_PER_POST
                await asyncio.sleep(min(_PAUSE_SECONDS + per_post * len(sent["posts"]), _LONGEST_PAUSE))
            try:
                await asyncio.wait_for(changed.wait(), _HEARTBEAT_SECONDS)
            except TimeoutError:
                yield b":\n\n"


def _news(item: Item, sent: Data | None) -> tuple[Data | None, bytes | None]:
    view = item.feed.view()
    if view is None or view is sent:
        return sent, None
    if sent is None:
        return view, _event("thread", view)
    changes = viewer_changes(sent, view)
    return view, None if changes == {"posts": [], "removed": []} else _event("changes", changes)


def _event(name: str, data: Data) -> bytes:
    return b"event: %b\ndata: %b\n\n" % (name.encode(), to_json(data))
