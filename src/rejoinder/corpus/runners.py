"""Where shards are mined. A runner takes shards as it needs them and gives results as they come, in any order."""

from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice
from typing import Any

from rejoinder.corpus.processes import process_pool
from rejoinder.corpus.shard_mining import Mined, MinerSpec, mine_elsewhere, mine_shard
from rejoinder.miner import Miner, OnPost
from rejoinder.parallel import cores

Shards = Iterable[tuple[int, bytes]]
Results = Generator[tuple[int, Mined]]

# Between passes of the model a miner needs Python's lock, so a process cannot keep many more cores busy.
_CORES_PER_PROCESS = 4
# With fewer, processes would stand idle for much of the run while the last shards end.
_SHARDS_PER_PROCESS = 8


def on_this_machine(
    shards: Shards, count: int, filters: Mapping[str, Any], miner: Miner, spec: MinerSpec, on_post: OnPost
) -> Results:
    processes = min(cores() // _CORES_PER_PROCESS, count // _SHARDS_PER_PROCESS)
    if processes < 2:
        for number, shard in shards:
            yield number, mine_shard(shard, filters, miner, on_post)
        return
    workers = -(-cores() // processes)
    with process_pool(processes) as pool:
        yield from as_finished(
            shards, lambda shard: pool.submit(mine_elsewhere, shard, filters, spec, workers), lambda: processes + 1
        )


def as_finished(shards: Shards, submit: Callable[[bytes], Future[Mined]], room: Callable[[], int]) -> Results:
    """Keep up to `room()` shards under way. That is asked again now and then, since a cluster can grow."""
    waiting = iter(shards)
    running: dict[Future[Mined], int] = {}
    while True:
        running |= {submit(shard): number for number, shard in islice(waiting, max(room() - len(running), 0))}
        if not running:
            return
        for future in wait(running, timeout=10, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future.result()
