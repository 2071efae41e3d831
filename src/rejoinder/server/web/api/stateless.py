"""Mining that stores nothing, and the server's health."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from importlib.metadata import version
from typing import Annotated, Literal, TypeVar

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field
from starlette.requests import ClientDisconnect

from rejoinder.export import format_named
from rejoinder.mining.siding import asked
from rejoinder.server.web.api.common import TheLibrary, problems
from rejoinder.server.web.api.exports import A_FILE, ExportOptions, download
from rejoinder.server.web.api.uploads import FILE_BODY, FileOptions, read_body
from rejoinder.server.web.editing import Body
from rejoinder.server.web.jobs import in_background
from rejoinder.thread import Polarity

router = APIRouter(tags=["Mining"])

VERSION = version("rejoinder")
MAX_PAIRS = 10_000
MAX_PAIR_CHARACTERS = 50_000

Result = TypeVar("Result")


class Pair(Body):
    parent: str = Field(max_length=MAX_PAIR_CHARACTERS, examples=["The city should ban cars downtown."])
    reply: str = Field(max_length=MAX_PAIR_CHARACTERS, examples=["No, that is unfair. Many people cannot walk far."])


class Pairs(Body):
    pairs: list[Pair] = Field(max_length=MAX_PAIRS)


class Verdict(BaseModel):
    polarity: Polarity | None
    scores: dict[Polarity, float] | None
    by: str | None
    unjudged: str | None = Field(description="Why there is no polarity.")


class Verdicts(BaseModel):
    verdicts: list[Verdict]


class MineOptions(FileOptions, ExportOptions):
    statement: list[str] = Field(default=[], description="As `--statement`. Repeat it for more.")


class Health(BaseModel):
    status: Literal["ok"]
    version: str
    model: str
    jobs: int = Field(description="How many jobs are running or waiting.")
    queue: int = Field(description="How many there may be.")


@router.get("/health")
async def health(library: TheLibrary) -> Health:
    """Answers once the model is loaded and the library is open. It needs no token."""
    jobs = library.jobs
    return Health(status="ok", version=VERSION, model=jobs.miner.model.name, jobs=jobs.held, queue=jobs.limit)


@router.post("/pairs", responses=problems(400, 429, 503))
async def judge_pairs(request: Request, body: Pairs, library: TheLibrary) -> Verdicts:
    """The polarity of each reply toward its parent, in order."""
    pairs = [(pair.parent, pair.reply) for pair in body.pairs]
    with library.jobs.admitting():
        verdicts = await _while_connected(request, lambda stop: library.jobs.judge(pairs, stop))
    return Verdicts(verdicts=[Verdict(**verdict._asdict()) for verdict in verdicts])


@router.post("/mine", response_class=Response, responses=A_FILE | problems(400, 429, 503), openapi_extra=FILE_BODY)
async def mine_file(request: Request, options: Annotated[MineOptions, Query()], library: TheLibrary) -> Response:
    """Mine a file and answer with its export. Nothing is kept, and one broken record refuses the whole."""
    format_named(options.to)
    statements = asked(options.statement)
    with library.jobs.admitting():
        threads = await read_body(request, options, library.settings.max_bytes)
        size = sum(len(thread.posts) for thread in threads)

        def mine(stop: threading.Event) -> Response:
            mined = [library.jobs.mine(thread, size, stop, statements=statements) for thread in threads]
            return download(mined, options)

        return await _while_connected(request, mine)


async def _while_connected(request: Request, work: Callable[[threading.Event], Result]) -> Result:
    """Do the work on a thread of its own, so that waiting jobs never use up those that serve requests."""
    stop = threading.Event()
    outcome: Future[Result] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work(stop))
        except Exception as error:
            outcome.set_exception(error)

    in_background(run)
    done = asyncio.wrap_future(outcome)
    try:
        while not (await asyncio.wait([done], timeout=0.5))[0]:
            if await request.is_disconnected():
                raise ClientDisconnect
        return done.result()
    finally:
        stop.set()
        done.cancel()
