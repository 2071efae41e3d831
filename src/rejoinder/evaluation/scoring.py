"""Scores of mined threads against labelled ones, and how far chance could move them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from rejoinder.errors import InputError
from rejoinder.evaluation.discussion import count_discussion, discussion_figures
from rejoinder.evaluation.polarity import count_polarity, polarity_figures
from rejoinder.evaluation.structure import count_structure, structure_figures
from rejoinder.evaluation.tally import Figures, Tally
from rejoinder.evaluation.truth import can_be_scored, group_of, has_structure
from rejoinder.thread import Thread, Tree

RESAMPLES = 1000

Pair = tuple[Thread, Thread]
"""A labelled thread, and the same thread as a system mined it."""
Intervals = dict[str, tuple[float, float]]


def score(gold: Iterable[Thread], mined: Iterable[Thread], *, digits: int = 1) -> Figures:
    """Every score that the truth in `gold` allows, in percent. Threads are matched by id."""
    return figures(tally_groups(pair_up(gold, mined)), digits)


def intervals(gold: Iterable[Thread], mined: Iterable[Thread], *, resamples: int = RESAMPLES) -> Intervals:
    """The 95% interval of each score, by resampling whole groups. One group alone gives none."""
    return bootstrap(tally_groups(pair_up(gold, mined)), resamples)


def by_id(threads: Iterable[Thread]) -> dict[str, Thread]:
    found: dict[str, Thread] = {}
    for thread in threads:
        if found.setdefault(thread.id, thread) != thread:
            raise InputError(f"two different threads have the id {thread.id!r}; give each its own id")
    return found


def pair_up(gold: Iterable[Thread], mined: Iterable[Thread]) -> list[Pair]:
    """Each thread that holds some truth, with its mined twin, which must have all of its posts."""
    twins = by_id(mined)
    pairs = []
    for thread in filter(can_be_scored, by_id(gold).values()):
        if thread.id not in twins:
            raise InputError(f"thread {thread.id!r} was not mined; mine the same threads that are labelled")
        texts = {post.id: post.text for post in twins[thread.id].posts}
        for post in thread.posts:
            if texts.get(post.id) != post.text:
                raise InputError(
                    f"thread {thread.id!r}: post {post.id!r} is missing or has another text; "
                    "mine the same threads that are labelled"
                )
        pairs.append((thread, twins[thread.id]))
    return pairs


def tally_groups(pairs: Iterable[Pair]) -> list[Tally]:
    """The counts of each group. The structure of a post that several of a group's threads repeat counts once."""
    tallies: dict[str, Tally] = defaultdict(Tally)
    counted: dict[str, set[str]] = defaultdict(set)
    for gold, mined in pairs:
        group = group_of(gold)
        count_polarity(tallies[group], gold, mined)
        count_discussion(tallies[group], gold, mined)
        if has_structure(gold):
            fresh = {post.id: post.text for post in gold.posts if post.text not in counted[group]}
            counted[group].update(fresh.values())
            count_structure(tallies[group], Tree(gold), Tree(mined), fresh)
    return list(tallies.values())


def figures(groups: Iterable[Tally], digits: int = 1) -> Figures:
    return {name: round(value, digits) for name, value in _figures(Tally.total(groups)).items()}


def bootstrap(groups: Sequence[Tally], resamples: int = RESAMPLES) -> Intervals:
    """Percentile intervals, the same on every run."""
    if len(groups) < 2:
        return {}
    keys = sorted({key for group in groups for key in group})
    counts = np.array([[group.get(key, 0.0) for key in keys] for group in groups])
    random = np.random.default_rng(0)
    draws = defaultdict(list)
    for _ in range(resamples):
        times_drawn = np.bincount(random.integers(len(groups), size=len(groups)), minlength=len(groups))
        for name, value in _figures(Tally(zip(keys, (times_drawn @ counts).tolist(), strict=True))).items():
            draws[name].append(value)
    bounds = {name: np.percentile(values, [2.5, 97.5]).tolist() for name, values in draws.items()}
    return {name: (round(low, 1), round(high, 1)) for name, (low, high) in bounds.items()}


def _figures(tally: Tally) -> Figures:
    return polarity_figures(tally) | structure_figures(tally) | discussion_figures(tally)
