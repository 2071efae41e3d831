"""Tables with true types: as Arrow, and as Parquet files."""

import io
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from rejoinder.export.tables.catalogue import TABLES
from rejoinder.export.tables.columns import Row, Table, Type
from rejoinder.extras import needs_extra
from rejoinder.sources.times import moment
from rejoinder.thread import Thread

with needs_extra("tables"):
    import pyarrow as pa

_TYPES: dict[Type, pa.DataType] = {
    "string": pa.string(),
    "long": pa.int64(),
    "double": pa.float64(),
    "boolean": pa.bool_(),
    # Times are in UTC. A zone in the column would make DuckDB's dates depend on where the query is run.
    "time": pa.timestamp("us"),
    "strings": pa.list_(pa.field("element", pa.string())),
}
# Unless it is told these, pandas turns whole numbers with a gap into floats, and truth values into objects.
_IN_PANDAS: dict[Type, tuple[str, str]] = {"long": ("int64", "Int64"), "boolean": ("bool", "boolean")}
_GROUP_ROWS = 20_000


class ParquetFile:
    """Takes rows, and gives the file's bytes as they are ready."""

    def __init__(self, table: Table) -> None:
        from pyarrow.parquet import ParquetWriter

        self._schema = _schema(table)
        self._rows: list[Row] = []
        self._out = io.BytesIO()
        self._writer = ParquetWriter(self._out, self._schema, compression="zstd")

    def add(self, rows: Iterable[Row]) -> None:
        self._rows += rows
        if len(self._rows) >= _GROUP_ROWS:
            self.flush()

    def take(self) -> bytes:
        ready = self._out.getvalue()
        self._out.seek(0)
        self._out.truncate()
        return ready

    def finish(self) -> bytes:
        self.flush()
        self._writer.close()
        return self.take()

    def flush(self) -> None:
        if self._rows:
            self._writer.write_batch(_batch(self._rows, self._schema))
            self._rows.clear()


def parquet(threads: Iterable[Thread], name: str) -> Iterator[bytes]:
    file = ParquetFile(TABLES[name])
    for thread in threads:
        file.add(TABLES[name].rows(thread))
        yield file.take()
    yield file.finish()


def to_arrow(threads: Iterable[Thread], table: Table) -> pa.Table:
    rows, schema = chain.from_iterable(map(table.rows, threads)), _schema(table)
    groups = iter(lambda: list(islice(rows, _GROUP_ROWS)), [])
    return pa.Table.from_batches((_batch(group, schema) for group in groups), schema)


def _schema(table: Table) -> pa.Schema:
    described = [
        {"name": name, "field_name": name, "pandas_type": kinds[0], "numpy_type": kinds[1], "metadata": None}
        for name, type in table.columns.items()
        if (kinds := _IN_PANDAS.get(type))
    ]
    notes = {"pandas": json.dumps({"index_columns": [], "column_indexes": [], "columns": described})}
    notes |= {"caution": table.caution} if table.caution else {}
    return pa.schema(((name, _TYPES[type]) for name, type in table.columns.items()), notes)


def _batch(rows: Sequence[Row], schema: pa.Schema) -> pa.RecordBatch:
    return pa.record_batch(list(map(_column, zip(*rows, strict=True), schema.types)), schema)


def _column(values: tuple[Any, ...], type: pa.DataType) -> pa.Array:
    # Documents may hold any text as a time and any number as a count. What does not fit stays in the document alone.
    if type == _TYPES["time"]:
        return pa.array(map(moment, values), type)
    if type == _TYPES["long"]:
        return pa.array([value if value is None or abs(value) < 2**63 else None for value in values], type)
    return pa.array(values, type)
