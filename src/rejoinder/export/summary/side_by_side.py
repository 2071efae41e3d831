"""Several threads as a table in the terminal."""

from rich import box
from rich.style import Style
from rich.table import Table
from rich.text import Text

from rejoinder.export.summary.ascii_text import encodable
from rejoinder.export.summary.comparison import NOTE, Compared, compared
from rejoinder.export.summary.digest import Digest, one_line

# In fewer columns than these, the sides go under the title, and then only two figures fit.
_WIDE, _NARROW = 100, 60
_SPACED_ROWS = 15


def side_by_side(digests: list[Digest], encoding: str, width: int) -> Table:
    rows = [compared(digest) for digest in digests]
    titles, sides = list(map(_title, digests)), list(map(_sides, rows))
    if width < _WIDE:
        titles = [Text("\n").join(filter(None, parts)) for parts in zip(titles, sides, strict=True)]
    figures = {
        "Posts": [_figure(row.posts) for row in rows],
        "People": [_figure(row.people) for row in rows if width >= _NARROW],
        "Support": [_figure(row.support, "%") for row in rows if width >= _NARROW],
        "Attack": [_figure(row.attack, "%") for row in rows],
    }
    columns = {"Thread, and its largest theme": titles, **figures, "Sides": sides if width >= _WIDE else []}
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    table = Table(
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
        leading=len(rows) <= _SPACED_ROWS,
        caption=Text(f"\n{NOTE}", "dim") if "Attack" in columns else None,
        caption_justify="left",
    )
    for name in columns:
        table.add_column(name, justify="right" if name in figures else "left", no_wrap=name in figures, overflow="fold")
    for cells in zip(*columns.values(), strict=True):
        table.add_row(*(encodable(cell, encoding) for cell in cells))
    return table


def _title(digest: Digest) -> Text:
    themes = (f"\n{one_line(theme.name)}" for theme in digest.insight.themes[:1])
    return Text.assemble((one_line(digest.title, 90), Style(bold=True, link=digest.url)), *themes)


def _sides(row: Compared) -> Text:
    return Text("\n").join(Text.assemble((f"“{one_line(text, 60)}”\n", "dim"), count) for text, count in row.sides)


def _figure(value: int | None, unit: str = "") -> Text:
    return Text("" if value is None else f"{value:,}{unit}")
