"""Telling the user how a table was understood."""

from rejoinder.sources.options import Layout
from rejoinder.sources.plumbing.columns import MEANINGS
from rejoinder.sources.plumbing.rows import is_export
from rejoinder.sources.tabular.mapping import Columns
from rejoinder.sources.tabular.table import Table

_SHOWN_NAMES = 10
_SHOWN_ROWS = 5
_SHOWN_COLUMNS = 300
_WORDS = {meaning: meaning for meaning in MEANINGS} | {"path": "parent", "clock": "time", "surname": "author"}
_WORDS |= {"depth": "the depth below the rows before"}


def how_it_was_read(tables: list[Columns]) -> str:
    """One line on which columns became what and which were left. Empty if nothing was guessed or left."""
    if is_export(tables[0].table.names):
        return ""
    taken: dict[str, dict[str, None]] = {}
    rows = {row for columns in tables[:-1] for row in columns.table.rows}
    for columns in tables:
        pairs = [("answers", name) for name in columns.questions]
        pairs += [(word, name) for meaning, word in _WORDS.items() for name in columns.own.get(meaning, ())]
        pairs += [(f"the opening post's {meaning}", name) for meaning, name in columns.opening.items()]
        pairs += [("holding the parent's id", columns.first("id"))] if columns.separator else []
        pairs += [("replies", columns.table.key)] if columns.table.rows[-1].above in rows else []
        for word, name in pairs:
            taken.setdefault(word, {})[name] = None
    used = {name for names in taken.values() for name in names}
    left = list({name: None for columns in tables for name in columns.left if name not in used})
    given = {name for columns in tables for name in columns.given.values()}
    if not left and all(name == word or name in given for word, names in taken.items() for name in names):
        return ""
    read = ", ".join(f"{_listed(list(names), ' and ')} as {word}" for word, names in taken.items())
    if not any(columns.has_links or columns.questions for columns in tables) and "replies" not in taken:
        read += ", and found no reply links"
    return f"read {read}" + (f"; left out {_listed(left, ', ')}" if left else "")


def layout(name: str, table: Table, columns: Columns | None) -> Layout:
    chosen = {meaning: columns.first(meaning) for meaning in MEANINGS if meaning in columns.own} if columns else {}
    if columns and len(columns.questions) == 1:
        chosen["text"] = columns.questions[0]
    names = [name for at, name in enumerate(table.names) if at < _SHOWN_COLUMNS or name in chosen.values()]
    rows = [[row.cells.get(name, "")[:300] for name in names] for row in table.rows[:_SHOWN_ROWS]]
    return Layout(name, names, rows, chosen)


def _listed(names: list[str], joint: str) -> str:
    shown = joint.join(repr(name if len(name) <= 60 else f"{name[:59]}…") for name in names[:_SHOWN_NAMES])
    return shown + (f" and {len(names) - _SHOWN_NAMES:,} more" if len(names) > _SHOWN_NAMES else "")
