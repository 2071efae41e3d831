"""Sheets with a parent's text, a reply's text and perhaps a label on each row. Each row is a thread of two posts."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import sha256

from rejoinder.errors import InputError
from rejoinder.sources.markup import plain_text
from rejoinder.sources.plumbing.columns import plain, senses
from rejoinder.sources.plumbing.inputs import Input
from rejoinder.sources.plumbing.rows import FORMULA, find_header, sheets
from rejoinder.sources.tabular import cells
from rejoinder.thread import Polarity, Post, Thread, check

PLATFORM = "pairs"
DRAWN_COLUMNS = ("draw", "id", "title", "parent_text", "reply_text", "label")
"""Those of a sheet that `rejoinder sample` drew."""

_WORDS = "(?:text|body|comment|post|message|tweet)?"
_NAMES = {
    "parent": re.compile(f"{_WORDS}parent{_WORDS}"),
    "reply": re.compile(f"{_WORDS}(?:reply|child|response){_WORDS}"),
    "label": re.compile(r"(?:gold|true|your|my)?(?:label|polarity|stance|relation)|label.+|(?:coder|rater)\d"),
    "id": re.compile("(?:reply|pair|row|item)?id"),
    "title": re.compile("(?:thread|submission)?title"),
    "group": re.compile("(?:group|thread|conversation|submission)(?:id)?"),
    "draw": re.compile("draw"),
}
_UNDECIDED = ("", "na", "nan", "skip", "unsure", "unclear")


def claims(source: Input) -> bool:
    if source.is_json:
        return False
    names = find_header(source).names
    found = _columns(names)
    if not (found["parent"] and found["reply"]):
        return False
    # A table that links its rows by id holds whole threads, and may repeat each parent's text besides.
    is_linked = any("parent" in senses(name) for name in names if name not in found["parent"])
    is_spelled_out = plain(found["parent"][0]) != "parent"
    has_other_text = any(plain(name) in ("text", "body", "comment") for name in names)
    return not has_other_text and (bool(found["label"]) or (is_spelled_out and not is_linked))


def read(source: Input) -> Iterator[Thread]:
    seen: Counter[str] = Counter()
    for sheet in sheets(source):
        found = _columns(sheet.header.names)
        if not (found["parent"] and found["reply"]):
            if sheet.name and seen:
                source.options.on_note(f"{source.name}, sheet {sheet.name!r}: skipped, as it holds no pairs")
                continue
            raise InputError("a sheet of pairs needs the columns parent_text and reply_text; name them so")
        column = _one_each(found)
        blank = labelled = 0
        for record in sheet.records:
            with source.at(record.place):
                row = {meaning: plain_text(record.value.get(name, "")) for meaning, name in column.items()}
                thread = _thread(row, seen)
                labelled += bool(thread.posts[1].polarity)
                blank += not thread.posts[1].polarity
                yield thread
        if blank and labelled:
            source.options.on_note(f"{source.name}: no label in {blank:,} of {blank + labelled:,} rows")


def gist(text: str) -> str:
    """What a spreadsheet leaves of a text, though it may change spaces, quote marks and the end of a long one."""
    return re.sub(r"[^a-z0-9]+", "", text[:30_000].lower())[:5_000] or "".join(text.split())[:5_000]


def _columns(names: Iterable[str]) -> dict[str, list[str]]:
    return {meaning: [name for name in names if pattern.fullmatch(plain(name))] for meaning, pattern in _NAMES.items()}


def _one_each(found: dict[str, list[str]]) -> dict[str, str]:
    if len(labels := found["label"]) > 1:
        named = [name for name in labels if plain(name) == "label"]
        if len(named) != 1 or f"{named[0]} (2)" in labels:
            raise InputError(
                f"both {labels[0]!r} and {labels[1]!r} may hold the labels; call the one to use label, "
                "and keep a file for each coder"
            )
        found["label"] = named
    # Beside parent_text, a bare parent is an id.
    return {meaning: max(names, key=lambda name: "text" in plain(name)) for meaning, names in found.items() if names}


def _thread(row: dict[str, str], seen: Counter[str]) -> Thread:
    if is_drawn := "draw" in row:
        row = {name: cell[1:] if cell[:1] == "'" and FORMULA.match(cell, 1) else cell for name, cell in row.items()}
    if empty := next((side for side in ("parent", "reply") if not row[side]), None):
        raise InputError(f"the {empty} has no text; add it, or remove the row")
    id = cells.key(row.get("id", ""))
    # The id depends on neither the file nor the order of its rows, so that coders' copies match.
    name = _digest(id) if is_drawn and id else _digest(id, *row["parent"].split(), "\n", *row["reply"].split())
    seen[name] += 1
    parent = Post(id="parent" if id != "parent" else "above", parent=None, text=row["parent"])
    reply = Post(id=id or "reply", parent=parent.id, text=row["reply"], polarity=_label(row.get("label", "")))
    # Rows that were drawn at random are independent. Others may not be, if they answer the same post.
    group = row.get("group") or (None if is_drawn else f"parent-{_digest(*row['parent'].split())}")
    fields = {
        "id": f"pair-{name}" + (f"-{seen[name]}" if seen[name] > 1 else ""),
        "title": row.get("title") or None,
        "platform": PLATFORM,
        "posts": [parent, reply],
    }
    return check(Thread.model_validate(fields | ({"group": group} if group else {})))


def _label(cell: str) -> Polarity | None:
    if (word := plain(cell)) in _UNDECIDED:
        return None
    if polarity := cells.polarity(word) or cells.polarity(word.removesuffix("s")):
        return polarity
    raise InputError(f"{cell[:40]!r} is not a label; write support, attack or neutral, or leave the cell empty")


def _digest(*parts: str) -> str:
    return sha256(" ".join(parts).encode()).hexdigest()[:12]
