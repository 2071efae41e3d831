"""The CPU time of insight beside mining, on a large thread and on one ten times its size.

    rejoinder mine $DATA/bench/hn-large.jsonl.gz -o mined.json
    python benchmarks/insight.py mined.json

"Cold" reads every text. "Warm" has seen them, as after a new comment in a live thread.
"""

from collections.abc import Callable
from statistics import median
from time import process_time

import click

import rejoinder
from rejoinder.export.summary.markdown import render
from rejoinder.insight import analyse
from rejoinder.insight.passages import passages
from rejoinder.insight.terms import gist, terms
from rejoinder.insight.themes.phrases import phrases
from rejoinder.thread import Post, Thread, Tree, check

MINED_SAMPLE = 200


def seconds(work: Callable[[], object]) -> float:
    start = process_time()
    work()
    return process_time() - start


def enlarged(thread: Thread, times: int) -> Thread:
    """The same root, with every reply repeated by another author in a text that no cache has seen."""
    root = Tree(thread).root
    shared = {root.id, *(unit.id for unit in thread.units if unit.post == root.id)}
    big = thread.model_copy(deep=True)
    for copy in range(1, times):

        def renamed(record, *fields, copy=copy, **changes):
            ids = {name: getattr(record, name) for name in fields}
            return record.model_copy(update={n: f"{copy}/{id}" for n, id in ids.items() if id not in shared} | changes)

        replies = (post for post in thread.posts if post is not root)
        big.posts += [renamed(post, "id", "parent", "author", text=post.text + " " * copy) for post in replies]
        big.units += [renamed(unit, "id", "post") for unit in thread.units if unit.id not in shared]
        big.links += [renamed(link, "source", "target") for link in thread.links if link.source not in shared]
    return check(big)


def conceding(replies: int) -> Thread:
    root = " ".join(f"Reason number {n} for banning cars is that streets would be safer." for n in range(replies))
    said = (f"I stand corrected. Street {n} would be safer without cars." for n in range(replies))
    posts = [Post(id=str(n), parent="root", author=str(n), text=text) for n, text in enumerate(said)]
    return Thread(id="conceding", posts=[Post(id="root", parent=None, text=root), *posts])


def afresh(thread: Thread) -> float:
    for cached in (passages, gist, terms, phrases):
        cached.cache_clear()
    return seconds(lambda: analyse(thread.model_copy(update={"insight": None})))


@click.command()
@click.argument("mined")
def main(mined: str) -> None:
    thread = next(iter(rejoinder.read(mined)))
    tree = Tree(thread)
    sample = Thread(id="sample", title=thread.title, posts=list(tree.walk())[:MINED_SAMPLE])
    miner = rejoinder.Miner(layers=["polarity", "links"])
    miner.mine(Thread(id="warm-up", posts=sample.posts[:2]))
    per_post = seconds(lambda: miner.mine(sample)) / len(sample.posts)
    print(f"Mining: {1 / per_post:.0f} posts a CPU-second, on the first {len(sample.posts)}")
    for sized in (thread, enlarged(thread, 10)):
        cold, analysed = afresh(sized), analyse(sized)
        warm = median(seconds(lambda it=analysed: analyse(it)) for _ in range(3))
        share = cold / (per_post * len(sized.posts))
        print(f"{len(sized.posts):,} posts: cold {cold:.2f} s ({share:.1%} of mining), warm {1000 * warm:.0f} ms")
    for size in (200, 2000):
        print(f"A long root and {size:,} replies that concede: {afresh(conceding(size)):.2f} s")
    analysed = analyse(thread)
    print(f"Markdown of {len(thread.posts):,} posts: {1000 * seconds(lambda: render([analysed])):.0f} ms")
    pairs = [Thread(id="pair", posts=[tree.root, post]) for post in tree.replies[tree.root.id]]
    passages.cache_clear()
    print(f"Two-post threads: {1000 * seconds(lambda: list(map(analyse, pairs))) / len(pairs):.2f} ms each")


if __name__ == "__main__":
    main()
