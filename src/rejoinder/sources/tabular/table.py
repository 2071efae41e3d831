"""Rows of one shape, and what their columns hold."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from rejoinder.sources.tabular.cells import NOTHING, is_nothing

MAX_COLUMNS = 3_000

_SAMPLE = 300
_NOT_WORDS = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)?|true|false|https?://\S+|\[\]", re.IGNORECASE)
# These scripts put no spaces between words.
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u9fff]{2}")


@dataclass(eq=False, slots=True)
class Row:
    place: str
    cells: dict[str, str]
    above: "Row | None" = None
    """The row that it was nested in."""


@dataclass(eq=False)
class Table:
    key: str
    """The name of its sheet, or of the lists that held its rows. Empty for a file's own rows."""
    rows: list[Row] = field(default_factory=list)
    unread: dict[str, None] = field(default_factory=dict)
    """The paths of lists that were not taken for posts, and of columns past the limit."""
    _columns: dict[str, list[str]] = field(default_factory=dict)

    @cached_property
    def names(self) -> list[str]:
        """The columns. Where records have keys of their own, past the limit only the commonest count."""
        counts = Counter(chain.from_iterable(row.cells for row in self.rows))
        if len(counts) <= MAX_COLUMNS:
            return list(counts)
        kept = dict(counts.most_common(MAX_COLUMNS))
        self.unread |= {name: None for name in counts if name not in kept}
        return [name for name in counts if name in kept]

    def column(self, name: str) -> list[str]:
        """A value for each row, empty where the cell says nothing."""
        if name not in self._columns:
            cells = (row.cells.get(name, "").strip() for row in self.rows)
            self._columns[name] = ["" if is_nothing(cell) else cell for cell in cells]
        return self._columns[name]

    def fill_down(self, name: str) -> None:
        """Repeat a column's values, if each is written only once, on the first row of its group."""
        column = self.column(name)
        filled = list(filter(None, column))
        if column[0] and len(set(filled)) == len(filled):
            for at in range(1, len(column)):
                column[at] = column[at] or column[at - 1]

    def first_filled(self, names: list[str]) -> list[str]:
        """For each row, the first value that it has in these columns."""
        if len(names) < 2:
            return self.column(names[0]) if names else [""] * len(self.rows)
        return [next(filter(None, row), "") for row in zip(*map(self.column, names), strict=True)]

    def sample(self, name: str) -> list[str]:
        """Some of the values that are not empty, from all over the table."""
        return self._samples.get(name, [])

    @cached_property
    def _samples(self) -> dict[str, list[str]]:
        # By the cells that are there, since records may each have keys of their own.
        filled = defaultdict(list)
        for row in self.rows:
            for name, cell in row.cells.items():
                if cell not in NOTHING:
                    filled[name].append(cell)
        spread = {name: map(str.strip, cells[:: len(cells) // _SAMPLE + 1]) for name, cells in filled.items()}
        return {name: [cell for cell in cells if not is_nothing(cell)] for name, cells in spread.items()}

    def has_words(self, name: str) -> bool:
        """Whether the column is more than numbers, flags and links."""
        sample = self.sample(name)
        return sum(not _NOT_WORDS.fullmatch(cell) for cell in sample[:100]) > len(sample[:100]) / 4

    def words(self, name: str) -> float:
        """The mean number of words in a cell."""
        sample = [cell[:500] for cell in self.sample(name)]
        return sum(len(cell.split()) + len(_UNSPACED.findall(cell)) for cell in sample) / (len(sample) or 1)

    def is_prose(self, name: str) -> bool:
        """Whether people wrote the cells, and did not choose them from a list."""
        sample = self.sample(name)
        letters = sum(letter.isalpha() for cell in sample[:20] for letter in cell[:200])
        is_lettered = letters > sum(len(cell[:200]) for cell in sample[:20]) / 2
        return is_lettered and self.words(name) > 2.5 and len(set(sample)) > len(sample) * 0.4

    def is_constant(self, name: str, groups: list[str]) -> bool:
        """Whether the rows of each group agree on the column, but for a few that were edited meanwhile."""
        first: dict[str, str] = {}
        pairs = zip(groups, self.column(name), strict=True)
        return sum(first.setdefault(group, cell) != cell for group, cell in pairs if cell) <= len(groups) / 50

    def are_exclusive(self, name: str, other: str) -> bool:
        """Whether no row has both, as when posts and comments each have their own columns."""
        return not any(map(all, zip(self.column(name), self.column(other), strict=True)))
