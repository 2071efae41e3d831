"""From records of any depth to tables. A nested field becomes a column named by its path, as in `author.name`."""

import re
from ast import literal_eval
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from rejoinder.sources.plumbing.columns import COMMENT, REPLY, holds_replies, plain, senses
from rejoinder.sources.plumbing.inputs import Input
from rejoinder.sources.plumbing.records import Record, decode
from rejoinder.sources.tabular.table import Row, Table

_MAX_PATH = 300
# Lists within a post that hold text, but not that of its replies.
_NOT_REPLIES = re.compile("quot|referenc|retweet|histor|edit|revision|attach|embed|entit|media|award|flair|mention|tag")
_OF_REPLY_IDS = ("children", "childids", "kids", "replies", "replyids")
_LITERAL = re.compile(r"""\[\s*[{"']|\{\s*["']""")
_PYTHON_TIME = re.compile(r"datetime\.datetime\((\d+(?:, \d+){2,6})(?:, tzinfo=[\w.]+)?\)")
_NUMBERED = re.compile(r"(.+?)(?:[/.\[](\d{1,6})\]?(?:[/.](.+))?|[ _]?(\d{1,4}))")


def tables_of(records: Iterable[Record], source: Input, key: str = "") -> list[Table]:
    """A table for the records themselves, and one for each name under which they hold lists of posts."""
    tables: dict[str, Table] = {}
    listed_by: dict[str, str] = {}
    count = 0
    for record in records:
        stack: list[tuple[str, Any, Row | None]] = [(key, value, None) for value in _rows_in(record.value)[::-1]]
        while stack:
            name, value, above = stack.pop()
            cells, lists = _flatten(value) if isinstance(value, dict) else ({"text": value}, [])
            row = Row(record.place, cells, above)
            if name not in tables:
                tables[name] = Table(name)
            tables[name].rows.append(row)
            source.check_size(count := count + 1)
            for path, items in reversed(lists):
                if _are_posts(path, items, cells):
                    stack.extend((path, item, row) for item in reversed(items) if isinstance(item, dict | str))
                else:
                    tables[name].unread[path] = None
                    if plain(path) in _OF_REPLY_IDS and "id" in cells:
                        listed_by |= {str(item): cells["id"] for item in items if isinstance(item, str | int)}
    for table in tables.values():
        if listed_by and not any("parent" in senses(name) for name in {n: 0 for row in table.rows for n in row.cells}):
            for row in table.rows:
                row.cells["parent"] = listed_by.get(row.cells.get("id", ""), "")
            table.unread = {path: None for path in table.unread if plain(path) not in _OF_REPLY_IDS}
    return [part for table in tables.values() for part in _replies_apart(table)]


def unfolded(names: list[str], records: Iterable[Record]) -> Iterator[Record]:
    """The records that were folded into a sheet's rows: as JSON in a cell, or in columns like `comments/0/text`."""
    numbered = {name: found for name in names if (found := _NUMBERED.fullmatch(name)) and holds_replies(found[1])}
    if not any({"text", "title"} & senses(name).keys() for name in names if name not in numbered):
        # With no post to reply to, `comment_1` and `comment_2` are two questions of a form.
        numbered = {name: found for name, found in numbered.items() if found[2]}
    # Text stays text, even where it looks like JSON.
    literal = [name for name in names if "text" not in senses(name) or plain(name).endswith("s")]
    for record in records:
        cells = record.value
        for name in literal:
            if (cell := cells.get(name, "")).startswith(("[", "{")):
                cells[name] = [] if cell == "[]" else _literal(cell) if _LITERAL.match(cell) else cell
        lists: dict[str, dict[int, dict[str, str]]] = {}
        for name, found in numbered.items():
            if cell := cells.pop(name, ""):
                lists.setdefault(found[1], {}).setdefault(int(found[2] or found[4]), {})[found[3] or "text"] = cell
        for name, items in lists.items():
            inner = (Record("", items[number]) for number in sorted(items))
            names_inside = list({name: None for item in items.values() for name in item})
            cells[f"{name}[]"] = [item.value for item in unfolded(names_inside, inner)]
        yield record


def _literal(cell: str) -> Any:
    """JSON, or the Python that pandas writes for a list or a dictionary."""

    def as_text(found: re.Match[str]) -> str:
        return "'{:04}-{:02}-{:02}T{:02}:{:02}:{:02}'".format(*map(int, found[1].split(", ")), 0, 0, 0)

    for parse in (decode, lambda text: literal_eval(_PYTHON_TIME.sub(as_text, text))):
        try:
            return parse(cell)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return cell


def _rows_in(record: dict[str, Any]) -> list[Any]:
    """The record itself, unless it is a whole table: by columns, as pandas writes one, or keyed by id or title."""
    values = list(record.values())
    if isinstance(record.get("columns"), list) and isinstance(record.get("data"), list):
        names = list(map(str, record["columns"]))
        return [dict(zip(names, row, strict=False)) for row in record["data"] if isinstance(row, list)]
    if not values or not all(isinstance(value, dict | list) for value in values):
        return [record]
    columns = [value if isinstance(value, dict) else dict(enumerate(value)) for value in values]
    is_even = all(column.keys() == columns[0].keys() for column in columns)
    has_text = any(
        "text" in senses(name) and all(isinstance(cell, str | None) for cell in column.values())
        for name, column in zip(record, columns, strict=True)
    )
    if is_even and has_text and not any(senses(str(index)) for index in columns[0]):
        return [{name: column[at] for name, column in zip(record, columns, strict=True)} for at in columns[0]]
    return _keyed(record) or [record]


def _keyed(record: dict[str, Any]) -> list[Any]:
    """The posts of a dictionary whose keys are ids or titles, and no names of fields."""
    if not all(isinstance(value, dict | list) for value in record.values()):
        return []
    if sum(bool(re.search(r"[\d ]", str(key))) for key in record) <= len(record) / 2:
        return []
    items = []
    for key, value in record.items():
        name = str(key)
        if isinstance(value, list):
            items.append(
                {"title" if " " in name or (name.istitle() and name.isalpha()) else "id": name, "comments": value}
            )
        elif _has_text(tuple(value)) or any(holds_replies(str(inner)) for inner in value):
            items.append({"key": name} | value)
        else:
            return []
    return items


def _flatten(record: dict[str, Any]) -> tuple[dict[str, str], list[tuple[str, list[Any]]]]:
    cells: dict[str, str] = {}
    lists = []
    stack = [("", record)]
    while stack:
        prefix, fields = stack.pop()
        for key, value in fields.items():
            path = f"{prefix}{key}"
            if type(value) is str:
                cells[path] = value
            elif isinstance(value, dict):
                if keyed := _keyed(value):
                    lists.append((path, keyed))
                elif len(path) < _MAX_PATH:
                    stack.append((f"{path}.", value))
            elif not isinstance(value, list):
                cells[path] = "" if value is None else str(value)
            elif path == "text":
                # Chat exports cut a text into runs where its style changes.
                cells[path] = "".join(str(run.get("text", "") if isinstance(run, dict) else run) for run in value)
            elif "referenc" in path and all(isinstance(item, dict) and "type" in item for item in value):
                # X says by a list of typed ids what a post answers, quotes or repeats.
                cells |= {f"{path}.{item['type']}.id": str(item.get("id", "")) for item in value}
            elif value:
                lists.append((path, [item for part in value for item in (part if isinstance(part, list) else [part])]))
    return cells, lists


def _are_posts(path: str, items: list[Any], holder: dict[str, str]) -> bool:
    records = [item for item in items[:50] if isinstance(item, dict)]
    if _NOT_REPLIES.search(plain(path)) and not re.search("comment|replies", plain(path)):
        return False
    if not records:
        # Strings are posts unless they are ids.
        has_words = any(isinstance(item, str) and (" " in item or not item.isascii()) for item in items)
        return has_words and holds_replies(path)
    if holds_replies(path) or not _has_text(tuple(holder)):
        return True
    return any(_is_signed(tuple(_flatten(record)[0])) for record in records)


@lru_cache(maxsize=256)
def _is_signed(names: tuple[str, ...]) -> bool:
    return _has_text(names) and any("author" in senses(name) and plain(name) != "name" for name in names)


@lru_cache(maxsize=256)
def _has_text(names: tuple[str, ...]) -> bool:
    return any("text" in senses(str(name)) and plain(str(name)) != "description" for name in names)


def _is_flag(table: Table, name: str) -> bool:
    return {cell.lower() for cell in table.sample(name)} <= {"yes", "no", "y", "n"}


def _replies_apart(table: Table) -> list[Table]:
    """Two tables for one whose rows each hold a comment, a reply to it, or both."""
    texts = {name: senses(name)["text"].subject for name in table.names if "text" in senses(name)}
    # `reply` may also say whether the row is one.
    texts = {name: subject for name, subject in texts.items() if table.has_words(name) and not _is_flag(table, name)}
    subjects = set(texts.values())
    if not subjects & set(REPLY) or not subjects & {"", *COMMENT}:
        return [table]
    apart = {name for name in table.names if any(sense.subject in REPLY for sense in senses(name).values())}
    text = next(name for name, subject in texts.items() if subject in ("", *COMMENT))
    reply = next(name for name, subject in texts.items() if subject in REPLY)
    comments, replies = Table(table.key, unread=table.unread), Table(f"{table.key} replies".strip())
    for row, said, answer in zip(table.rows, table.column(text), table.column(reply), strict=True):
        own = {name: cell for name, cell in row.cells.items() if name not in apart}
        if (said or not answer) and not (answer and comments.rows and comments.rows[-1].cells == own):
            comments.rows.append(row)
        if answer:
            cells = {name: cell for name, cell in row.cells.items() if name in apart}
            replies.rows.append(Row(row.place, cells, comments.rows[-1] if comments.rows else None))
        row.cells = own
    return [comments, replies]
