"""Labelled threads as propositions and pairs."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rejoinder.evaluation.truth import group_of, has_structure
from rejoinder.mining.reference.ampersand.pairs import Pair, Scope, pairs_from
from rejoinder.mining.reference.ampersand.propositions import ROLES, own_sentences
from rejoinder.text.sentences import Span
from rejoinder.thread import Post, Side, Thread, Tree

NEGATIVES_PER_LINK = 3
_MIN_WORDS = 3


class Example(NamedTuple):
    tree: Tree
    pair: Pair
    side: Side | None
    """The side of the link that is there, if one is."""


def distinct_posts(threads: Iterable[Thread]) -> Iterator[tuple[Tree, Post]]:
    """The posts of the threads that have units. Chains of one conversation repeat posts, which count once."""
    seen: set[tuple[str, str]] = set()
    for thread in filter(has_structure, threads):
        tree, group = Tree(thread), group_of(thread)
        yield from ((tree, post) for post in thread.posts if (group, post.text) not in seen)
        seen.update((group, post.text) for post in thread.posts)


def propositions(tree: Tree, post: Post) -> dict[Span, int]:
    """The post's units, and the parts of sentences outside them, in text order, each with its place in `ROLES`."""
    units = tree.units_in[post.id]
    found = {
        Span(unit.start, unit.end): ROLES.index("premise" if unit.role == "premise" else "claim") for unit in units
    }
    gaps = list(zip([0, *(unit.end for unit in units)], [*(unit.start for unit in units), len(post.text)], strict=True))
    for sentence in own_sentences(tree, post):
        for gap in gaps:
            start, end = max(gap[0], sentence.start), min(gap[1], sentence.end)
            text = post.text[start:end].lstrip(" ,;:.")
            if len(text.split()) >= _MIN_WORDS:
                found[Span(end - len(text), end - len(text) + len(text.rstrip()))] = ROLES.index(None)
    return dict(sorted(found.items()))


def pair_examples(threads: Iterable[Thread], scope: Scope) -> list[Example]:
    examples = []
    for tree, post in distinct_posts(threads):
        for pair in pairs_from(tree, post, tree.units_in, scope):
            sides = (link.polarity for link in tree.links_from[pair.source.id] if link.target == pair.target.id)
            examples.append(Example(tree, pair, next(sides, None)))
    return examples


def rebalanced(examples: Sequence[Example], rounds: int) -> list[Example]:
    """For each round, every link and a fresh sample of the far more numerous pairs without one."""
    links = [example for example in examples if example.side]
    others = [example for example in examples if not example.side]
    draw = random.Random(0)
    size = min(len(others), NEGATIVES_PER_LINK * len(links))
    return [example for _ in range(rounds) for example in [*links, *draw.sample(others, size)]]


def usual_side(examples: Iterable[Example]) -> Side:
    return Counter(example.side for example in examples if example.side).most_common(1)[0][0]
