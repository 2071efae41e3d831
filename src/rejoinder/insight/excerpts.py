"""The words of a thread that could be quoted, and the chance that each is clear by itself."""

import re
from collections.abc import Iterable
from functools import cached_property
from math import log1p
from typing import NamedTuple

import numpy as np

from rejoinder.insight.conventions import is_automatic
from rejoinder.insight.embedding import Vectors, normalised
from rejoinder.insight.network import network
from rejoinder.insight.passages import LONGEST, passages
from rejoinder.insight.terms import gist, language_of
from rejoinder.mining.algebra import product
from rejoinder.mining.obstacles import obstacles
from rejoinder.text.sentences import Span
from rejoinder.thread import Post, Tree
from rejoinder.thread.insight import Quote

TOPIC_SAMPLE = 300
# In another language only a quote's length can be judged. These are characters, and the clarity of each.
_BY_LENGTH = (10, 80, 200, LONGEST), (0.05, 0.5, 0.5, 0.3)
# Links, code, and words that only lead up to something else. The graded quotes have too few of these to learn from.
_UNFIT = re.compile(r"://|[{}|\\<>]|\[\d+\]|[:,]$")


class Excerpt(NamedTuple):
    """`clarity` is the chance that it makes a point which a reader of the opening post would understand."""

    post: Post
    span: Span
    sentences: int
    vector: Vectors
    clarity: float
    is_presentable: bool

    @property
    def text(self) -> str:
        return self.post.text[self.span.start : self.span.end]


class Excerpts:
    """A post is cut up only when it is asked for, which in a large thread few are."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._obstacles = obstacles(tree)
        self._found: dict[str, list[Excerpt]] = {}
        self.spoken = {post.id: post for post in tree.walk() if self._is_spoken(post)}
        """The posts that a person wrote and nobody left out, in reading order."""
        self.language = language_of(list(self.spoken.values()))

    def of(self, post: Post) -> list[Excerpt]:
        """Those that can be shown as claims. A language that the models do not know has none."""
        return [] if self.language or post.id in self._obstacles else self.in_any_language(post)

    def in_any_language(self, post: Post) -> list[Excerpt]:
        if post.id not in self._found:
            self._found[post.id] = self._cut(post) if post.id in self.spoken else []
        return self._found[post.id]

    def features(self, post: Post) -> Vectors:
        """A row for each of the post's passages."""
        found, depth = passages(post.text, self.language), self.tree.depth[post.id]
        setting = depth == 0, depth == 1, log1p(depth), log1p(len(self.tree.replies[post.id])), post.text[0] == ">"
        around = np.column_stack([*self._subjects, normalised(gist(post.text, self.language))])
        settings = np.tile(np.array(setting, np.float32), (len(found.spans), 1))
        return np.hstack([found.shapes, settings, product(found.vectors, around), found.vectors])

    def quote(self, excerpt: Excerpt) -> Quote:
        """With the unit that it shows: its first claim, or else its first premise."""
        units = [unit for unit in self.tree.units_in[excerpt.post.id] if excerpt.span.overlap(unit.start, unit.end)]
        unit = min(units, key=lambda unit: unit.role == "premise").id if units else None
        return Quote(post=excerpt.post.id, start=excerpt.span.start, end=excerpt.span.end, unit=unit)

    def at(self, quote: Quote) -> Excerpt | None:
        return next((it for it in self.of(self.tree.posts[quote.post]) if it.span == (quote.start, quote.end)), None)

    def direction(self, posts: Iterable[Post]) -> Vectors:
        """The mean of the posts' vectors, each at length one."""
        gists = [gist(post.text, self.language) for post in posts] or [gist("", None)]
        mean: Vectors = normalised(np.array(gists)).mean(0)
        return mean

    @cached_property
    def topic(self) -> Vectors:
        return self.direction(list(self.spoken.values())[:: len(self.spoken) // TOPIC_SAMPLE + 1])

    @cached_property
    def _subjects(self) -> tuple[Vectors, Vectors]:
        return normalised(self.topic), self.direction([self.tree.root])

    def _is_spoken(self, post: Post) -> bool:
        obstacle = self._obstacles.get(post.id)
        return not (obstacle and obstacle.stops_every_model) and not is_automatic(post)

    def _cut(self, post: Post) -> list[Excerpt]:
        found = passages(post.text, self.language)
        if not found.spans:
            return []
        sizes = np.array([end - start for start, end in found.spans])
        if self.language or post.id in self._obstacles:
            clarity = np.interp(sizes, *_BY_LENGTH)
        else:
            clarity = network("clarity")(self.features(post))
        presentable = [
            end - start <= LONGEST and not _UNFIT.search(post.text, start, end) for start, end in found.spans
        ]
        clarity = clarity * np.where(presentable, 1, 0.3)
        rows = zip(found.spans, found.sentences, found.vectors, clarity.tolist(), presentable, strict=True)
        return [Excerpt(post, *row) for row in rows]
