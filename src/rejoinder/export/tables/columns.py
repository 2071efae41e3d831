"""What a table is."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from rejoinder.thread import Thread

Type = Literal["string", "long", "double", "boolean", "time", "strings"]
"""A time is given as the document has it, and "strings" as a list."""
Columns = dict[str, Type]
Row = tuple[object, ...]


class Table(NamedTuple):
    columns: Columns
    rows: Callable[[Thread], Iterable[Row]]
    """One thread's rows, with their values in the order of `columns`."""
    caution: str | None = None


def typed(type: Type, names: str) -> Columns:
    return dict.fromkeys(names.split(), type)
