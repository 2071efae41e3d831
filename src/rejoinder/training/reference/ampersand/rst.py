"""Rhetorical Structure Theory (RST): relations from a treebank, and what each relation says about a link."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from xgboost import XGBClassifier

from rejoinder.errors import InputError

_SENTENCE_ID = re.compile(r"\bsid=(\d+)")
_NOT_RELATIONS = ("ROOT", "same-unit")
_HELD_OUT_EVERY = 10


class Relation(NamedTuple):
    """Two stretches of a document in text order, and the coarse relation that joins them."""

    texts: tuple[str, str]
    name: str


class Treebank(NamedTuple):
    train: list[Relation]
    test: list[Relation]

    @property
    def names(self) -> list[str]:
        return sorted({relation.name for relation in self.train + self.test})


class _Segment(NamedTuple):
    text: str
    sentence: str
    head: int
    relation: str


def read_treebank(folder: Path) -> Treebank:
    """The relations in a folder of GUM's discourse dependencies. Every tenth document is held out."""
    treebank = Treebank([], [])
    for number, path in enumerate(sorted(folder.glob("*.rsd"))):
        (treebank.train if number % _HELD_OUT_EVERY else treebank.test).extend(_relations(path))
    if not treebank.train or not treebank.test:
        raise InputError(f"{folder} has fewer than two .rsd files with relations; give --rst GUM's rst/dependencies")
    return treebank


def score_relations(relations: Sequence[int], linked: Sequence[bool], count: int) -> list[float]:
    """Fit XGBoost to the one-hot relations of labelled pairs, and return its score for each of `count` relations."""
    one_hot = np.eye(count)
    trees = XGBClassifier(n_estimators=100, max_depth=4, learning_rate=0.1, min_child_weight=5, n_jobs=1)
    trees.fit(one_hot[list(relations)], np.array(linked, int))
    return [round(score, 4) for score in trees.predict_proba(one_hot)[:, 1].tolist()]


def _relations(path: Path) -> Iterator[Relation]:
    """Units are clauses or sentences, so a relation joins two clauses within a sentence, and else whole sentences."""
    segments = _segments(path)
    sentences = defaultdict(list)
    for segment in segments.values():
        sentences[segment.sentence].append(segment.text)
    for number, segment in segments.items():
        if segment.head in segments and not segment.relation.startswith(_NOT_RELATIONS):
            ends = [segments[place] for place in sorted((number, segment.head))]
            whole = ends[0].sentence != ends[1].sentence
            first, second = (" ".join(sentences[end.sentence]) if whole else end.text for end in ends)
            yield Relation((first, second), re.split("[-_]", segment.relation)[0])


def _segments(path: Path) -> dict[int, _Segment]:
    segments = {}
    try:
        for line in filter(str.strip, path.read_text("utf-8-sig").splitlines()):
            number, text, _, _, _, features, head, relation, *_ = line.split("\t")
            sentence = found[1] if (found := _SENTENCE_ID.search(features)) else f"segment {number}"
            segments[int(number)] = _Segment(text.replace(" n't", "n't"), sentence, int(head), relation)
    except ValueError:
        raise InputError(f"{path} is not in GUM's tab-separated .rsd format; correct or remove it") from None
    return segments
