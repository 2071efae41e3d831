"""The encoder's inputs: a window of a post beside the part of its parent that it answers, or beside a statement."""

from collections import deque
from collections.abc import Iterator
from enum import IntEnum
from itertools import takewhile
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
SIDE_TOKENS = 96
"""The most tokens of the post, and of the statement, that a side is read from."""
_SEARCHED = 4096
"""How far into a text an excerpt is looked for, quotations aside, so that its cost has a bound."""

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


class SidePass(NamedTuple):
    """`[CLS] statement [SEP] excerpt [SEP]`"""

    ids: Ints
    marks: Ints
    parts: list[tuple[Tokens, Ints]]
    """The statement and the post, each with which of its tokens are in the pass."""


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
    quoted = _quoted(tokens, found)
    marks = OWN + QUOTED * quoted + OPENS_LINE * tokens.opens_line
    passes = []
    waiting = deque(quote for quote in found if quote.origin)
    for window in windows(tokens):
        start, end = (tokens.starts[window.start], tokens.ends[window.stop - 1]) if window.stop else (0, 0)
        while waiting and waiting[0].span.end <= start:
            waiting.popleft()
        answered = np.zeros(len(parent.ids), bool)
        for quote in takewhile(lambda quote: quote.span.start < end, waiting):  # noqa: B023
            answered[parent.within(*quote.origin or (0, 0))] = True
        budget = min(max(window.stop - window.start, CONTEXT[0]), CONTEXT[1])
        context = _excerpt(parent, tokens.ids[window], answered, budget)
        situation = Situation.LATER_WINDOW if window.start else _situation(tree, post)
        context_marks = QUOTED * answered[context] + _line_marks(parent, context)
        passes.append(
            Pass(
                ids=np.concatenate([[CLS], parent.ids[context], [SEP], tokens.ids[window], [SEP]], dtype=np.int32),
                marks=np.concatenate([[situation], context_marks, [0], marks[window], [OWN]], dtype=np.int32),
                context=context,
                window=window,
            )
        )
    return Layout(tokens, parent, found, quoted, passes)


def side_pass(lexer: Lexer, post: Post, statement: str) -> SidePass:
    """What a post's side on a statement is read from. It has the form of a reply to the statement."""
    tokens, asked = lexer.tokens(post.text), lexer.tokens(statement)
    quoted = _quoted(tokens, quotes(post.text, ""))
    said = np.arange(min(len(asked.ids), SIDE_TOKENS), dtype=np.int32)
    excerpt = _excerpt(tokens, asked.ids, np.zeros_like(quoted), SIDE_TOKENS, shunned=quoted)
    ids = [CLS], asked.ids[said], [SEP], tokens.ids[excerpt], [SEP]
    marks = [Situation.REPLY], _line_marks(asked, said), [0], OWN + _line_marks(tokens, excerpt), [OWN]
    parts = [(asked, said), (tokens, excerpt)]
    return SidePass(np.concatenate(ids, dtype=np.int32), np.concatenate(marks, dtype=np.int32), parts)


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


def windows(tokens: Tokens) -> Iterator[slice]:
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


def _quoted(tokens: Tokens, found: list[Quote]) -> Flags:
    quoted = np.zeros(len(tokens.ids), bool)
    for quote in found:
        quoted[tokens.within(*quote.span)] = True
    return quoted


def _line_marks(tokens: Tokens, chosen: Ints) -> Ints:
    """A gap in an excerpt reads as a new line."""
    opens = tokens.opens_line[chosen]
    opens[1:] |= chosen[1:] - chosen[:-1] > 1
    opens[:1] = True
    return OPENS_LINE * opens.astype(np.int32)


def _excerpt(text: Tokens, other: Ints, favoured: Flags, budget: int, shunned: Flags | None = None) -> Ints:
    """The sentences of a text that are favoured, share rare words with the other tokens, or open or close it."""
    if len(text.ids) <= budget:
        return np.arange(len(text.ids), dtype=np.int32)
    places = np.append(np.arange(min(len(text.ids), _SEARCHED)), _SEARCHED + np.flatnonzero(favoured[_SEARCHED:]))
    ids, sentence = text.ids[places], np.cumsum(np.diff(text.sentence[places], prepend=text.sentence[0]) > 0)
    shared = np.bincount(sentence, rarity(ids) * np.isin(ids, other))
    merit = shared / np.sqrt(np.bincount(sentence) + 4) + 100 * (np.bincount(sentence, favoured[places]) > 0)
    own = np.arange(len(merit)) if shunned is None else np.flatnonzero(np.bincount(sentence, shunned[places]) == 0)
    merit[own] += 10
    merit[own[:1]] += 1.5
    merit[own[-1:]] += 0.7
    return np.sort(places[np.argsort(-merit[sentence], kind="stable")[:budget]]).astype(np.int32)
