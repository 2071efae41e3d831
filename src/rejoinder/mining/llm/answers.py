"""Reading labels out of what an LLM said. What is unclear gives no label."""

import math
import re
from bisect import bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from rejoinder.mining.protocols import Verdict
from rejoinder.thread import Polarity

_THOUGHTS = re.compile(r"\A(?:.*</think>|\s*<think>.*)", re.DOTALL)
_TERM = re.compile(
    r"(?<![a-z])(?:(?P<support>support(?:s|ed|ing|ive)?|agree(?:s|ment)?|entail(?:s|ment)?)"
    r"|(?P<attack>attack(?:s|ed|ing)?|disagree(?:s|ment)?|contradict(?:s|ion)?|opposes?|refutes?)"
    r"|(?P<neutral>neutral|neither|unrelated)"
    r"|(?P<negation>not?|non|nor|never|cannot|[a-z]+n['’]t|doesnt|without|hardly|lacks?|fails?|unable|unclear|whether)"
    r")(?![a-z])|(?P<stop>[.;:!?\n])",
    re.IGNORECASE,
)
_DENIED = re.compile(r"""["'*]*(?:\?|\s*[:=-]?\s*["'*]*(?:no|none|false)\W*$)""", re.IGNORECASE | re.MULTILINE)
_OPENS_AS_ANSWER = re.compile(r"\W*(?:json\s*)?(?:\{|(?:support|attack|neutral)s?[\"'*]*[.,:;!\n])", re.IGNORECASE)
_WHOLE_SENTENCES = re.compile(r".*[.!?\n]", re.DOTALL)
_ENTRY = re.compile(r"""["'](\d+-\d+)["']\s*:\s*["']([^"'\n]*)["']""")


class Token(NamedTuple):
    """A piece of an answer, and the log probability of each piece that could have stood there."""

    text: str
    options: dict[str, float]


@dataclass
class Answer:
    """What came back from one request. It is `cut` if it ran into the limit on its length."""

    text: str = ""
    tokens: Sequence[Token] = ()
    cut: bool = False
    refused: bool = False
    cost: int = 0

    @cached_property
    def start(self) -> int:
        """Where the text goes on after any thinking aloud."""
        thoughts = _THOUGHTS.match(self.text)
        return thoughts.end() if thoughts else 0

    @property
    def is_only_thought(self) -> bool:
        """Whether it was cut before it began. A template that opens `<think>` itself leaves thoughts unmarked."""
        return self.cut and not _OPENS_AS_ANSWER.match(self.text, self.start)

    def verdict(self, labels: Collection[Polarity]) -> Verdict | None:
        """The answer to a single pair."""
        end = len(self.text)
        if self.cut:
            # The lost end of a sentence could have turned it around.
            whole = _WHOLE_SENTENCES.match(self.text, self.start)
            end = whole.end() if whole else self.start
        return self._verdict_in(self.start, end, labels)

    def verdicts(self, ids: Collection[str], labels: Collection[Polarity]) -> dict[str, Verdict]:
        """The answers to a batch, by id. They are read one by one, so that JSON that was cut still yields some."""
        found: dict[str, list[Verdict | None]] = {}
        for entry in _ENTRY.finditer(self.text, self.start):
            if entry[1] in ids:
                found.setdefault(entry[1], []).append(self._verdict_in(*entry.span(2), labels))
        return {
            id: first
            for id, (first, *repeats) in found.items()
            if first and all(again and again.polarity == first.polarity for again in repeats)
        }

    def _verdict_in(self, start: int, end: int, labels: Collection[Polarity]) -> Verdict | None:
        stated = stated_labels(self.text[start:end])
        label = next((label for label in labels if stated.keys() == {label}), None)
        if label is None:
            return None
        scores = self._scores_at(start + stated[label], label, labels)
        # A label's spellings count together, and a server may sample, so the likeliest need not be the one said.
        return Verdict(max(scores, key=lambda name: (scores[name], name == label)) if scores else label, scores)

    def _scores_at(self, place: int, label: Polarity, labels: Collection[Polarity]) -> dict[Polarity, float] | None:
        if not self._token_ends:
            return None
        token = self.tokens[bisect_right(self._token_ends, place)]
        if not (token.options and _opens(token.text, label)):
            return None
        chances = {option: math.exp(min(log, 0)) for option, log in token.options.items()}
        # A label that is not among the listed options is not impossible; it gets the most that it can have.
        unlisted = max(0, min(*chances.values(), 1 - sum(chances.values())))
        weights = {name: sum(p for text, p in chances.items() if _opens(text, name)) or unlisted for name in labels}
        total = sum(weights.values())
        return {name: round(weight / total, 4) for name, weight in weights.items()} if total > 0 else None

    @cached_property
    def _token_ends(self) -> list[int]:
        """Where in the text each token ends. Tokens can begin earlier, with thoughts that the server left out."""
        shift = "".join(token.text for token in self.tokens).rfind(self.text)
        return [end - shift for end in accumulate(len(token.text) for token in self.tokens)] if shift >= 0 else []


def stated_labels(text: str) -> dict[str, int]:
    """The labels that a text affirms, each with the place of its first word. Naming both sides affirms neither."""
    stated: dict[str, int] = {}
    named = set()
    negated = False
    for term in _TERM.finditer(text):
        kind = str(term.lastgroup)
        if kind in ("negation", "stop"):
            negated = kind == "negation"
            continue
        named.add(kind)
        if not negated and not _DENIED.match(text, term.end()):
            stated.setdefault(kind, term.start())
        negated = negated or term[0].lower() == "neither"
    return {} if {"support", "attack"} <= named and stated.keys() != {"neutral"} else stated


def _opens(token: str, label: Polarity) -> bool:
    letters = token.lstrip(" \n\"'*:").lower()
    return len(letters) > 1 and (label.startswith(letters) or letters.startswith(label))
