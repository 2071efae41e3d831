"""A blind reading check of each mined thread's top five key points against its five most answered comments.

python benchmarks/reading_check.py mined.jsonl                        # the quotes, shuffled together and numbered
python benchmarks/reading_check.py mined.jsonl --verdicts verdicts.txt  # the share of each list that passes

The verdicts are the numbers of the quotes that pass, with "7=3" for a quote 7 that passes but repeats quote 3.
Repeats count against a list only if it holds both.
"""

import random
from collections import Counter, defaultdict
from itertools import count
from pathlib import Path

import click

import rejoinder
from rejoinder.export.summary.digest import Digest, one_line
from rejoinder.insight import analyse
from rejoinder.insight.passages import passages
from rejoinder.thread import Thread, Tree

TOP = 5
OPENING_CHARACTERS = 1200


def lists(thread: Thread) -> dict[str, list[str]]:
    """Each system's quotes, with the side that it puts them on."""
    digest, tree = Digest(analyse(thread)), Tree(thread)
    points = [f"[{point.side or ''}] {digest.said(point.quote).text}" for point in digest.insight.key_points[:TOP]]
    replies = [post for post in thread.posts if post is not tree.root and passages(post.text)]
    answered = []
    for post in sorted(replies, key=lambda post: -len(tree.replies[post.id]))[:TOP]:
        stance = digest.insight.stance.get(post.id) if digest.insight.two_sided else None
        side = stance and abs(stance.pro - stance.con) >= 0.4 and ("for" if stance.pro > stance.con else "against")
        answered.append(f"[{side or ''}] {one_line(post.text[passages(post.text)[0].start :])}")
    return {"Key points": points, "Most answered": answered}


@click.command()
@click.argument("mined")
@click.option("--verdicts", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(mined: str, verdicts: Path | None) -> None:
    point_of = {int(word.split("=")[0]): int(word.split("=")[-1]) for word in _words(verdicts)}
    numbers = count(1)
    passed: defaultdict[str, Counter[str]] = defaultdict(Counter)
    shown: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for thread in rejoinder.read(mined):
        found = lists(thread)
        quotes = sorted({quote for quotes in found.values() for quote in quotes})
        random.Random(thread.id).shuffle(quotes)
        number = dict(zip(quotes, numbers, strict=False))
        if not verdicts:
            print(f"\n# {thread.id}: {one_line(Tree(thread).root.text, OPENING_CHARACTERS)}")
            print(*(f"{number[quote]} {quote}" for quote in quotes), sep="\n")
        for system, own in found.items():
            for part in (thread.id.split("-")[0], "all"):
                passed[system][part] += len({point_of[number[quote]] for quote in own if number[quote] in point_of})
                shown[system][part] += len(own)
    for system in shown if verdicts else ():
        print(system, *(f"{part}: {passed[system][part]} of {size}" for part, size in shown[system].items()), sep="; ")


def _words(path: Path | None) -> list[str]:
    return path.read_text(encoding="utf-8").split() if path else []


if __name__ == "__main__":
    main()
