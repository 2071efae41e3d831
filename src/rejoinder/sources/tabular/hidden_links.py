"""The ways in which a table without a parent column may still say who answers whom."""

import re
from itertools import pairwise

from rejoinder.sources.plumbing.columns import plain
from rejoinder.sources.tabular import cells
from rejoinder.sources.tabular.table import Table

TOP_LEVEL = {"", "0", "-1", "root", "false"}
OPENING_KINDS = {"post", "submission", "story", "question", "topic", "article", "video", "thread", "op", "link", "t3"}
REPLY_KINDS = {"comment", "reply", "answer", "response", "t1"}

_COUNTS = re.compile(r"count|num|total|depth|level|rank|index|rating")
_ID_SEPARATORS = "._-/:"


def is_path(table: Table, name: str, id: str) -> bool:
    ids = set(map(cells.key, table.column(id)))
    return any(re.split("[./]", cell)[-1] in ids for cell in table.sample(name))


def points_back(table: Table, name: str, id: str) -> bool:
    """Whether the column's values are the ids of other rows. Small numbers could be anything, so ask more."""
    column = [cells.key(cell) for cell in table.column(name)]
    places = {cells.key(cell): place for place, cell in enumerate(table.column(id))}
    links = [(place, cell) for place, cell in enumerate(column) if cell not in TOP_LEVEL]
    if not all(cells.is_serial(cell) for _, cell in links):
        return sum(places.get(cell, place) != place for place, cell in links) > len(links) / 4
    is_earlier = all(places.get(cell, place) < place for place, cell in links)
    return is_earlier and not column[0] and len(set(column)) > 2 and not _COUNTS.search(plain(name))


def separator_in(table: Table, threads: list[str], names: list[str]) -> str:
    """What joins a parent's id to the rest of its reply's, as in 1_2. Empty if the ids are not made so."""
    if all(cell.isalnum() for name in names for cell in table.sample(name)):
        return ""
    ids = set(zip(threads, map(cells.key, table.first_filled(names)), strict=True))
    for separator in _ID_SEPARATORS:
        found = [(thread, id.rpartition(separator)[0]) in ids for thread, id in ids if separator in id]
        if sum(found) > len(found) / 2 and len(ids) > len(threads) * 0.9:
            return separator
    return ""


def is_in_reading_order(table: Table, threads: list[str], name: str) -> bool:
    """Whether each reply follows what it answers. A list that goes level by level does not say what that is."""
    depths: dict[str, list[int]] = {}
    for thread, cell in zip(threads, table.column(name), strict=True):
        depths.setdefault(thread, []).append(depth_of(cell))
    levels = [level for level in depths.values() if len(set(level)) > 1]
    is_stepwise = all(b - a <= 1 for level in levels for a, b in pairwise(level))
    is_by_level = all(level == sorted(level) and len(level) > 6 and len(set(level[:3])) < 3 for level in levels)
    return is_stepwise and not is_by_level and all(level[0] == min(level) for level in levels)


def depth_of(cell: str) -> int:
    if (number := cells.whole_number(cell)) is not None:
        return number
    return -1 if plain(cell) in OPENING_KINDS else int(plain(cell) in ("true", "yes", "reply"))
