"""CSV tables, for spreadsheets and data frames."""

import csv
import io
from collections.abc import Iterable, Iterator

from rejoinder.export.formats import Level
from rejoinder.export.graphs.graph import graphs
from rejoinder.export.tables.columns import EDGE_COLUMNS, NODE_COLUMNS, Rows
from rejoinder.sources.plumbing.rows import FORMULA
from rejoinder.thread import Thread

# Without the byte order mark, Excel reads UTF-8 as the local code page.
_MARK = "\ufeff"


def nodes(threads: Iterable[Thread], level: Level) -> Iterator[str]:
    """A row for each post or unit."""
    yield _MARK + _lines([NODE_COLUMNS[level]])
    for graph in graphs(threads, level):
        yield _lines(map(Rows(graph).of, graph.nodes))


def links(threads: Iterable[Thread], level: Level) -> Iterator[str]:
    """A row for each reply or link, with what is said at both ends."""
    ends = ["source_author", "target_author", "source_text", "target_text"]
    yield _MARK + _lines([["thread", "source", "target", *EDGE_COLUMNS, *ends]])
    for graph in graphs(threads, level):
        for edge in graph.edges:
            source, target = edge.source, edge.target
            said = source.post.author, target.post.author, source.text, target.text
            yield _lines([(graph.thread.id, source.id, target.id, *edge.labels.values(), *said)])


def _lines(rows: Iterable[Iterable[object]]) -> str:
    out = io.StringIO()
    csv.writer(out).writerows(
        [f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell for cell in row] for row in rows
    )
    return out.getvalue()
