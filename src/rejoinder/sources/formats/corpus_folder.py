"""The folders that `rejoinder corpus` writes. Beside the tables for queries they hold each thread's document."""

import json
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from rejoinder.errors import InputError
from rejoinder.extras import needs_extra
from rejoinder.sources.options import Options
from rejoinder.thread import Thread, parse

MANIFEST = "rejoinder-corpus.json"
VERSION = 1

_BATCH_THREADS = 16


def claims_folder(path: Path) -> bool:
    return (path / MANIFEST).is_file()


def read_folder(path: Path, options: Options) -> Iterator[Thread]:
    manifest = read_manifest(path)
    if manifest["finished"]:
        files = [table_file(path, "documents", shard) for shard in range(manifest["shards"])]
    else:
        options.report(InputError(f"{path}: this corpus is not finished; run its `rejoinder corpus` command again"))
        files = sorted((path / "documents").glob("*.parquet"))
    for file in files:
        try:
            yield from _threads(file, options.threads)
        except (OSError, ValueError, KeyError):
            options.report(InputError(f"{file} is missing or damaged; copy it again"))


def read_manifest(folder: Path) -> dict[str, Any]:
    """What a corpus was made from, and how far it has come."""
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
        if manifest["version"] != VERSION:
            raise InputError(f"{folder}: the corpus has version {manifest['version']}; upgrade Rejoinder to use it")
        if {"recipe", "finished", "shards", "ledger"} <= manifest.keys():
            return manifest
    except (ValueError, KeyError, TypeError):
        pass
    raise InputError(f"{folder}: its {MANIFEST} is damaged; copy it again, or make the corpus in a new folder")


def table_file(folder: Path, table: str, shard: int) -> Path:
    return folder / table / f"{shard:06}.parquet"


def _threads(file: Path, wanted: Collection[str]) -> Iterator[Thread]:
    with needs_extra("corpus"):
        from pyarrow.parquet import ParquetFile

    with ParquetFile(file) as table:
        if wanted and set(wanted).isdisjoint(table.read(["thread"])["thread"].to_pylist()):
            return
        for batch in table.iter_batches(_BATCH_THREADS):
            for row in batch.to_pylist():
                if not wanted or row["thread"] in wanted:
                    yield parse(json.loads(row["document"]))
