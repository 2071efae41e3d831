"""The third step, for one shard: bytes in and bytes out, so that it can run anywhere and be run again."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple

from rejoinder.corpus.ledger import BROKEN, Ledger, Reject
from rejoinder.corpus.parquet_tables import Tables
from rejoinder.corpus.pieces import to_thread
from rejoinder.corpus.sharding import unpacked
from rejoinder.errors import ModelError
from rejoinder.miner import Miner, OnPost
from rejoinder.sources.filters import Filters
from rejoinder.thread import Thread


class Mined(NamedTuple):
    tables: dict[str, bytes]
    ledger: Ledger
    rejects: list[Reject]


def mine_shard(shard: bytes, filters: Mapping[str, Any], miner: Miner, on_post: OnPost | None = None) -> Mined:
    ledger, tables, sieve = Ledger(), Tables(), Filters(**filters)
    rejects: list[Reject] = []
    # Kept apart, since how far reading runs ahead of mining depends on the number of cores.
    failures: list[Reject] = []
    subreddits = {}

    def threads() -> Iterator[Thread]:
        for rows in unpacked(shard):
            if thread := to_thread(rows, ledger, rejects):
                subreddits[thread.id] = next((row.subreddit for row in rows if row.subreddit), None)
                yield thread

    def set_aside(thread: Thread, error: Exception) -> None:
        if isinstance(error, ModelError | MemoryError):
            # The thread is not to blame, and a rerun would never come back to a rejected one.
            raise error
        cause = f"{type(error).__name__}: {error}".splitlines()[0][:300].encode(errors="replace").decode()
        failures.append(Reject(thread=thread.id, reason=f"mining failed ({cause}); report this as a bug"))
        ledger.left_out[BROKEN] += len(thread.posts)

    for thread in miner.pipe(sieve.pipe(threads()), on_post=on_post, on_error=set_aside):
        tables.add(thread, subreddits[thread.id])
        ledger.threads += 1
        ledger.written += len(thread.posts)
    ledger.left_out += sieve.removed
    return Mined(tables.finish(), ledger, rejects + failures)


@dataclass(frozen=True)
class MinerSpec:
    """What another process or machine needs to make the same miner."""

    model: str | None
    keep: tuple[str, ...]
    layers: tuple[str, ...]
    statements: tuple[str, ...]
    device: str
    hash: str
    version: str


def mine_elsewhere(shard: bytes, filters: Mapping[str, Any], spec: MinerSpec, workers: int) -> Mined:
    return mine_shard(shard, filters, _miner(spec, workers))


@cache
def _miner(spec: MinerSpec, workers: int) -> Miner:
    miner = Miner(
        spec.model, statements=spec.statements, keep=spec.keep, layers=spec.layers, device=spec.device, workers=workers
    )
    if (miner.model.hash, version("rejoinder")) != (spec.hash, spec.version):
        raise ModelError("a worker has another model or version of Rejoinder; install the same on every node")
    return miner
