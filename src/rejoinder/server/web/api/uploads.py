"""Threads that arrive as the body of a request."""

from collections.abc import Iterator
from hashlib import sha256
from io import BytesIO
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from rejoinder.errors import InputError, RejoinderError, TooManyPosts
from rejoinder.export.summary.digest import one_line
from rejoinder.server.web.api.common import TheLibrary, problems
from rejoinder.server.web.listing import Listing
from rejoinder.server.web.problems import TooLarge
from rejoinder.sources.formats import FILE_FORMATS
from rejoinder.sources.opening import lacks_opening
from rejoinder.sources.options import Layout, Options
from rejoinder.sources.reader import Reader
from rejoinder.thread import Thread

router = APIRouter(tags=["Library"])

MAX_THREADS = 1_000
MAX_POSTS = 50_000
MAX_PROBLEMS = 20
MAX_FILES = 50
_LONGEST_DETAIL = 1_000
_TOO_MANY = f"a file may hold {MAX_THREADS:,} threads and {MAX_POSTS:,} posts; use `rejoinder corpus`"

FILE_BODY: dict[str, Any] = {
    "requestBody": {
        "required": True,
        "description": "The file itself, compressed or not, in any format that `rejoinder mine` reads.",
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}

_Column = Annotated[str | None, Field(max_length=1000)]
_Part = Annotated[str, Field(pattern=r"^[0-9]{1,12}:", max_length=270)]


class FileOptions(BaseModel):
    name: str = Field(default="upload", max_length=255, description="The file's name. Its extension is a hint.")
    part: list[_Part] = Field(
        default=[],
        max_length=MAX_FILES,
        description="SIZE:NAME of each file, where the body is several, one after another, that are to be joined.",
    )
    format: str | None = Field(default=None, max_length=200, description="As `--from`.")
    encoding: str | None = Field(default=None, pattern=r"^[A-Za-z0-9_ -]{1,40}$", description="If it is not UTF-8.")
    opening: str | None = Field(default=None, max_length=10_000, description="The post that the comments answer.")
    id_column: _Column = None
    parent_column: _Column = None
    text_column: _Column = None
    author_column: _Column = None
    thread_column: _Column = None
    title_column: _Column = None
    time_column: _Column = None
    votes_column: _Column = None


class UploadOptions(FileOptions):
    replace: bool = Field(
        default=False, description="Delete the threads that this file gave before, but for those with corrections."
    )


class Reading(BaseModel):
    """How a file was understood. A refusal with status 400 has these fields too."""

    problems: list[str] = Field(default=[], description="Records that were left out, and why.")
    notes: list[str] = Field(default=[], description="What was guessed or skipped.")
    tables: list[Layout] = Field(default=[], description="Each table's first rows, and the columns that were taken.")
    formats: list[str] = Field(default=list(FILE_FORMATS), description="The values that `format` can have.")


class Uploaded(Reading):
    threads: list[Listing]
    without_opening: int = Field(description="How many of the threads lack their opening post.")


@router.post(
    "/uploads", status_code=202, response_model=Uploaded, responses=problems(400, 429), openapi_extra=FILE_BODY
)
async def add_file(request: Request, options: Annotated[UploadOptions, Query()], library: TheLibrary) -> object:
    """Add and mine every thread of a file. Of several files, one broken record refuses them all."""
    reading = Reading()
    with library.jobs.admitting() as place:
        try:
            threads = await read_body(request, options, library.settings.max_bytes, reading)
        except InputError as error:
            return JSONResponse({"detail": one_line(str(error), _LONGEST_DETAIL), **reading.model_dump()}, 400)
        about = {
            "file": one_line(", ".join(part.partition(":")[2] for part in options.part) or options.name),
            "upload": sha256(await request.body()).hexdigest()[:16],
            "notes": reading.notes[:MAX_PROBLEMS],
        }
        listings = await run_in_threadpool(library.add_threads, threads, place, about)
        if options.replace:
            await run_in_threadpool(library.drop_other_readings, str(about["upload"]), listings)
        return Uploaded(threads=listings, without_opening=sum(map(lacks_opening, threads)), **dict(reading))


async def read_body(
    request: Request, options: FileOptions, max_bytes: int, reading: Reading | None = None
) -> list[Thread]:
    """The threads in the body. Notes and broken records go into `reading`; without it, one refuses the whole."""
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        raise InputError("this is a form; send the file itself as the body, as curl --data-binary @FILE does")
    is_strict = reading is None or bool(options.part)
    return await run_in_threadpool(_read, await request.body(), options, max_bytes, reading or Reading(), is_strict)


def _read(body: bytes, options: FileOptions, max_bytes: int, reading: Reading, is_strict: bool) -> list[Thread]:
    files = list(_files(body, options))
    # The limit is for the files together.
    max_bytes = max(max_bytes // len(files), *(len(content.getvalue()) for content, _ in files))
    past_limit = f"past the limit of {max_bytes:,} bytes"
    errors: list[RejoinderError] = []

    def on_error(error: RejoinderError) -> None:
        errors.append(error)
        if isinstance(error, TooManyPosts):
            raise TooLarge(_TOO_MANY)
        if past_limit in str(error):
            raise TooLarge(f"unpacked, the file is {past_limit}; split it, or raise --max-upload")
        if is_strict or len(errors) > MAX_PROBLEMS:
            raise errors[0]

    given = options.model_dump(exclude={"name", "part"}, exclude_none=True, include=set(FileOptions.model_fields))
    columns = {name.removesuffix("_column"): given.pop(name) for name in list(given) if name.endswith("_column")}
    given |= {"columns": columns, "max_bytes": max_bytes, "max_posts": MAX_POSTS}
    given |= {"on_error": on_error, "on_note": reading.notes.append, "on_table": reading.tables.append}
    threads, posts = [], 0
    for thread in Reader(Options(**given)).streams(files):
        threads.append(thread)
        posts += len(thread.posts)
        if len(threads) > MAX_THREADS or posts > MAX_POSTS:
            raise TooLarge(_TOO_MANY)
    if not threads:
        raise errors[0] if errors else InputError("there are no posts in the file; check it")
    reading.problems += map(str, errors)
    return threads


def _files(body: bytes, options: FileOptions) -> Iterator[tuple[BytesIO, str]]:
    start = 0
    for part in options.part or [f"{len(body)}:{options.name}"]:
        size, _, name = part.partition(":")
        yield BytesIO(body[start : (start := start + int(size))]), name
    if start != len(body):
        raise InputError(f"the parts have {start:,} bytes and the body {len(body):,}; correct their sizes")
