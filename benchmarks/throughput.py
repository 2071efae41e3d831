"""Start-up time, peak memory, and the whole analysis beside the polarity alone of PolArg's baseline recipe.

    python benchmarks/throughput.py $DATA --threads 20

The baseline is distilroberta-base as a cross-encoder in PyTorch fp32, in length-sorted batches of pairs of up to 512
tokens. Its head is untrained, which costs the same. It runs with the fastest of several batch sizes and ways to use
the cores, and is credited with every post, also those with no parent. Loading a model is not timed.
"""

import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import click

import rejoinder
from rejoinder.parallel import cores
from rejoinder.thread import Thread, Tree

PARTS = ("startup", "memory", "speed")
STARTS = 5
BATCH_TOKENS = (512, 2048)
TRIAL_PAIRS = 24
TURNS = 10


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", "parts", multiple=True, type=click.Choice(PARTS), default=PARTS, help="Measure only this.")
@click.option("--threads", type=click.IntRange(1), help="Time only the first N threads of bench/hn.")
@click.option("--base", default="distilbert/distilroberta-base", help="The baseline's model: a name or a folder.")
@click.option("--model", "others", multiple=True, metavar="DIR", help="Also time this model, on a smaller sample.")
@click.option("--model-posts", default=40, show_default=True, help="The size of that sample.")
def main(
    data: Path, parts: Sequence[str], threads: int | None, base: str, others: Sequence[str], model_posts: int
) -> None:
    print(f"{cores()} cores")
    # Commands come first: a child's peak memory starts from its parent's, which is still small here.
    if "startup" in parts:
        for word in ("--help", "demo"):
            times = [run_command(word)[0] for _ in range(STARTS)]
            print(f"rejoinder {word}: {statistics.median(times):.2f} s (median of {STARTS}, slowest {max(times):.2f})")
    if "memory" in parts:
        with tempfile.TemporaryDirectory() as folder:
            seconds, megabytes = run_command("mine", data / "bench/hn-large.jsonl.gz", "-o", Path(folder, "out.jsonl"))
        print(f"rejoinder mine bench/hn-large: {seconds:.1f} s, peak memory {megabytes:.0f} MB")
    if "speed" in parts:
        sample = list(itertools.islice(rejoinder.read(data / "bench/hn.jsonl.gz"), threads))
        print(f"bench/hn: {len(sample)} threads, {count_posts(sample):,} posts")
        ours, theirs = side_by_side(base, sample)
        print(f"  whole analysis: {ours:.1f} posts/s")
        print(f"  baseline, polarity alone: {theirs:.1f} posts/s\n  ratio: {ours / theirs:.2f}", flush=True)
        for folder in others:
            few = first_posts(sample, model_posts)
            ours, theirs = mining_speed(None, few), mining_speed(folder, few)
            print(f"first {count_posts(few)} posts: shipped {ours:.1f} posts/s, {folder} {theirs:.2f} posts/s")
            print(f"  ratio: {ours / theirs:.1f}")


def run_command(*words: str | Path) -> tuple[float, float]:
    """The seconds and the peak megabytes of one `rejoinder` command."""
    began = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "rejoinder", *words], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"rejoinder {words[0]} failed")
    return time.perf_counter() - began, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def warm_miner(model: str | None, threads: list[Thread]) -> rejoinder.Miner:
    miner = rejoinder.Miner(model)
    list(miner.pipe(first_posts(threads, 3)))
    return miner


def mining_speed(model: str | None, threads: list[Thread]) -> float:
    miner = warm_miner(model, threads)
    return count_posts(threads) / seconds_of(lambda: list(miner.pipe(threads)))


def side_by_side(base: str, threads: list[Thread]) -> tuple[float, float]:
    """Our posts per second and the baseline's. They take turns, since a shared machine's speed drifts."""
    import torch

    from rejoinder.training.reference.cross_encoder import judge_in_batches, untrained

    encoder = untrained(base)

    def judge(pairs: list[tuple[str, str]], workers: int, batch_tokens: int) -> None:
        # The pairs come sorted by length, so dealing them out in turn gives each worker an equal load.
        shares = [pairs[worker::workers] for worker in range(workers)]
        with ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=[cores() // workers]) as pool:
            list(pool.map(partial(judge_in_batches, encoder, batch_tokens=batch_tokens), shares))

    pairs = [
        (parent.text, post.text)
        for tree in map(Tree, threads)
        for post in tree.walk()
        if (parent := tree.parent(post)) and parent.text and post.text
    ]
    pairs.sort(key=lambda pair: len(pair[0]) + len(pair[1]))
    # Pairs of like length, as in the real batches, and rather long, because that is where the time goes.
    trial = pairs[2 * len(pairs) // 3 :][:TRIAL_PAIRS]
    judge(trial[:4], 1, BATCH_TOKENS[0])
    settings = itertools.product({1, cores()}, BATCH_TOKENS)
    workers, batch_tokens = min(settings, key=lambda setting: seconds_of(partial(judge, trial, *setting)))
    print(f"  baseline's best settings: workers {workers}, batches of {batch_tokens} tokens", flush=True)
    miner = warm_miner(None, threads)
    ours = theirs = 0.0
    for turn in range(TURNS):
        ours += seconds_of(partial(list, miner.pipe(threads[turn::TURNS])))
        theirs += seconds_of(partial(judge, pairs[turn::TURNS], workers, batch_tokens))
    torch.set_num_threads(cores())
    return count_posts(threads) / ours, count_posts(threads) / theirs


def first_posts(threads: list[Thread], count: int) -> list[Thread]:
    """The threads, cut off after this many posts in reading order."""
    kept = []
    for thread in threads:
        if posts := list(itertools.islice(Tree(thread).walk(), count - count_posts(kept))):
            kept.append(thread.model_copy(update={"posts": posts}))
    return kept


def count_posts(threads: list[Thread]) -> int:
    return sum(len(thread.posts) for thread in threads)


def seconds_of(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


if __name__ == "__main__":
    main()
