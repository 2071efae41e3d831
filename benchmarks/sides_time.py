"""What one statement adds to the CPU time of mining.

python benchmarks/sides_time.py SOURCE [--threads N]
"""

import time
from itertools import islice

import click

import rejoinder
from rejoinder.thread import Thread


@click.command()
@click.argument("source")
@click.option("--threads", "size", default=20, show_default=True)
def main(source: str, size: int) -> None:
    threads = list(islice(rejoinder.read(source), size))
    posts = sum(len(thread.posts) for thread in threads)

    def seconds(chosen: list[Thread], *statements: str) -> float:
        # A new miner, so that no run finds the posts of another in its cache.
        miner = rejoinder.Miner(statements=statements)
        began = time.process_time()
        list(miner.pipe(chosen))
        return time.process_time() - began

    seconds(threads[:1])
    plain, asked = seconds(threads), seconds(threads, "This change will do more good than harm.")
    print(
        f"{posts:,} posts: {1000 * plain / posts:.1f} ms each by default, {1000 * asked / posts:.1f} with a statement"
    )
    print(f"One statement adds {100 * (asked / plain - 1):.0f}%")


if __name__ == "__main__":
    main()
