"""CSV tables, for spreadsheets."""

import csv
import io
from collections.abc import Iterable, Iterator

from rejoinder.export.tables.catalogue import TABLES
from rejoinder.sources.plumbing.rows import FORMULA
from rejoinder.thread import Thread

# Without the byte order mark, Excel reads UTF-8 as the local code page.
MARK = "\ufeff"


def render(threads: Iterable[Thread], name: str) -> Iterator[str]:
    table = TABLES[name]
    yield MARK + lines([table.columns])
    for thread in threads:
        yield lines(table.rows(thread))


def lines(rows: Iterable[Iterable[object]]) -> str:
    """The rows as CSV in which no cell is a formula."""
    out = io.StringIO()
    csv.writer(out).writerows([_text(cell) if isinstance(cell, str | list) else cell for cell in row] for row in rows)
    return out.getvalue()


def _text(cell: str | list[str | None]) -> str:
    text = cell if isinstance(cell, str) else "; ".join(item or "" for item in cell)
    return f"'{text}" if FORMULA.match(text) else text
