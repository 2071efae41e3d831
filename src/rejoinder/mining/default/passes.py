"""The encoder's inputs: each window of a post, beside the part of its parent that it most likely answers."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from rejoinder.mining.default.tokens import Flags, Ints, Lexer, Tokens
from rejoinder.text.quotations import Quote, quotes
from rejoinder.thread import Post, Tree

PAD, CLS, SEP = 0, 1, 2
WINDOW = 288
CONTEXT = (64, 160)
"""A window is given as many of its parent's tokens as it has itself, within these bounds."""
LONGEST = CONTEXT[1] + WINDOW + 3

# Each token's mark is the sum of those that apply. The first token's mark is its situation.
OPENS_LINE, QUOTED, OWN = 1, 2, 4


class Situation(IntEnum):
    REPLY = 8
    ROOT = 9
    LATER_WINDOW = 10
    TO_SELF = 11
    ANSWERS_BACK = 12
    BY_OPENER = 13


MARKS = max(Situation) + 1


class Pass(NamedTuple):
    """`[CLS] context [SEP] window [SEP]`"""

    ids: Ints
    marks: Ints
    context: Ints
    """Which of the parent's tokens are in the context."""
    window: slice
    """Which of the post's tokens are in the window."""

    @property
    def own(self) -> slice:
        """Where the window is in `ids`."""
        return slice(len(self.context) + 2, len(self.ids) - 1)


class Layout(NamedTuple):
    """A post made ready for the encoder."""

    tokens: Tokens
    parent: Tokens
    quotes: list[Quote]
    quoted: Flags
    passes: list[Pass]


def lay_out(lexer: Lexer, tree: Tree, post: Post) -> Layout:
    above = tree.parent(post)
    parent_text = above.text if above else ""
    tokens, parent = lexer.tokens(post.text), lexer.tokens(parent_text)
    found = quotes(post.text, parent_text)
    quoted = np.zeros(len(tokens.ids), bool)
    for quote in found:
        quoted[tokens.within(*quote.span)] = True
    marks = OWN + QUOTED * quoted + OPENS_LINE * tokens.opens_line
    passes = []
    for window in _windows(tokens):
        start, end = (tokens.starts[window.start], tokens.ends[window.stop - 1]) if window.stop else (0, 0)
        answered = np.zeros(len(parent.ids), bool)
        for quote in found:
            if quote.origin and quote.span.overlap(start, end):
                answered[parent.within(*quote.origin)] = True
        context = _context(parent, tokens.ids[window], answered)
        after_gap = np.diff(context, prepend=-1) > 1
        context_marks = QUOTED * answered[context] + OPENS_LINE * (parent.opens_line[context] | after_gap)
        situation = Situation.LATER_WINDOW if window.start else _situation(tree, post)
        passes.append(
            Pass(
                ids=np.concatenate([[CLS], parent.ids[context], [SEP], tokens.ids[window], [SEP]], dtype=np.int32),
                marks=np.concatenate([[situation], context_marks, [0], marks[window], [OWN]], dtype=np.int32),
                context=context,
                window=window,
            )
        )
    return Layout(tokens, parent, found, quoted, passes)


def rarity(ids: Ints) -> np.ndarray:
    """How telling it is that two texts share a token. The vocabulary is sorted by frequency."""
    return np.log(np.maximum(ids, 150) / 150)


def _situation(tree: Tree, post: Post) -> Situation:
    parent = tree.parent(post)
    if parent is None:
        return Situation.ROOT
    before = tree.parent(parent)
    if not post.author:
        return Situation.REPLY
    if post.author == parent.author:
        return Situation.TO_SELF
    if post.author == tree.root.author:
        return Situation.BY_OPENER
    return Situation.ANSWERS_BACK if before and post.author == before.author else Situation.REPLY


def _windows(tokens: Tokens) -> Iterator[slice]:
    """Windows of about equal length, cut between paragraphs where that is possible, or else between sentences."""
    start, total = 0, len(tokens.ids)
    while total - start > WINDOW:
        even = (total - start) // -(-(total - start) // WINDOW)
        cuts = np.arange(start + WINDOW // 4, start + WINDOW + 1)
        opens_sentence = tokens.sentence[cuts] != tokens.sentence[cuts - 1]
        merit = WINDOW * opens_sentence + WINDOW / 4 * tokens.opens_line[cuts] - abs(cuts - start - even)
        end = int(cuts[merit.argmax()])
        yield slice(start, end)
        start = end
    yield slice(start, total)


def _context(parent: Tokens, window: Ints, answered: Flags) -> Ints:
    """The parent's sentences that are quoted, share rare words with the window, or open or close the post."""
    budget = min(max(len(window), CONTEXT[0]), CONTEXT[1])
    if len(parent.ids) <= budget:
        return np.arange(len(parent.ids), dtype=np.int32)
    _, sentence, length = np.unique(parent.sentence, return_inverse=True, return_counts=True)
    shared = np.bincount(sentence, rarity(parent.ids) * np.isin(parent.ids, window))
    merit = shared / np.sqrt(length + 4) + 100 * (np.bincount(sentence, answered) > 0)
    merit[0] += 1.5
    merit[-1] += 0.7
    return np.sort(np.argsort(-merit[sentence], kind="stable")[:budget]).astype(np.int32)
