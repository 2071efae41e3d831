"""Grouping claims that say the same thing."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rejoinder.insight.embedding import Vectors, normalised, shipped
from rejoinder.mining.algebra import product

# The lowest at which 90% of grouped pairs are right on ArgKP's dev split: see benchmarks/keypoints.py.
SAME_POINT = 0.525
# From this likeness on, each author's closest claim adds to a point's rank, though not to its count of authors.
SAME_THEME = 0.25
# Only the best claims can lead a group, which keeps the cost linear in the size of the thread.
LEADERS = 200
# Over this range of likeness to an earlier group's leader a claim loses rank, so the list does not repeat itself.
RELATED = (0.15, 0.5)

Rows = NDArray[np.intp]


class Group(NamedTuple):
    """`members` includes `leader`."""

    leader: int
    members: Rows
    worth: float


def without_topic(vectors: Vectors) -> Vectors:
    """What each row says besides the topic that all share. A few rows say little about that, so less is removed."""
    return normalised(vectors - vectors.sum(0) / np.float32(len(vectors) + 10))


@lru_cache(20_000)
def coverage(one: str, other: str) -> float:
    """How much of each text the other has words for. One telling word in common is not enough for this."""
    words, others = shipped().each_word(one), shipped().each_word(other)
    weights, other_weights = np.linalg.norm(words, axis=1), np.linalg.norm(others, axis=1)
    if not (weights.any() and other_weights.any()):
        return 0.0
    likeness = product(normalised(words), normalised(others).T)
    return float(min(likeness.max(1) @ weights / weights.sum(), likeness.max(0) @ other_weights / other_weights.sum()))


def groups(
    vectors: Vectors,
    merit: NDArray[np.float64],
    authors: Rows,
    *,
    compatible: Callable[[int, Rows], Rows] = lambda _, rows: rows,
    second_look: Callable[[int, int], float] = lambda _leader, _row: 1.0,
    threshold: float = SAME_POINT,
    variety: float = 1.0,
    gists: Callable[[Rows], Vectors] | None = None,
) -> Iterator[Group]:
    """Disjoint groups, best first. Every member is like its leader, so a chain of near matches never forms one.

    Args:
        vectors: A row of length one for each claim.
        merit: How good a leader each claim would be. Having many authors behind it adds to that.
        authors: A number for each claim's author.
        compatible: Given a leader and rows like it, those that do not contradict it.
        second_look: A slower measure of likeness, which must reach the threshold too.
        variety: How much rank a leader loses for being like an earlier one.
        gists: Gives these claims' vectors for judging that. By default they are `vectors`.
    """
    leaders = np.argsort(-merit, kind="stable")[:LEADERS]
    near, breadth, columns = [], [], vectors.T.copy()
    for batch in np.split(leaders, range(50, len(leaders), 50)):
        for leader, likeness in zip(batch, product(vectors[batch], columns), strict=True):
            rows = compatible(leader, np.flatnonzero(likeness >= min(SAME_THEME, threshold)))
            near.append(rows[likeness[rows] >= threshold])
            closest = np.zeros(authors.max() + 1, np.float32)
            np.maximum.at(closest, authors[rows], likeness[rows])
            breadth.append(max(float(closest @ closest), 1.0))
    promise = merit[leaders] * (1 + 1.3 * np.log(breadth))
    seen = gists(leaders) if gists else vectors[leaders]
    overlaps = np.interp(product(seen, seen.T), RELATED, (0, 1))
    overlap = np.zeros(len(leaders))
    free = np.ones(len(vectors), bool)
    while (worth := promise * free[leaders] * (1 - 0.8 * overlap) ** variety).any():
        best = int(worth.argmax())
        leader, alike = int(leaders[best]), near[best][free[near[best]]].tolist()
        members = np.array(sorted({leader, *(row for row in alike if second_look(leader, row) >= threshold)}))
        free[members] = False
        yield Group(leader, members, float(worth[best]))
        overlap = np.maximum(overlap, overlaps[best])
