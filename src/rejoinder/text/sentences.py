"""The lines, sentences and words of a post's text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import sentencex

_LINE = re.compile(r"\S(?:[^\n]*\S)?")
# The splitter expects edited prose, but people open sentences in lower case.
_LOWER_CASE_OPENING = re.compile(r"(?<=[^.][.!?] )(?<!etc\. )[a-z]")
# It also cuts inside links and markup, and takes a closing * for a sentence.
_BETWEEN_SENTENCES = re.compile(r"[*_]{0,3}(\s+)|(?<=[。！？」』])()")
WORD = re.compile(r"\w+")


class Span(NamedTuple):
    start: int
    end: int

    def overlap(self, start: int, end: int) -> int:
        return max(0, min(self.end, end) - max(self.start, start))


def lines(text: str) -> Iterator[Span]:
    """The lines of a text that are not blank, without the space around them."""
    return (Span(*line.span()) for line in _LINE.finditer(text))


def sentences(text: str, within: Span | None = None) -> Iterator[Span]:
    """The sentences of a text, or of one of its lines. None crosses a line break."""
    for start, end in [within] if within else lines(text):
        cut = start
        edited = _LOWER_CASE_OPENING.sub(lambda letter: letter[0].upper(), text[start:end])
        for sentence in sentencex.segment("en", edited)[:-1]:
            gap = _BETWEEN_SENTENCES.match(text, cut + len(sentence.rstrip()), end)
            cut += len(sentence)
            if gap and start < gap.start(gap.lastindex or 0) and gap.end() < end:
                yield Span(start, gap.start(gap.lastindex or 0))
                start = gap.end()
        yield Span(start, end)


def words(text: str) -> list[str]:
    """The words of a text in lower case."""
    return WORD.findall(text.lower())
