"""What the scorer knows of a passage: its words, its place, its labels, and its bearing on the subject."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from math import log, log1p
from operator import attrgetter

import numpy as np

from rejoinder.insight.embedding import Vectors, normalised
from rejoinder.insight.passages import Passage, vectors_of
from rejoinder.insight.stance import chances
from rejoinder.mining.algebra import product
from rejoinder.text.sentences import Span
from rejoinder.thread import Post, Tree, Unit

# A quote of a few words seldom makes a point. Past this many characters, length earns nothing.
LONG_ENOUGH = 160
# What stands in for the labels of a thread that has none.
USUAL_UNITS = 0.4, 0.4, 0.6, 0.4
USUAL_POST = 0.25, 0.25

_START, _END = attrgetter("start"), attrgetter("end")
_PROPER_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+")


def claim_chance(unit: Unit) -> float:
    sure = 1.0 if unit.score is None else unit.score
    return 1 - sure if unit.role == "premise" else sure


class Setting:
    def __init__(self, tree: Tree, passages: Mapping[str, Sequence[Passage]], judging: bool) -> None:
        self.tree, self.passages, self.judging = tree, passages, judging
        self.topic = normalised(vectors_of(chain(*passages.values())).sum(0))
        self.subject = normalised(vectors_of(passages[tree.root.id]).sum(0))
        self.known = {name for passage in passages[tree.root.id] for name in passage.names}
        uses = Counter(chain(*({name for passage in own for name in passage.names} for own in passages.values())))
        self.currency = {name: log(count) for name, count in uses.items()}
        self._posts: dict[str, tuple[float, ...]] = {}

    def features(self, quoted: Sequence[tuple[Post, Passage]], vectors: Vectors) -> Vectors:
        """A row for each passage, which opens with the appeal of its words."""
        rows = [
            (*self._of_words(post, passage), *self._of_units(post, passage), *self._of_post(post))
            for post, passage in quoted
        ]
        likeness = product(vectors, np.column_stack([self.topic, self.subject]))
        return np.column_stack([rows, likeness]).astype(np.float32)

    def _of_words(self, post: Post, passage: Passage) -> tuple[float, ...]:
        start, names = passage.start, passage.names
        before = start - self.passages[post.id][0].start
        proper = _PROPER_NAME.findall(post.text, start, passage.end)
        return (
            passage.appeal,
            passage.substance,
            passage.independence,
            log(min(passage.end - start, LONG_ENOUGH)),
            before == 0,
            log1p(before / 100),
            post.text[start - 1 : start] in ("", "\n"),
            not self.known.isdisjoint(names),
            not self.known.isdisjoint(names[:2]),
            log1p(sum(name.lower().rstrip("s") not in self.known for name in proper)),
            sum(self.currency.get(name, 0.0) for name in names) / max(len(names), 1),
        )

    def _of_units(self, post: Post, passage: Passage) -> tuple[float, ...]:
        """How much of the passage is claim and how much premise, its surest claim, and whether it opens with one."""
        if not self.tree.units:
            return USUAL_UNITS
        units, span = self.tree.units_in[post.id], Span(passage.start, passage.end)
        claim = premise = surest = opening = 0.0
        for unit in units[bisect_right(units, span.start, key=_END) : bisect_left(units, span.end, key=_START)]:
            share, chance = span.overlap(unit.start, unit.end) / (span.end - span.start), claim_chance(unit)
            claim, premise, surest = claim + share * chance, premise + share * (1 - chance), max(surest, chance)
            opening = opening or chance * (unit.start < span.start + 15)
        return claim, premise, surest, opening

    def _of_post(self, post: Post) -> tuple[float, ...]:
        if post.id not in self._posts:
            depth, units = self.tree.depth[post.id], self.tree.units_in[post.id]
            self._posts[post.id] = (
                *_leanings(post),
                sum(unit.end - unit.start for unit in units) / len(post.text) if self.tree.units else 0.75,
                log(len(self.passages[post.id])),
                log1p(len(self.tree.replies[post.id])),
                post.text.startswith(">"),
                depth == 0,
                depth == 1,
                log1p(depth),
                self.judging,
            )
        return self._posts[post.id]


def _leanings(post: Post) -> tuple[float, float]:
    """The chances of support and of attack, which say something even of a neutral reply."""
    if post.polarity == "neutral" and post.scores:
        return post.scores.get("support", 0.0), post.scores.get("attack", 0.0)
    return chances(post) if post.polarity else USUAL_POST
