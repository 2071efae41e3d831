"""The stretches of a post that could be quoted: whole sentences, with a neighbour where one alone would not do."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from rejoinder.insight import wording
from rejoinder.insight.embedding import Vectors, normalised, shipped
from rejoinder.insight.scorer import cues, shipped_scorer
from rejoinder.text.sentences import Span, lines, sentences

# A live thread is analysed again after every comment, and most of the work is in reading texts that have not changed.
CACHED_POSTS = 25_000
MAX_JOINED_CHARACTERS = 300
# A longer sentence is useless as a quote whatever the rest says, and some patterns would take quadratic time over it.
MAX_READ_CHARACTERS = 600
LEANING = 0.5

_CODE_BLOCK = re.compile(r"^```.*?(?:^```|\Z)", re.DOTALL | re.MULTILINE)
_LINE_OPENING = re.compile(r"(?:(?:[-*•+]|\d{1,2}[.)]|#{1,6}|@[\w.@-]+)\s+)*")
_BOT = re.compile(r"I am a bot\b|^\W*(?:Confirmed: \d+ delta|\[(?:dead|flagged|deleted|removed)\]$)")


class Passage(NamedTuple):
    """`start` to `end` is what to quote in order to show `sentence`. `appeal` is the scorer's view of its words."""

    sentence: Span
    start: int
    end: int
    substance: float
    independence: float
    appeal: float
    names: tuple[str, ...]
    grants_a_point: bool
    negated: bool
    vector: bytes


@lru_cache(CACHED_POSTS)
def passages(text: str) -> tuple[Passage, ...]:
    """One for each sentence that is the author's own prose, in text order."""
    if _BOT.search(text):
        return ()
    return tuple(passage for line in _prose(text) for passage in _of_line(text, list(sentences(text, line))))


@lru_cache(1000)
def wider(text: str, passage: Passage) -> tuple[Passage, ...]:
    """The passage with more of its paragraph: from the opening or the sentence before, and up to two sentences on."""
    line = next(line for line in _prose(text) if line.end >= passage.end)
    # "Absolutely." would make a quote longer and no clearer.
    around = [sentence for sentence in sentences(text, line) if not wording.is_slight(_said(text, sentence))]
    before = [start for start, _ in around if start < passage.start]
    after = [end for _, end in around if end > passage.end]
    starts, ends = {*before[:1], *before[-1:], passage.start}, {passage.end, *after[:2]}
    return tuple(
        _passage(text, passage.sentence, span, span.start == min(starts))
        for span in sorted(map(Span._make, product(starts, ends)))
        if span != (passage.start, passage.end) and span.end - span.start <= MAX_JOINED_CHARACTERS
    )


def vectors_of(chosen: Iterable[Passage]) -> Vectors:
    """A row of length one for each passage."""
    packed = np.frombuffer(b"".join(passage.vector for passage in chosen), np.int8)
    return normalised(packed.reshape(-1, shipped().vectors.shape[1]).astype(np.float32))


def _prose(text: str) -> Iterator[Span]:
    for start, end in lines(_CODE_BLOCK.sub(lambda code: " " * len(code[0]), text)):
        if text[start] != ">" and (opening := _LINE_OPENING.match(text, start, end)):
            yield Span(opening.end(), end)


def _of_line(text: str, found: list[Span]) -> Iterator[Passage]:
    opening = True
    for place, sentence in enumerate(found):
        start, end = sentence
        said = _said(text, sentence)
        slight = wording.is_slight(said)
        if place and end - found[place - 1].start <= MAX_JOINED_CHARACTERS and wording.independence(said) < LEANING:
            start = found[place - 1].start
        elif slight and sentence != found[-1] and found[place + 1].end - start <= MAX_JOINED_CHARACTERS:
            end = found[place + 1].end
        yield _passage(text, sentence, Span(start, end), opening or start == found[0].start)
        opening = opening and slight


def _passage(text: str, sentence: Span, span: Span, opens_paragraph: bool) -> Passage:
    said = _said(text, span)
    independence = wording.independence(said) * (1 if span == sentence else 0.85)
    # Within a paragraph, words lean on earlier ones in more ways than any pattern can find.
    if not opens_paragraph:
        independence *= 0.75
    # A small letter in mid-line follows an ellipsis or an abbreviation, so this is the tail of some sentence.
    if text[span.start].islower():
        independence *= 0.75 if opens_paragraph else 0.4
    vector, substance = normalised(shipped()(said)), wording.substance(said)
    return Passage(
        sentence,
        *span,
        substance,
        independence,
        shipped_scorer().words.appeal(cues(said), vector),
        wording.names(said),
        wording.grants_a_point(said),
        wording.is_negated(said),
        np.rint(vector * (127 / max(np.abs(vector).max(), 1e-6))).astype(np.int8).tobytes(),
    )


def _said(text: str, span: Span) -> str:
    return wording.plain(text[span.start : min(span.end, span.start + MAX_READ_CHARACTERS)])
