"""Pol.is exports: `comments.csv`, with the question from the `summary.csv` beside it."""

import csv
from collections.abc import Iterator
from pathlib import Path

from rejoinder.errors import InputError
from rejoinder.sources.assembly import Entry, assemble, told_apart
from rejoinder.sources.markup import markdown_text, plain_text
from rejoinder.sources.plumbing.columns import plain
from rejoinder.sources.plumbing.inputs import Input
from rejoinder.sources.plumbing.rows import csv_records, find_header
from rejoinder.sources.tabular import cells
from rejoinder.thread import SOURCE, Post, Thread

PLATFORM = "polis"

_ROOT = "topic"
_COLUMNS = {plain(name): name for name in ("comment-id", "comment-body", "agrees", "disagrees")}
_KNOWN = _COLUMNS | {plain(name): name for name in ("author-id", "timestamp", "moderated")}
_REJECTED = -1
_COMPANIONS = ("summary", "votes", "participants-votes", "participant-votes", "stats-history", "comment-groups")


def claims(source: Input) -> bool:
    if source.is_json:
        return False
    names = set(map(plain, find_header(source).names))
    return _is_companion(source) or (_COLUMNS.keys() <= names and not any("parent" in name for name in names))


def read(source: Input) -> Iterator[Thread]:
    if _is_companion(source):
        if not source.in_folder:
            source.options.on_note(f"{source.name}: the statements of a Pol.is export are in its comments.csv")
        return
    about = _summary(source.path.with_name(source.path.name.replace("comments", "summary"))) if source.path else {}
    thread = f"{PLATFORM}-{about.get('url', '').rpartition('/')[2] or source.stem}"
    known = {name: _KNOWN[plain(name)] for name in find_header(source).names if plain(name) in _KNOWN}
    entries = []
    for record in csv_records(source):
        with source.at(record.place):
            post = _statement({meaning: record.value.get(name, "").strip() for name, meaning in known.items()})
            if post.id or post.text:
                entries.append(Entry(post=post, thread=thread, root=_ROOT, flat=True))
        source.check_size(len(entries))
    if len({entry.post.id for entry in entries}) < len({(entry.post.id, entry.post.text) for entry in entries}):
        raise InputError("two statements have the same comment-id; put each conversation in a file of its own")
    if entries and about:
        text = markdown_text(about.get("conversation-description", ""))
        opening = Post(id=_ROOT, parent=None, text=text, url=about.get("url"))
        entries.append(Entry(post=opening, root=_ROOT, title=about.get("topic", "").strip()))
    if rejected := sum(not entry.post.argumentative for entry in entries):
        source.options.on_note(
            f"{source.name}: statements that a moderator rejected, and that are not mined: {rejected:,}"
        )
    whole = assemble(entries, PLATFORM)
    yield whole if about.get("url") else told_apart(whole)


def _is_companion(source: Input) -> bool:
    """Whether this is another table of an export. Their names may all open with the export's date."""
    kind = max((kind for kind in _COMPANIONS if source.stem.endswith(kind)), key=len, default=None)
    if not (kind and source.path):
        return False
    prefix = source.stem.removesuffix(kind)
    has_comments = source.path.with_name(f"{prefix}comments.csv").is_file()
    return has_comments and bool(_summary(source.path.with_name(f"{prefix}summary.csv")))


def _summary(path: Path) -> dict[str, str]:
    if "summary" not in path.name or not path.is_file():
        return {}
    with path.open("rb") as stream:
        lines = Input(stream, str(path)).text().splitlines(keepends=True)
    readings = (csv.reader(lines, delimiter=delimiter) for delimiter in ",;\t|")
    tables = ({row[0].strip().lower(): row[1] for row in rows if len(row) > 1} for rows in readings)
    return next((table for table in tables if "topic" in table), {})


def _statement(row: dict[str, str]) -> Post:
    agrees, disagrees, moderated = (_number(row.get(name, "")) for name in ("agrees", "disagrees", "moderated"))
    if moderated is None and not cells.is_nothing(row.get("moderated", "")):
        raise InputError(f"{row['moderated']!r} does not say whether a moderator rejected it; write -1, 0 or 1")
    author = cells.key(row.get("author-id", ""))
    return Post(
        id=cells.key(row["comment-id"]),
        parent=_ROOT,
        # Participants vote on each other's statements, and cannot answer them.
        parent_by=SOURCE,
        author=f"participant-{author}" if author else None,
        text=plain_text(row["comment-body"]),
        time=cells.time(row.get("timestamp", "")),
        votes=None if agrees is None or disagrees is None else agrees - disagrees,
        agrees=agrees,
        disagrees=disagrees,
        argumentative=moderated != _REJECTED,
    )


def _number(cell: str) -> int | None:
    return int(cell) if cell.removeprefix("-").isdecimal() else cells.whole_number(cell)
