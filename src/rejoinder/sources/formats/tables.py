"""Tables with a row for each post: CSV, TSV, JSONL or a JSON array."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from rejoinder.errors import InputError
from rejoinder.sources.assembly import Entry, assemble, group, told_apart
from rejoinder.sources.markup import plain_text
from rejoinder.sources.plumbing.columns import REQUIRED
from rejoinder.sources.plumbing.inputs import Input
from rejoinder.sources.plumbing.rows import Row, csv_rows, find_header, is_json_table, json_rows
from rejoinder.sources.times import iso_time
from rejoinder.thread import Polarity, Post, Thread

# How programs and people write "nothing".
_NOTHING = {"", "null", "none", "nan", "na", "n/a", "#n/a", "<na>", "nil", "\\n", "-", "–", "—"}
_NO_PARENT = _NOTHING | {"0", "-1", "root", "false"}
_POLARITIES: dict[str, Polarity] = {"support": "support", "pro": "support", "agree": "support", "neutral": "neutral"}
_POLARITIES |= {"attack": "attack", "con": "attack", "disagree": "attack"}
_HOW_TO_WRITE = {
    "time": "times as 2024-02-01 13:30",
    "votes": "votes as whole numbers",
    "polarity": "support, attack or neutral",
}
_WHOLE = re.compile(r"(-?\d+)[.,]0{1,2}")
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)
_REDDIT_KIND = re.compile(r"^t[13]_")


def claims(source: Input) -> bool:
    if source.objects():
        return is_json_table(source) or bool(source.options.columns)
    if source.is_json:
        return False
    known = find_header(source).known
    return known == len(REQUIRED) or bool(source.options.columns) or (known > 0 and source.suffix in (".csv", ".tsv"))


def read(source: Input) -> Iterator[Thread]:
    tables: dict[str, dict[str, Row]] = defaultdict(dict)
    for count, row in enumerate(json_rows(source) if source.objects() else csv_rows(source)):
        source.check_size(count)
        with source.at(row.place):
            _add(row, tables)
    if not tables:
        raise InputError("the table has no posts; add a row for each under the header")
    _check_thread_column(tables)
    unread: dict[str, Row] = {}
    for name, rows in tables.items():
        _drop_totals(rows, source)
        entries = []
        for row in rows.values():
            with source.at(row.place):
                entries.append(_entry(row, name, rows, unread))
        for pieces in group(entries, source.stem):
            with source.at(rows[next(piece.post.id for piece in pieces if isinstance(piece, Entry))].place):
                thread = assemble(pieces)
                yield thread if name else told_apart(thread)
    for column, row in unread.items():
        source.options.on_note(
            f"{source.name}: {row.place}: {row.cells[column]!r} is unclear, so such cells are kept as they are, in "
            f"the field {column}_text; write {_HOW_TO_WRITE[column]}"
        )


def _add(row: Row, tables: dict[str, dict[str, Row]]) -> None:
    """File a row under its thread and id."""
    cells = row.cells
    cells["id"], cells["parent"] = _key(cells.get("id", "")), _key(cells.get("parent", ""))
    if not cells["id"]:
        raise InputError("the row has no id; give it one or remove it")
    thread = _key(cells.get("thread", ""))
    first = tables["" if thread.lower() in _NOTHING else thread].setdefault(cells["id"], row)
    for column in ("text", "parent"):
        if first.cells.get(column, "").strip() != cells.get(column, "").strip():
            raise InputError(f"{first.place} has the id {cells['id']!r} too, with another {column}; give each its own")


def _check_thread_column(tables: dict[str, dict[str, Row]]) -> None:
    """A column such as post_id can be the thread of a comment, or the comment's own id."""
    if any(len(rows) > 1 for rows in tables.values()):
        return
    for name, rows in tables.items():
        for row in rows.values():
            if row.cells["parent"] not in ("", name) and row.cells["parent"] in tables:
                raise InputError(
                    f"{row.place}: its parent is in the column taken for threads; name it with --id-column"
                )


def _drop_totals(rows: dict[str, Row], source: Input) -> None:
    """A last row that has no text and no place in a thread is a spreadsheet's totals."""
    last = next(reversed(rows.values()))
    cells = last.cells
    if len(rows) == 1 or cells.get("text", "").strip() or cells.get("thread") or cells.get("missing"):
        return
    is_apart = cells["parent"] not in rows or cells["id"].lower().rstrip(":") in ("total", "totals", "sum")
    if is_apart and not cells.get("title") and all(_parent(row.cells, rows) != cells["id"] for row in rows.values()):
        del rows[cells["id"]]
        source.options.on_note(f"{source.name}: {last.place}: skipped, as it has no text and is in no thread")


def _key(cell: str) -> str:
    """An id as it was before a spreadsheet or pandas took it for a number."""
    cell = cell.strip()
    if _ROUNDED.fullmatch(cell):
        raise InputError(f"the id {cell} has lost digits in a spreadsheet; export the table again with ids as text")
    return whole[1] if (whole := _WHOLE.fullmatch(cell)) else cell


def _parent(cells: dict[str, str], rows: dict[str, Row]) -> str | None:
    parent = cells["parent"]
    # Reddit's tools write the parent with its kind and the id without.
    bare = _REDDIT_KIND.sub("", parent)
    if parent not in rows and bare in rows:
        parent = bare
    return None if parent == cells["id"] or (parent not in rows and parent.lower() in _NO_PARENT) else parent


def _entry(row: Row, thread: str, rows: dict[str, Row], unread: dict[str, Row]) -> Entry:
    cells = {column: cell.strip() for column, cell in row.cells.items() if cell.strip().lower() not in _NOTHING}
    fields: dict[str, Any] = {key: cells[key] for key in ("author", "url", "language", "missing") if key in cells}
    parent = _parent(row.cells, rows)
    if not parent:
        cells.pop("polarity", None)
    for column, convert in (("time", iso_time), ("votes", _whole_number), ("polarity", _polarity)):
        if column in cells:
            fields[column] = convert(cells[column])
            if fields[column] is None:
                fields[f"{column}_text"] = cells[column]
                unread.setdefault(column, row)
    if fields.get("polarity"):
        fields["by"] = cells.get("by")
    post = Post(id=row.cells["id"], parent=parent, text=plain_text(row.cells.get("text", "")), **fields)
    root = next((name for name in (thread, _REDDIT_KIND.sub("", thread)) if name in rows), None)
    is_root = root is not None and _parent(rows[root].cells, rows) is None
    title = None if parent else cells.get("title")
    return Entry(post=post, thread=thread or None, root=root if is_root else None, title=title, ranked=True)


def _polarity(cell: str) -> Polarity | None:
    # A column of this name may also hold sentiment, which is no stance.
    return _POLARITIES.get(cell.lower())


def _whole_number(cell: str) -> int | None:
    cell = whole[1] if (whole := _WHOLE.fullmatch(cell)) else cell.replace("−", "-")
    # Votes are whole, so a mark before three digits can only group thousands.
    if re.fullmatch(r"[+-]?(\d{1,18}|\d{1,3}([,.'’ \xa0\u202f]\d{3}){1,5})", cell):
        return int(re.sub(r"[^\d-]", "", cell))
    return None
