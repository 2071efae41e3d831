"""What the routes share."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any

from fastapi import Depends, Path, Request
from pydantic import BaseModel

from rejoinder.server.web.item import Item
from rejoinder.server.web.library import Library

_MEANINGS = {
    400: "The link, file or correction is wrong.",
    401: "The token is missing or wrong.",
    403: "The Host or Origin is not this server's.",
    404: "There is no such thread or correction.",
    409: "The thread is not ready for this.",
    413: "The body is past a limit.",
    422: "A parameter or field is wrong.",
    429: "The queue is full. See Retry-After.",
    503: "The LLM cannot be used.",
    507: "The library cannot be written.",
}


class Problem(BaseModel):
    """One line with the cause and the next step."""

    detail: str


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    # Spelled out, since FastAPI would give a model the media type of the route's success.
    content = {"application/json": {"schema": Problem.model_json_schema()}}
    return {status: {"description": _MEANINGS[status], "content": content} for status in statuses}


async def _library(request: Request) -> Library:
    library: Library = request.app.state.library
    return library


TheLibrary = Annotated[Library, Depends(_library)]
ThreadId = Annotated[str, Path(description="The `id` of the thread's listing.")]


def _item(id: ThreadId, library: TheLibrary) -> Item:
    return library.item(id)


TheItem = Annotated[Item, Depends(_item)]


async def wait_until(item: Item, is_done: Callable[[], bool], seconds: float) -> None:
    with item.feed.listening() as changed, suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while not (is_done() or item.closed.is_set()):
                await changed.wait()
                changed.clear()


async def caught_up(item: Item, seconds: float) -> bool:
    """Wait for a result that holds every change so far, and say whether it came."""
    listing, revision = item.listing, max(item.listing.revision, 1)
    await wait_until(item, lambda: listing.mined_revision >= revision or listing.state == "failed", seconds)
    return listing.mined_revision >= revision
