"""A shard's Parquet files: the threads' documents, and the tables that follow from them."""

import json
from pathlib import Path

from pyarrow.parquet import read_table

from rejoinder.errors import InputError
from rejoinder.export.tables.arrow import ParquetFile
from rejoinder.export.tables.catalogue import TABLES
from rejoinder.export.tables.columns import Table, typed
from rejoinder.sources.formats.corpus_folder import table_file
from rejoinder.thread import Thread, parse

_DOCUMENTS = Table(typed("string", "thread document"), lambda thread: [(thread.id, thread.to_json().decode())])
# A shard's `threads` file is stored last, so the other tables hold every thread that it lists.
# `replies` would only repeat the texts of `posts`.
STORED = {"documents": _DOCUMENTS} | {name: table for name, table in TABLES.items() if name != "replies"}

_SUBREDDIT = list(TABLES["threads"].columns).index("subreddit")
_GROUP_POSTS = 20_000


class Tables:
    """Collects one shard's Parquet files in memory."""

    def __init__(self) -> None:
        self._files = {name: ParquetFile(table) for name, table in STORED.items()}
        self._waiting = 0

    def add(self, thread: Thread, subreddit: str | None) -> None:
        for name, file in self._files.items():
            rows = STORED[name].rows(thread)
            if name == "threads" and subreddit:
                rows = [(*row[:_SUBREDDIT], subreddit, *row[_SUBREDDIT + 1 :]) for row in rows]
            file.add(rows)
        self._waiting += len(thread.posts)
        if self._waiting >= _GROUP_POSTS:
            self._waiting = 0
            for file in self._files.values():
                file.flush()

    def finish(self) -> dict[str, bytes]:
        return {name: file.finish() for name, file in self._files.items()}


def rebuilt(folder: Path, shard: int) -> dict[str, bytes]:
    """A stored shard's tables, made afresh from its documents. An earlier release wrote fewer, with fewer columns."""
    stored = []
    for name, column in (("documents", "document"), ("threads", "subreddit")):
        try:
            stored.append(read_table(file := table_file(folder, name, shard), columns=[column])[column].to_pylist())
        except (OSError, ValueError):
            raise InputError(f"{file} is missing or damaged; put it back, or make the corpus in a new folder") from None
    tables = Tables()
    for document, subreddit in zip(*stored, strict=True):
        tables.add(parse(json.loads(document)), subreddit)
    return {name: content for name, content in tables.finish().items() if name != "documents"}
