"""A person's corrections, and the queue of replies to judge."""

from typing import Annotated

from fastapi import APIRouter, Body, Path, Query
from starlette.concurrency import run_in_threadpool

from rejoinder.server.web.api.common import TheItem, caught_up, problems
from rejoinder.server.web.editing import Edit, Shown, correction_for
from rejoinder.server.web.history import Made, history, made
from rejoinder.server.web.review import Order, Queue, Review
from rejoinder.server.web.sampling import Progress, Sample

router = APIRouter(tags=["Corrections"], responses=problems(404))

_UNDO_SECONDS = 10


@router.get("/threads/{id}/corrections")
def list_corrections(
    item: TheItem, undone: Annotated[bool, Query(description="Also list those that were undone.")] = False
) -> list[Made]:
    """Oldest first. A later correction overrules an earlier one."""
    return history(item, undone)


@router.post("/threads/{id}/corrections", status_code=201, responses=problems(400, 409))
def add_correction(item: TheItem, edit: Annotated[Edit, Body()]) -> Made:
    """Store a correction. It is on the disk before the answer, and every later export holds it."""
    id, correction = item.correct(lambda item: correction_for(edit, item))
    return made(id, correction, {post.id: post for post in item.result().posts})


@router.delete("/threads/{id}/corrections/{correction}", status_code=204)
async def undo_correction(item: TheItem, correction: Annotated[int, Path(ge=1)]) -> None:
    """Undo any one correction."""
    await run_in_threadpool(item.set_undone, correction, True)
    # The review queue can offer the reply again only once it has the model's label back.
    await caught_up(item, _UNDO_SECONDS)


@router.post("/threads/{id}/corrections/{correction}/redo", status_code=204)
def redo_correction(item: TheItem, correction: Annotated[int, Path(ge=1)]) -> None:
    """Put an undone correction back, in the place that it had."""
    item.set_undone(correction, False)


@router.get("/threads/{id}/review", responses=problems(409))
def review_queue(item: TheItem, order: Order = "unsure", limit: Annotated[int, Query(ge=0, le=200)] = 20) -> Queue:
    """The next replies to judge, least sure first or in a fixed random order, and the model's accuracy so far.

    Answer each with a polarity correction, even to agree. For the random order, set `sampled`.
    """
    return Review(item).queue(order, limit)


@router.get("/threads/{id}/sample", responses=problems(400, 409))
def side_sample(item: TheItem, statement: Annotated[str, Query(description="Its text.")]) -> Progress:
    """The next person of a random sample, and a statement's count as corrected by the checks so far.

    Answer with a `side` correction. Nobody can be skipped.
    """
    shown = Shown(item)
    return Sample(shown.tree, shown.decided, statement).progress()
