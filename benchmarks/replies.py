"""How often inference finds the labelled parent in flat threads, beside two baselines, and what it costs.

Run from the checkout: python -m benchmarks.replies $DATA/summaries/mixed.dev.jsonl.gz
"""

import argparse
import time
from itertools import cycle, islice

import rejoinder
from rejoinder.mining.replies import with_parents
from rejoinder.thread import Post, Thread


def flattened(thread: Thread, replies: list[Post]) -> Thread:
    root = thread.posts[0]
    hung = [post.model_copy(update={"parent": root.id, "parent_by": None}) for post in replies]
    return Thread(id=thread.id, flat=True, posts=[root, *hung])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", help="Threads marked `flat`, with true parents.")
    threads = [thread for thread in rejoinder.read(parser.parse_args().labelled) if thread.flat]
    found: dict[str, list[bool]] = {"opening post": [], "comment before": [], "inferred": [], "  of those moved": []}
    for thread in threads:
        guesses = with_parents(flattened(thread, thread.posts[1:])).posts
        for before, post, guess in zip(thread.posts, thread.posts[1:], guesses[1:], strict=False):
            found["opening post"].append(post.parent == thread.posts[0].id)
            found["comment before"].append(post.parent == before.id)
            found["inferred"].append(post.parent == guess.parent)
            found["  of those moved"] += [post.parent == guess.parent] * (guess.parent != thread.posts[0].id)
    for name, right in found.items():
        print(f"{name:18} {sum(right) / len(right):6.1%} of {len(right):,}")

    for size in (2_000, 20_000):
        replies = islice(cycle(post for thread in threads for post in thread.posts[1:]), size)
        long = flattened(threads[0], [post.model_copy(update={"id": f"c{n}"}) for n, post in enumerate(replies)])
        start = time.process_time()
        with_parents(long)
        print(f"{size:6,} comments {1000 * (time.process_time() - start) / size:.2f} ms of CPU each")


if __name__ == "__main__":
    main()
