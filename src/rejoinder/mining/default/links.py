"""Scoring candidate links, and choosing at most one for each unit so that they form no cycle."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from rejoinder.mining.default.candidates import Candidates
from rejoinder.mining.default.outputs import KINDS, Floats, softmax
from rejoinder.thread import KIND_POLARITY, Link, Unit

_ATTACKS = np.array([KIND_POLARITY[kind] == "attack" for kind in KINDS])
_CHOICES_PER_UNIT = 3
# In cross-validation, people link a premise to its nearest claim more often than the fitted scorer does.
_NEAREST_CLAIM = 0.8


class Thresholds(NamedTuple):
    """The least score of a link, chosen on held-out threads."""

    within: float = 0.2
    between: float = 0.2


class Scorer(NamedTuple):
    """Two layers from a candidate's features to its merit and the logits of its kind, in NumPy or PyTorch."""

    hidden: Any
    hidden_bias: Any
    output: Any
    output_bias: Any

    def __call__(self, features: Any) -> Any:
        return (features @ self.hidden + self.hidden_bias).clip(min=0) @ self.output + self.output_bias


class _Choice(NamedTuple):
    score: float
    source: Unit
    target: Unit
    kinds: Floats


def choose_links(
    windows: Iterable[Candidates], scorer: Scorer, thresholds: Thresholds, parent: str | None, by: str
) -> list[Link]:
    """Each unit's best link. Whatever their scores, each quotation gets an answer, and so does the parent."""
    choices: list[_Choice] = []
    required: dict[tuple[str, ...], list[_Choice]] = {}
    for window in windows:
        for choice, quoted in _choices(window, scorer, parent):
            choices.append(choice)
            if quoted:
                required.setdefault(quoted, []).append(choice)
    if not required:
        required[()] = [choice for choice in choices if choice.target.post == parent]

    chosen: dict[str, _Choice] = {}
    for options in required.values():
        if free := [choice for choice in options if choice.source.id not in chosen]:
            best = max(free, key=lambda choice: choice.score)
            chosen[best.source.id] = best
    for choice in sorted(choices, key=lambda choice: -choice.score):
        least = thresholds.within if choice.source.post == choice.target.post else thresholds.between
        if choice.score >= least and choice.source.id not in chosen and not _closes_cycle(choice, chosen):
            chosen[choice.source.id] = choice
    return [_link(choice, by) for choice in chosen.values()]


def _choices(window: Candidates, scorer: Scorer, parent: str | None) -> Iterator[tuple[_Choice, tuple[str, ...]]]:
    """Each source's best few choices, its best in the parent and its best among the units that it quotes."""
    logits = scorer(window.features)
    scores = softmax(np.where(window.allowed, logits[..., 0] + _NEAREST_CLAIM * window.nearest, -np.inf))[:, :-1]
    in_parent = np.array([target.post == parent for target in window.targets])
    for row, source in enumerate(window.sources):
        quoted = window.quoted[row, :-1]
        columns = np.argsort(-scores[row], kind="stable")[:_CHOICES_PER_UNIT].tolist()
        columns += [int(np.where(among, scores[row], -1).argmax()) for among in (in_parent, quoted) if among.any()]
        quotation = tuple(window.targets[column].id for column in np.flatnonzero(quoted))
        for column in dict.fromkeys(columns):
            kinds = logits[row, column, 1:].copy()  # A view would keep the whole window in memory.
            choice = _Choice(float(scores[row, column]), source, window.targets[column], kinds)
            yield choice, quotation if quoted[column] else ()


def _closes_cycle(choice: _Choice, chosen: dict[str, _Choice]) -> bool:
    unit = choice.target.id
    while unit != choice.source.id and unit in chosen:
        unit = chosen[unit].target.id
    return unit == choice.source.id


def _link(choice: _Choice, by: str) -> Link:
    shares = softmax(choice.kinds)
    attacks = shares[_ATTACKS].sum() > 0.5
    kind = KINDS[int((shares * (attacks == _ATTACKS)).argmax())]
    return Link(
        source=choice.source.id,
        target=choice.target.id,
        polarity=KIND_POLARITY[kind],
        kind=kind,
        score=round(choice.score, 3),
        by=by,
    )
