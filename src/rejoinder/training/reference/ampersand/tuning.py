"""Choosing thresholds and windows on dev pairs."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rejoinder.mining.reference.ampersand.pairs import TOP_TARGETS, Pair, Rule, Scope

WINDOWS = (1, 2, 3, 4, 5)
FULL_SYSTEM: dict[Scope, list[Rule]] = {
    "intra": [Rule(window=window) for window in (*WINDOWS, None)],
    "inter": [Rule(top=TOP_TARGETS)],
}
"""The filters that the recipe chooses among."""

_THRESHOLDS = np.linspace(0, 1, 51).round(2)


class Scored(NamedTuple):
    """A pair, and what each part of the pipeline made of it."""

    pair: Pair
    score: float
    discourse_score: float = 0.0
    rank: int = 0


def tune(
    scored: Sequence[Scored], linked: Sequence[bool], filters: Iterable[Rule], *, discourse: bool
) -> tuple[Rule, float]:
    """The one of `filters`, with its thresholds set, that has the best F1, and that F1.

    With `discourse`, the best relations make links too, but only as many of them as raise the F1.
    """
    truth = np.array(linked, bool)
    by_bert = np.array([each.score for each in scored]) >= _THRESHOLDS[:, None]
    second = np.array([each.discourse_score for each in scored])
    cuts = [None, *sorted(set(second.tolist()), reverse=True)] if discourse else [None]
    best = Rule(), -1.0
    for rule in filters:
        admitted = np.array([rule.admits(each.pair, each.rank) for each in scored], bool)
        for cut in cuts:
            found = admitted & (by_bert if cut is None else by_bert | (second >= cut))
            f1 = 2 * (found & truth).sum(1) / np.maximum(found.sum(1) + truth.sum(), 1)
            if f1.max() > best[1]:
                # Of equally good thresholds, the middle one is the furthest from a mistake.
                ties = _THRESHOLDS[f1 == f1.max()]
                best = replace(rule, threshold=float(ties[len(ties) // 2]), discourse_threshold=cut), float(f1.max())
    return best
