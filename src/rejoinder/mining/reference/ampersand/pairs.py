"""Which pairs of units may be linked, and which of the scored ones are."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Literal, NamedTuple

from rejoinder.text.sentences import Span
from rejoinder.thread import Link, Post, Tree, Unit
from rejoinder.thread.checks import find_cycle

Scope = Literal["intra", "inter"]
SCOPES: tuple[Scope, ...] = ("intra", "inter")

TOP_TARGETS = 5
# The paper pairs everything with everything, in short chains. These two bounds keep the cost linear in a thread.
MAX_GAP = 50
REACH = 4


class Pair(NamedTuple):
    """A link that might be there."""

    source: Unit
    target: Unit
    distance: int
    """How far the target comes before the source: in units within a post, and in posts between them."""


@dataclass(frozen=True)
class Rule:
    """A pair is linked if it is admitted and either classifier's score reaches its threshold."""

    threshold: float = 0.5
    discourse_threshold: float | None = None
    window: int | None = None
    """Admit only the distances 1 to this."""
    top: int | None = None
    """Admit only this many of a post's units as targets, and the main claim."""

    def admits(self, pair: Pair, rank: int = 0) -> bool:
        near = self.window is None or 0 < pair.distance <= self.window
        return near and (self.top is None or rank < self.top or pair.target.role == "main_claim")

    def accepts(self, score: float, discourse_score: float = 0.0) -> bool:
        by_discourse = self.discourse_threshold is not None and discourse_score >= self.discourse_threshold
        return score >= self.threshold or by_discourse


def pairs_from(tree: Tree, post: Post, units: Mapping[str, Sequence[Unit]], scope: Scope) -> Iterator[Pair]:
    """Each premise with the other units of its post, or each claim with the units of the posts above it."""
    own = units[post.id]
    if scope == "intra":
        for place, source in enumerate(own):
            if source.role == "premise":
                near = range(max(place - MAX_GAP, 0), min(place + MAX_GAP + 1, len(own)))
                yield from (Pair(source, own[other], place - other) for other in near if other != place)
        return
    above = {other.id: height for height, other in enumerate(islice(tree.ancestors(post), REACH), 1)}
    if above:
        above.setdefault(tree.root.id, tree.depth[post.id])
    for source in own:
        if source.role == "claim":
            yield from (Pair(source, target, height) for other, height in above.items() for target in units[other])


def texts_of(tree: Tree, pair: Pair) -> tuple[str, str]:
    """What the link classifiers read: the target and then the source, like a quote and its response."""
    return tree.text_of(pair.target), tree.text_of(pair.source)


def joined(tree: Tree, pair: Pair) -> tuple[str, str]:
    """What the discourse classifier reads: the two units in the order in which they were written."""
    target, source = texts_of(tree, pair)
    return (target, source) if pair.distance > 0 else (source, target)


def target_ranks(units: Sequence[Unit], salience: Mapping[Span, float]) -> dict[str, int]:
    """By id, each unit's place in a summary of its post. A unit is as salient as the best sentence that it touches."""

    def best(unit: Unit) -> float:
        return max((score for span, score in salience.items() if span.overlap(unit.start, unit.end)), default=0.0)

    return {unit.id: rank for rank, unit in enumerate(sorted(units, key=best, reverse=True))}


def one_way(links: Sequence[Link]) -> list[Link]:
    """The constraint that a target is no source back to its source: the weakest link of each cycle is dropped.

    The paper's exception for the main claim never arises, because no pair has the main claim as its source.
    """
    kept = {(link.source, link.target): link for link in links}
    while cycle := find_cycle(kept.values()):
        del kept[min(pairwise(cycle), key=lambda ends: kept[ends].score or 0.0)]
    return list(kept.values())
