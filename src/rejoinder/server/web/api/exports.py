"""Downloads."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from rejoinder.export import FORMATS, Level, file_name, format_named, to_bytes
from rejoinder.export.tables.catalogue import table_name
from rejoinder.server.web.api.common import TheItem, TheLibrary, caught_up, problems
from rejoinder.server.web.item import Item
from rejoinder.server.web.problems import NotReady
from rejoinder.thread import Thread

router = APIRouter(tags=["Exports"])

WAIT_SECONDS = 60
A_FILE: dict[int | str, dict[str, Any]] = {
    200: {"description": "The file.", "content": {format.media_type: {} for format in FORMATS.values()}}
}


class ExportOptions(BaseModel):
    to: str = Field(default="json", max_length=20, json_schema_extra={"enum": list(FORMATS)})
    level: Level = Field(default="post", description="What graphs and tables are made of.")
    table: str | None = Field(default=None, max_length=20, description="For csv and parquet: themes, people and so on.")
    anonymize: bool = False


class FormatInfo(BaseModel):
    name: str
    title: str
    extension: str
    has_levels: bool
    available: bool = Field(description="False where the format needs Graphviz or pyarrow, and the server lacks it.")


@router.get("/formats")
def list_formats() -> list[FormatInfo]:
    """What threads can be exported as."""
    return [FormatInfo.model_validate(format, from_attributes=True) for format in FORMATS.values()]


@router.get("/threads/{id}/export", response_class=Response, responses=A_FILE | problems(400, 404, 409))
async def export_thread(item: TheItem, options: Annotated[ExportOptions, Query()]) -> Response:
    """The mined thread, with every correction so far. This waits up to a minute for mining to catch up."""
    format_named(options.to)
    return await run_in_threadpool(download, [await _current(item)], options)


@router.get("/corrected", response_class=Response, responses=A_FILE | problems(404, 409))
async def export_corrected(library: TheLibrary, anonymize: bool = False) -> Response:
    """Every thread that has corrections, as documents for `rejoinder train` and `rejoinder evaluate`."""
    corrected = (listing.id for listing in reversed(library.listings()) if listing.corrections)
    threads = [await _current(await run_in_threadpool(library.item, id)) for id in corrected]
    content = await run_in_threadpool(to_bytes, threads, "jsonl", anonymize=anonymize) if threads else b""
    return _attachment(content, "corrected.jsonl", FORMATS["jsonl"].media_type)


def download(threads: Sequence[Thread], options: ExportOptions) -> Response:
    format = format_named(options.to)
    content = to_bytes(threads, format.name, level=options.level, table=options.table, anonymize=options.anonymize)
    # A thread's id leads to its authors.
    is_named = len(threads) == 1 and not options.anonymize
    name = file_name(threads[0], format.name) if is_named else f"rejoinder{format.extension}"
    if options.table:
        name = f"{name.removesuffix(format.extension)}-{table_name(options.table)}{format.extension}"
    return _attachment(content, name, format.media_type)


async def _current(item: Item) -> Thread:
    if not await caught_up(item, WAIT_SECONDS):
        raise NotReady(item.listing.problem or "the thread is still being mined; ask again when it is ready")
    return item.result()


def _attachment(content: bytes, name: str, media_type: str) -> Response:
    return Response(content, headers={"Content-Disposition": f'attachment; filename="{name}"'}, media_type=media_type)
