"""Threads that arrive as the body of a request."""

from io import BytesIO
from typing import Annotated, Any

from fastapi import Query, Request
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from rejoinder.errors import InputError, RejoinderError, TooManyPosts
from rejoinder.server.web.problems import TooLarge
from rejoinder.sources import read_stream
from rejoinder.thread import Thread

MAX_THREADS = 1_000
MAX_POSTS = 50_000
MAX_PROBLEMS = 20
_TOO_MANY = f"a file may hold {MAX_THREADS:,} threads and {MAX_POSTS:,} posts; use `rejoinder corpus`"

FILE_BODY: dict[str, Any] = {
    "requestBody": {
        "required": True,
        "description": "The file itself, compressed or not, in any format that `rejoinder mine` reads.",
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}

_Word = Annotated[str | None, Field(max_length=200)]


class FileOptions(BaseModel):
    name: str = Field(default="upload", max_length=255, description="The file's name. Its extension is a hint.")
    format: _Word = Field(default=None, description="As `--from`, if the format is not recognised.")
    encoding: str | None = Field(default=None, pattern=r"^[A-Za-z0-9_ -]{1,40}$", description="If it is not UTF-8.")
    id_column: _Word = None
    parent_column: _Word = None
    text_column: _Word = None
    author_column: _Word = None
    thread_column: _Word = None


TheFileOptions = Annotated[FileOptions, Query()]


async def read_body(
    request: Request, options: FileOptions, max_bytes: int, problems: list[str] | None = None
) -> list[Thread]:
    """The threads in the body. Broken records go into `problems`, or without that list refuse the whole."""
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        raise InputError("this is a form; send the file itself as the body, as curl --data-binary @FILE does")
    return await run_in_threadpool(_read, await request.body(), options, max_bytes, problems)


def _read(body: bytes, options: FileOptions, max_bytes: int, problems: list[str] | None) -> list[Thread]:
    past_limit = f"past the limit of {max_bytes:,} bytes"
    errors: list[RejoinderError] = []

    def on_error(error: RejoinderError) -> None:
        errors.append(error)
        if isinstance(error, TooManyPosts):
            raise TooLarge(_TOO_MANY)
        if past_limit in str(error):
            raise TooLarge(f"unpacked, the file is {past_limit}; split it, or raise --max-upload")
        if problems is None or len(errors) > MAX_PROBLEMS:
            raise errors[0]

    given = options.model_dump(exclude={"name"}, exclude_none=True, include=set(FileOptions.model_fields))
    columns = {name.removesuffix("_column"): given.pop(name) for name in list(given) if name.endswith("_column")}
    threads, posts = [], 0
    for thread in read_stream(
        BytesIO(body),
        options.name,
        **given,
        columns=columns,
        max_bytes=max_bytes,
        max_posts=MAX_POSTS,
        on_error=on_error,
    ):
        threads.append(thread)
        posts += len(thread.posts)
        if len(threads) > MAX_THREADS or posts > MAX_POSTS:
            raise TooLarge(_TOO_MANY)
    if not threads:
        raise errors[0] if errors else InputError("there are no posts in the file; check it")
    if problems is not None:
        problems += map(str, errors)
    return threads
