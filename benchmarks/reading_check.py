"""A blind reading of mined threads' theme names, quotes and answers.

    python benchmarks/reading_check.py mined.jsonl > items.txt            # the brief and the numbered items
    python benchmarks/reading_check.py mined.jsonl --verdicts verdicts.txt  # the share of each kind that passes

The judge is told nothing of how the items were made, and sees no scores.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import click

import rejoinder
from rejoinder.export.summary.digest import Digest, one_line
from rejoinder.thread import Thread

BRIEF = """\
Each discussion below has been sorted into groups of posts. Read each group's posts, then judge each numbered item.

N  A name. It passes if a reader who knows the discussion's title would understand it, and it says what most of the
   group's posts are about. It fails if it is garbled, too vague to tell the group from the discussion as a whole, or
   about only a small part of the group.
Q  A quote. It passes if, beside the title and the name, it can be understood without the posts around it, and it is on
   the subject of the group.
A  An answer. It passes if it responds to what the quote above it says, and can be understood as such.

Write one line for every item: its number and "pass" or "fail", as in "N12 pass".
"""
SHOWN_POSTS = 8
SHOWN_DISPUTES = 2
KINDS = {"N": "Names", "Q": "Quotes", "A": "Answers"}


def lines(thread: Thread, numbers: Iterator[int]) -> Iterator[str]:
    digest = Digest(thread)
    opening = next(post for post in thread.posts if post.parent is None)
    yield f"\n# {one_line(opening.text, 600)}"
    for theme in digest.insight.themes:
        yield f"\n## A group of {len(theme.posts)} posts"
        shown = random.Random(0).sample(theme.posts, min(len(theme.posts), SHOWN_POSTS))
        yield from (f"- {one_line(digest.posts[post].text, 220)}" for post in theme.posts if post in shown)
        yield f"N{next(numbers)}: {theme.name}"
        for kind, quote in (("Q", theme.quote), ("A", theme.answer)):
            if quote:
                yield f"{kind}{next(numbers)}: {digest.said(quote).text}"
    answered = {theme.answer.post for theme in digest.insight.themes if theme.answer}
    for dispute in [it for it in digest.insight.contested if it.attacks[0].post not in answered][:SHOWN_DISPUTES]:
        yield f"\n## A quote: {digest.said(dispute.claim).text}"
        yield f"A{next(numbers)}: {digest.said(dispute.attacks[0]).text}"


@click.command()
@click.argument("mined")
@click.option("--verdicts", type=click.Path(exists=True, path_type=Path), help="The judge's lines.")
def main(mined: str, verdicts: Path | None) -> None:
    numbers = count(1)
    text = "\n".join(line for thread in rejoinder.read(mined) for line in lines(thread, numbers))
    if not verdicts:
        print(BRIEF + text)
        return
    given = dict(re.findall(r"([NQA]\d+):? +(pass|fail)", verdicts.read_text()))
    passed = defaultdict(list)
    for item in re.findall(r"^([NQA]\d+):", text, re.MULTILINE):
        if item not in given:
            raise click.UsageError(f"{item} has no verdict")
        passed[item[0]].append(given[item] == "pass")
    for kind, own in passed.items():
        print(f"{KINDS[kind]}: {sum(own)} of {len(own)} pass ({sum(own) / len(own):.0%})")


if __name__ == "__main__":
    main()
