"""Adding threads to the library, following them, and deleting them."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from rejoinder.demo import demo_thread
from rejoinder.errors import InputError
from rejoinder.server.web.api.common import TheItem, TheLibrary, ThreadId, problems, wait_until
from rejoinder.server.web.editing import Body
from rejoinder.server.web.listing import Listing

router = APIRouter(tags=["Library"])

LONGEST_LINK = 2000


class NewLink(Body):
    url: str = Field(description="A link to one thread on a platform that Rejoinder reads.")
    follow: bool = False


class Follow(Body):
    following: bool


class Listings(BaseModel):
    threads: list[Listing]
    total: int = Field(description="How many threads match.")
    corrected: int = Field(description="How many threads of the library have corrections.")


@router.get("/threads")
async def list_threads(
    library: TheLibrary,
    search: Annotated[str, Query(max_length=200, description="Words of the title.")] = "",
    limit: Annotated[int, Query(ge=1, le=10_000)] = 50,
    offset: Annotated[int, Query(ge=0)] = 0,
) -> Listings:
    """The library, newest first."""
    listings, words = library.listings(), search.casefold().split()
    found = [listing for listing in listings if all(word in listing.title.casefold() for word in words)]
    corrected = sum(listing.corrections > 0 for listing in listings)
    return Listings(threads=found[offset : offset + limit], total=len(found), corrected=corrected)


@router.post("/threads", status_code=202, responses=problems(400, 429))
def add_link(link: NewLink, library: TheLibrary) -> Listing:
    """Fetch and mine a link. One that the library has keeps its corrections, and is fetched again if that is free."""
    if len(link.url) > LONGEST_LINK or len(link.url.split()) > 1:
        raise InputError("this is text, not a link; paste the link alone, or save the text as a file and drop that")
    return library.add_link(link.url, link.follow)


@router.post("/demo", status_code=202, responses=problems(429))
def add_demo(library: TheLibrary) -> Listing:
    """Add the made-up thread of `rejoinder demo`."""
    with library.jobs.admitting() as place:
        return library.add_threads([demo_thread()], place)[0]


@router.get("/threads/{id}", responses=problems(404))
async def get_thread(
    item: TheItem,
    wait: Annotated[float, Query(ge=0, le=300, description="Seconds to wait for it to be ready or to fail.")] = 0,
) -> Listing:
    """A thread's listing. Its content is in its export."""
    await wait_until(item, lambda: not item.listing.is_busy, wait)
    return item.listing


@router.patch("/threads/{id}", responses=problems(400, 404, 409, 429))
def follow_thread(id: ThreadId, change: Follow, library: TheLibrary) -> Listing:
    """Start or stop following a thread that came from a link."""
    return library.follow(id, change.following)


@router.post("/threads/{id}/refresh", status_code=202, responses=problems(400, 404, 429))
def refresh_thread(id: ThreadId, library: TheLibrary) -> Listing:
    """Fetch the thread again, and mine again what has changed, has failed or was mined by another model."""
    return library.refresh(id)


@router.delete("/threads/{id}", status_code=204, responses=problems(404))
def delete_thread(id: ThreadId, library: TheLibrary) -> None:
    """Erase a thread and its corrections, and stop any work on it."""
    library.delete(id)
