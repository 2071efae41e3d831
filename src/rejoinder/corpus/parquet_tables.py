"""Mined threads as Parquet tables. Posts and units have the columns of the CSV export."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from pyarrow.parquet import ParquetWriter

from rejoinder.export.graphs.graph import graphs
from rejoinder.export.tables.columns import EDGE_COLUMNS, NODE_COLUMNS, Rows
from rejoinder.sources.assembly import ABSENT, REPLIED_TO
from rejoinder.sources.times import iso_time, moment
from rejoinder.thread import POLARITIES, Thread, Tree
from rejoinder.thread.insight import Quote

_TYPES = {"string": pa.string(), "long": pa.int64(), "double": pa.float64(), "bool": pa.bool_()}
# Times are in UTC. A zone in the column would make DuckDB's dates depend on where the query is run.
_TIME = pa.timestamp("us")
_GROUP_POSTS = 20_000


def _schema(*parts: dict[str, str]) -> pa.Schema:
    return pa.schema((name, _TIME if name == "time" else _TYPES[type]) for part in parts for name, type in part.items())


def _typed(type: str, names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), type)


# A shard's `threads` file is stored last, so the other tables hold every thread that it lists.
SCHEMAS = {
    "documents": _schema(_typed("string", "thread document")),
    "posts": _schema({**NODE_COLUMNS["post"]}),
    "units": _schema({**NODE_COLUMNS["unit"]}),
    "links": _schema(_typed("string", "thread source target source_post target_post"), {**EDGE_COLUMNS}),
    "key_points": _schema(
        {"thread": "string", "rank": "long"},
        _typed("string", "post unit author text side"),
        _typed("long", "authors supporters attackers"),
        _typed("string", "rebuttal_post rebuttal"),
    ),
    "threads": _schema(
        _typed("string", "thread title url platform subreddit author time"),
        _typed("long", "votes posts missing unread depth support attack neutral unjudged units links"),
        _typed("bool", "has_opening two_sided"),
    ),
}


class Tables:
    """Collects one shard's Parquet files in memory."""

    def __init__(self) -> None:
        self._rows: dict[str, list[tuple[object, ...]]] = {table: [] for table in SCHEMAS}
        self._files = {table: pa.BufferOutputStream() for table in SCHEMAS}
        self._writers = {
            table: ParquetWriter(self._files[table], schema, compression="zstd") for table, schema in SCHEMAS.items()
        }

    def add(self, thread: Thread, subreddit: str | None) -> None:
        tree = Tree(thread)
        [posts], [units] = graphs([thread], "post"), graphs([thread], "unit")
        rows = Rows(posts)
        self._rows["documents"].append((thread.id, thread.to_json().decode()))
        self._rows["posts"] += map(rows.of, posts.nodes)
        self._rows["units"] += map(rows.of, units.nodes)
        self._rows["links"] += (
            (thread.id, edge.source.id, edge.target.id, edge.source.post.id, edge.target.post.id, *edge.labels.values())
            for edge in units.edges
        )
        self._rows["key_points"] += _key_points(tree)
        self._rows["threads"].append(_thread(tree, subreddit))
        if len(self._rows["posts"]) >= _GROUP_POSTS:
            self._flush()

    def finish(self) -> dict[str, bytes]:
        self._flush()
        for writer in self._writers.values():
            writer.close()
        return {table: bytes(file.getvalue()) for table, file in self._files.items()}

    def _flush(self) -> None:
        for table, rows in self._rows.items():
            if rows:
                columns = list(map(_column, zip(*rows, strict=True), SCHEMAS[table].types))
                self._writers[table].write_batch(pa.record_batch(columns, SCHEMAS[table]))
                rows.clear()


def _column(values: tuple[Any, ...], type: pa.DataType) -> pa.Array:
    # Documents may hold any text as a time and any number as a count. What does not fit stays in the document alone.
    if type == _TIME:
        return pa.array(map(moment, values), type)
    if type == pa.int64():
        return pa.array([value if value is None or abs(value) < 2**63 else None for value in values], type)
    return pa.array(values, type)


def _thread(tree: Tree, subreddit: str | None) -> tuple[object, ...]:
    thread, root = tree.thread, tree.root
    began = min(filter(None, (iso_time(post.time) for post in thread.posts)), default=None)
    polarities = Counter(post.polarity for post in thread.posts if post.parent is not None)
    return (
        *(thread.id, thread.title, thread.url, thread.platform, subreddit, root.author, began),
        *(root.votes, len(thread.posts), sum(post.missing is not None for post in thread.posts)),
        sum(gap.count or 0 for gap in thread.gaps if gap.reason != REPLIED_TO),
        max(tree.depth.values()),
        *(polarities[polarity] for polarity in (*POLARITIES, None)),
        *(len(thread.units), len(thread.links), root.missing != ABSENT, thread.insight and thread.insight.two_sided),
    )


def _key_points(tree: Tree) -> Iterator[tuple[object, ...]]:
    def words(quote: Quote) -> str:
        return tree.posts[quote.post].text[quote.start : quote.end]

    for rank, point in enumerate(tree.thread.insight.key_points if tree.thread.insight else (), 1):
        quote, rebuttal = point.quote, point.rebuttal
        yield (
            *(tree.thread.id, rank, quote.post, quote.unit, tree.posts[quote.post].author, words(quote), point.side),
            *(point.authors, point.supporters, point.attackers),
            *((rebuttal.post, words(rebuttal)) if rebuttal else (None, None)),
        )
