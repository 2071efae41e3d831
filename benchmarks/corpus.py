"""Corpus mode: the time and memory of regrouping, and its mining speed beside that of `mine`.

    python benchmarks/corpus.py regroup --comments 500000 --comments 5000000
    python benchmarks/corpus.py mining $DATA/threads/pushshift/RC_2006-01.bz2

CPU seconds and memory are those of the command and its workers together.
"""

import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import click
import psutil
from xopen import xopen

import rejoinder
from rejoinder.parallel import cores
from rejoinder.sources.formats.corpus_folder import read_manifest

WORDS = "the of cars should be banned because people cannot walk far and I think that is not fair to anyone at all"
COMMENTS_PER_THREAD = 20
# Threads that are being commented on at any one time.
OPEN_THREADS = 20_000


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


@click.group(help=__doc__)
def main() -> None:
    print(f"{cores()} cores")


@main.command()
@click.option("--comments", "sizes", type=int, multiple=True, default=[500_000, 5_000_000])
def regroup(sizes: list[int]) -> None:
    """Run the command on generated dumps until every shard is cut."""
    for size in sizes:
        with tempfile.TemporaryDirectory() as name:
            dump, folder = Path(name, "RC.zst"), Path(name, "corpus")
            with xopen(dump, "wt", compresslevel=1) as out:
                out.writelines(generated(size))
            cost = run("corpus", dump, "-o", folder, until=(folder / ".rejoinder-work/regroup.done").exists)
            sharded = sum(json.loads((folder / ".rejoinder-work/regroup.sizes").read_bytes()))
            print(
                f"{sharded:,} comments ({dump.stat().st_size / 1e6:.0f} MB): {cost.seconds:.0f} s, "
                f"{cost.cpu_seconds:.0f} CPU s ({cost.cpu_seconds / size * 1e6:.1f} for a million), "
                f"peak memory {cost.megabytes:.0f} MB",
                flush=True,
            )


@main.command()
@click.argument("dumps", nargs=-1, required=True)
def mining(dumps: tuple[str, ...]) -> None:
    """Run `mine` and `corpus` on the same dumps, from start to exit, and compare their threads."""
    with tempfile.TemporaryDirectory() as name:
        outputs = {"mine": Path(name, "mined.jsonl"), "corpus": Path(name, "corpus")}
        costs = {command: run(command, *dumps, "-o", output) for command, output in outputs.items()}
        mined, stored = (sorted(thread.to_json() for thread in rejoinder.read(path)) for path in outputs.values())
        posts = read_manifest(outputs["corpus"])["ledger"]["read"]
        size = sum(file.stat().st_size for file in outputs["corpus"].rglob("*.parquet"))
    print(
        f"{posts:,} posts in {len(mined):,} threads; same bytes: {mined == stored}; tables {size / posts:.0f} B a post"
    )
    for command, cost in costs.items():
        print(
            f"{command}: {cost.seconds:.1f} s, {cost.cpu_seconds:.1f} CPU s, {posts / cost.seconds:.1f} posts/s, "
            f"{posts / cost.cpu_seconds * 3600:,.0f} posts a core-hour, peak memory {cost.megabytes:.0f} MB"
        )
    mine, corpus = costs.values()
    print(
        f"corpus / mine: {mine.seconds / corpus.seconds:.0%}, by CPU time {mine.cpu_seconds / corpus.cpu_seconds:.0%}"
    )


def generated(size: int) -> Iterator[str]:
    """Comments shaped like Pushshift's, of about 200 characters, with their threads interleaved."""
    chance = random.Random(0)
    phrases = [" ".join(chance.choices(WORDS.split(), k=chance.randint(2, 26))) for _ in range(50_000)]
    latest: dict[int, int] = {}
    for number in range(size):
        thread = number // COMMENTS_PER_THREAD + chance.randrange(OPEN_THREADS)
        parent = f"t1_{latest[thread]:x}" if thread in latest and chance.random() < 0.6 else f"t3_{thread:x}"
        latest[thread] = number
        yield (
            f'{{"id":"{number:x}","link_id":"t3_{thread:x}","parent_id":"{parent}","subreddit":"r{thread % 500}",'
            f'"author":"user{chance.randrange(10**6)}","body":"{". ".join(chance.choices(phrases, k=3))}.",'
            f'"created_utc":{1_700_000_000 + number // 100},"score":{number % 17},"controversiality":0,"gilded":0,'
            '"edited":false,"stickied":false,"distinguished":null,"author_flair_text":null,"retrieved_on":1710000000}\n'
        )


def run(*words: str | Path, until: Callable[[], bool] = lambda: False) -> Cost:
    began, before, peak = time.perf_counter(), cpu_seconds(), 0
    with psutil.Popen([sys.executable, "-m", "rejoinder", *words], stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not until():
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(one.memory_info().rss for one in [process, *process.children()]))
            time.sleep(0.1)
        if process.returncode:
            raise click.ClickException(process.stderr.read())
        if process.returncode is None:
            process.kill()
    return Cost(time.perf_counter() - began, cpu_seconds() - before, peak / 1e6)


def cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


if __name__ == "__main__":
    main()
