"""The lines, sentences and words of a post's text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_ABBREVIATIONS = ("e.g", "i.e", "vs", "Mr", "Mrs", "Ms", "Dr", "St", "U.S", "cf")
_SENTENCE_END = re.compile(
    "[.!?]" + "".join(rf"(?<!\b{re.escape(word)}\.)" for word in _ABBREVIATIONS) + r"""["'”’)\]*_]{0,4}(\s+)"""
)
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
        for stop in _SENTENCE_END.finditer(text, start, end):
            yield Span(start, stop.start(1))
            start = stop.end()
        yield Span(start, end)


def words(text: str) -> list[str]:
    """The words of a text in lower case."""
    return WORD.findall(text.lower())
