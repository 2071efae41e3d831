"""Time each table as a data frame.

    python benchmarks/tables.py $DATA/bench/hn.jsonl.gz [--posts 100000] [--threads 5]

A few threads are mined, and copied until there are enough posts. Importing pandas is not timed.
"""

import argparse
import time
from itertools import cycle, islice

import rejoinder
from rejoinder.export.tables.catalogue import TABLES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("--posts", type=int, default=100_000)
    parser.add_argument("--threads", type=int, default=5)
    options = parser.parse_args()
    miner = rejoinder.Miner(statements=["This is a good idea."])
    mined = [thread.to_json() for thread in miner.pipe(islice(rejoinder.read(options.source), options.threads))]
    threads, posts = [], 0
    for document in cycle(mined):
        if posts >= options.posts:
            break
        threads.append(rejoinder.Thread.model_validate_json(document))
        posts += len(threads[-1].posts)
    print(f"{posts:,} posts and {sum(len(thread.units) for thread in threads):,} units in {len(threads):,} threads\n")
    print("| Table | As | Rows | Seconds | CPU seconds |\n|---|---|---|---|---|")
    for name, to in [("posts", "polars"), *((name, "pandas") for name in TABLES)]:
        rejoinder.table(threads[0], name, to=to)
        began, used = time.perf_counter(), time.process_time()
        rows = len(rejoinder.table(threads, name, to=to))
        print(f"| {name} | {to} | {rows:,} | {time.perf_counter() - began:.2f} | {time.process_time() - used:.2f} |")


if __name__ == "__main__":
    main()
