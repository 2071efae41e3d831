"""How far several coders' polarity labels agree, beyond chance, and what most of them say."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rejoinder.errors import InputError
from rejoinder.evaluation.scoring import RESAMPLES, by_id
from rejoinder.evaluation.truth import true_replies
from rejoinder.sources.formats.pairs import gist
from rejoinder.thread import POLARITIES, Polarity, Thread

VERSION = 1

Labels = tuple[Polarity | None, ...]
"""What each coder said of one reply."""
Floats = NDArray[np.float64]


def agreement(*coders: Iterable[Thread]) -> dict[str, Any]:
    """Agreement on the replies that two or more label, whoever labelled them: on all, and where none says neutral."""
    shared = [labels for labels in _labels(coders).values() if len(labels) - labels.count(None) > 1]
    if not shared:
        raise InputError("no reply has a polarity in two sources; they must use the same thread and post ids")
    sides = [labels for labels in shared if "neutral" not in labels]
    return {"version": VERSION, "all": _measure(shared), "support_attack": _measure(sides)}


def majority(*coders: Sequence[Thread]) -> tuple[list[Thread], int]:
    """Each thread once, with the labels that most of its coders gave, and how many replies lost theirs to a tie."""
    labels = _labels(coders)
    threads, ties = [], 0
    for thread in {thread.id: thread for threads in coders for thread in threads}.values():
        thread = thread.model_copy(update={"posts": [post.model_copy() for post in thread.posts]})
        for post in thread.posts:
            if votes := Counter(filter(None, labels.get((thread.id, post.id), ()))).most_common(2):
                is_tie = len(votes) > 1 and votes[0][1] == votes[1][1]
                post.polarity = None if is_tie else votes[0][0]
                ties += is_tie
        if true_replies(thread):
            threads.append(thread)
    return threads, ties


def _labels(coders: Sequence[Iterable[Thread]]) -> dict[tuple[str, str], Labels]:
    labels: dict[tuple[str, str], list[Polarity | None]] = defaultdict(lambda: [None] * len(coders))
    texts: dict[tuple[str, str], str] = {}
    for coder, threads in enumerate(coders):
        for thread in by_id(threads).values():
            for post in (post for post in thread.posts if post.polarity):
                text = texts.setdefault((thread.id, post.id), post.text)
                if text != post.text and gist(text) != gist(post.text):
                    raise InputError(
                        f"thread {thread.id!r}: post {post.id!r} has two texts; compare labels of the same threads"
                    )
                labels[thread.id, post.id][coder] = post.polarity
    return {reply: tuple(said) for reply, said in labels.items()}


def _measure(replies: Sequence[Labels]) -> dict[str, Any]:
    """The coefficients, and their 95% intervals from resampling replies."""
    names = "same", "cohen_kappa", "krippendorff_alpha"
    if not replies:
        return {"replies": 0, **dict.fromkeys(names), "intervals": {}}
    # Replies with the same labels are alike, so a resample is a count for each kind.
    kinds, counts = zip(*sorted(Counter(replies).items(), key=str), strict=True)
    said = np.array([[[label == name for name in POLARITIES] for label in kind] for kind in kinds], float)
    resampled = np.random.default_rng(0).multinomial(len(replies), np.divide(counts, len(replies)), RESAMPLES)
    with np.errstate(invalid="ignore", divide="ignore"):
        found = _coefficients(said, np.vstack([counts, resampled]))
    report: dict[str, Any] = {"replies": len(replies), **dict.fromkeys(names), "intervals": {}}
    for name, digits, values in zip(names, (1, 3, 3), found, strict=True):
        # With one label in use, chance explains everything and neither coefficient is defined.
        if np.isfinite(values[0]):
            report[name] = round(float(values[0]), digits)
            low, high = np.nanpercentile(values[1:], [2.5, 97.5]).round(digits).tolist()
            report["intervals"] |= {name: (low, high)} if low < high else {}
    return report


def _coefficients(said: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """For each row of weights: percent agreement, the pairs' mean Cohen's kappa, and nominal alpha.

    `said` is 1 or 0 for each kind of reply, coder and polarity.
    """
    votes = said.sum(1)
    coders = votes.sum(1)
    matching = (votes * (votes - 1)).sum(1)
    same = 100 * (weights @ matching) / (weights @ (coders * (coders - 1)))

    total, totals = weights @ coders, weights @ votes
    disagreeing = total - weights @ (matching / (coders - 1))
    alpha = 1 - (total - 1) * disagreeing / (total**2 - (totals**2).sum(1))

    kappas = []
    for first, second in combinations(said.transpose(1, 0, 2), 2):
        both = weights * first.sum(1) * second.sum(1)
        size = both.sum(1)
        by_chance = ((both @ first) * (both @ second)).sum(1) / size**2
        kappas.append((both @ (first * second).sum(1) / size - by_chance) / (1 - by_chance))
    return same, np.nansum(kappas, 0) / np.isfinite(kappas).sum(0), alpha
