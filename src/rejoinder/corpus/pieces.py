"""What dumps hold, as flat rows that DuckDB can sort, and the thread that the rows of one id make."""

import json
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Literal, NamedTuple

from pydantic_core import to_json

from rejoinder.corpus.ledger import BROKEN, REPEATED, Ledger, Reject
from rejoinder.errors import InputError
from rejoinder.sources.assembly import Entry, Piece, Stub, assemble
from rejoinder.sources.times import iso_time
from rejoinder.thread import Thread


class Row(NamedTuple):
    thread: str | None
    """None until regrouping has followed the post's parents."""
    kind: Literal["post", "context", "stub", "about", "document"]
    format: str
    data: bytes
    """JSON: an `Entry`, a `Stub`, a conversation's title and number of replies, or a `Thread`."""
    posts: int = 0
    time: str | None = None
    subreddit: str | None = None


@cache
def module_of(format: str) -> ModuleType:
    return import_module(f"rejoinder.sources.formats.{format}")


def to_row(found: Thread | Piece, format: str, subreddit: str | None) -> Row:
    if isinstance(found, Entry):
        data = found.model_dump_json(exclude_defaults=True).encode()
        return Row(found.thread, "context" if found.context else "post", format, data, 1, found.post.time, subreddit)
    if isinstance(found, Stub):
        return Row(found.thread, "stub", format, to_json(found))
    began = min(filter(None, (iso_time(post.time) for post in found.posts)), default=None)
    return Row(found.id, "document", format, found.to_json(), len(found.posts), began, subreddit)


def to_thread(rows: Sequence[Row], ledger: Ledger, rejects: list[Reject]) -> Thread | None:
    """The thread that the rows of one id make, if they make one. Posts that it does not hold go in the ledger."""

    def reject(reason: str, posts: int) -> None:
        rejects.append(Reject(thread=rows[0].thread, reason=reason))
        ledger.left_out[BROKEN] += posts

    first = next(row for row in rows if row.posts)
    own = []
    for row in rows:
        if row is first or ("document" not in (first.kind, row.kind) and row.format == first.format):
            own.append(row)
        elif row.data == first.data:
            ledger.left_out[REPEATED] += row.posts
        elif row.posts:
            reject("an earlier thread has this id and other content; give each its own id", row.posts)
    if first.kind == "document":
        return Thread.model_validate_json(first.data)
    entries = [Entry.model_validate_json(row.data) for row in own if row.posts]
    try:
        thread = _assembled(own, entries)
    except InputError as error:
        reject(str(error), len(entries))
        return None
    distinct = len({entry.post.id for entry in entries})
    ledger.left_out[REPEATED] += len(entries) - distinct
    ledger.placeholders += len(thread.posts) - distinct
    return thread


def _assembled(rows: list[Row], entries: list[Entry]) -> Thread:
    about = next((json.loads(row.data) for row in rows if row.kind == "about"), None)
    for entry in entries:
        entry.thread = rows[0].thread
        if about and entry.post.parent is None:
            entry.title, entry.total = about
    stubs = (json.loads(row.data) for row in rows if row.kind == "stub")
    pieces: list[Piece] = [*entries, *(Stub(thread, parent, tuple(ids), size) for thread, parent, ids, size in stubs)]
    return assemble(pieces, module_of(rows[0].format).PLATFORM)
