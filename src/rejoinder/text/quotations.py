"""The words that a post repeats from its parent."""

import re
from functools import lru_cache
from typing import NamedTuple

from rejoinder.text.sentences import WORD, Span, lines, sentences, words

MIN_UNMARKED_QUOTE_WORDS = 7
UNMARKED_ORIGINAL = re.compile(
    r"\n(?:--+ ?(?i:original message|urspr.ngliche nachricht|message d'origine|mensaje original) ?--+"
    r"|\*?(?:From|Von|De|Van|Da) ?:.*\n(?:.*\n)?"
    r"\*?(?:Sent|Date|Gesendet|Envoy.|Enviado(?: el)?|Verzonden|Inviato) ?:.*)"
)
"""Where a mail program has put the answered message below the answer, without `> `."""


class Quote(NamedTuple):
    """Words that a post repeats, and where its parent says them, if it does."""

    span: Span
    origin: Span | None


def quotes(text: str, parent: str) -> list[Quote]:
    """Each sentence of a `> ` paragraph, and each long sentence that is copied from the parent without that mark."""
    source = _source(parent)
    found = []
    for line in lines(text):
        marked = text[line.start] == ">"
        for sentence in sentences(text, line):
            said = words(text[sentence.start : sentence.end])
            origin = source.find(said) if marked or len(said) >= MIN_UNMARKED_QUOTE_WORDS else None
            if marked or origin:
                found.append(Quote(sentence, origin))
    return found


class _Source:
    """Finds a run of words in a text, whatever was done to its case, punctuation and spacing."""

    RUN = 3

    def __init__(self, text: str) -> None:
        found = list(WORD.finditer(text))
        self.spans = [word.span() for word in found]
        self.words = [word[0].lower() for word in found]
        self.places: dict[tuple[str, ...], list[int]] = {}
        for place, word in enumerate(self.words):
            self.places.setdefault((word,), []).append(place)
            if place + self.RUN <= len(self.words):
                self.places.setdefault(tuple(self.words[place : place + self.RUN]), []).append(place)

    def find(self, said: list[str]) -> Span | None:
        opening = said[: self.RUN] if len(said) >= self.RUN else said[:1]
        # Looking at a few places only keeps a text that repeats itself from costing quadratic time.
        for place in self.places.get(tuple(opening), [])[:20]:
            if self.words[place : place + len(said)] == said:
                return Span(self.spans[place][0], self.spans[place + len(said) - 1][1])
        return None


# Every reply to a post looks for its quotations in the same text.
_source = lru_cache(maxsize=16)(_Source)
