"""From token tags to claims and premises."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rejoinder.mining.default.outputs import BEGIN_CLAIM, BEGIN_PREMISE, IN_CLAIM, IN_PREMISE, OUTSIDE, Floats
from rejoinder.mining.default.passes import Layout
from rejoinder.thread import Role

_NEVER = -1e9
# Where tags waver, a unit would end after any word. This is what it costs to end one inside a clause.
_MID_CLAUSE = 6.0
_IN_CLAUSE = re.compile(r"(?<=\w) (?!(?:and|but|because|since|so|or|as|if|which|while|though|although)\b)\w")
_LEADING = re.compile(r"(?:[\s,;:.•–—>-]|\*(?=\s))*+")
_TRAILING = " \t\r\n\xa0,;:(–—-"
_WORD = re.compile(r"\w")


class TagBiases(NamedTuple):
    """Log-odds added to the tags, chosen on held-out threads."""

    outside: float = 0.0
    begin: float = 0.0
    claim: float = 0.0


class Found(NamedTuple):
    start: int
    end: int
    role: Role
    score: float


def find_units(text: str, layout: Layout, tags: Floats, biases: TagBiases, takes_side: bool) -> Iterator[Found]:
    """The units of a post. One that takes a side has at least one, so that it can be linked to what it answers."""
    tokens = layout.tokens
    runs = _runs(text, layout, tags, biases)
    own = ~(layout.quoted | tokens.code)
    if takes_side and not runs and own.any():
        inside = np.bincount(tokens.sentence, own * (1 - tags[:, OUTSIDE]))
        best = np.flatnonzero(own & (tokens.sentence == inside.argmax()))
        runs = [slice(best[0], best[-1] + 1)] if len(best) else []
    for run in runs:
        start, end = int(tokens.starts[run.start]), int(tokens.ends[run.stop - 1])
        start = leading.end() if (leading := _LEADING.match(text, start, end)) else start
        if _WORD.search(text, start, end):
            share = claim_share(tags[run], biases.claim)
            end = start + len(text[start:end].rstrip(_TRAILING))
            yield Found(start, end, "claim" if share >= 0.5 else "premise", round(max(share, 1 - share), 3))


def claim_share(tags: Floats, bias: float = 0.0) -> float:
    """How likely these tokens are a claim, given that they are a unit."""
    total = tags.sum(0) + 1e-6
    claim = (total[BEGIN_CLAIM] + total[IN_CLAIM]) * np.exp(bias)
    return float(claim / (claim + total[BEGIN_PREMISE] + total[IN_PREMISE]))


def _runs(text: str, layout: Layout, tags: Floats, biases: TagBiases) -> list[slice]:
    """The likeliest runs of tokens that stay within a line, split no word, and hold no quotation or code."""
    tokens = layout.tokens
    barred = layout.quoted | tokens.code
    outside = np.log(tags[:, OUTSIDE] + 1e-6) + biases.outside
    begin = np.where(barred, _NEVER, np.log(tags[:, BEGIN_CLAIM] + tags[:, BEGIN_PREMISE] + 1e-6) + biases.begin)
    inside = np.where(barred | tokens.opens_line, _NEVER, np.log(tags[:, IN_CLAIM] + tags[:, IN_PREMISE] + 1e-6))
    starts, ends = tokens.starts.tolist(), tokens.ends.tolist()
    out_score, in_score = 0.0, _NEVER
    steps = []
    for place, (out, first, more) in enumerate(zip(outside.tolist(), begin.tolist(), inside.tolist(), strict=True)):
        if place and more > _NEVER and _splits_word(text, ends[place - 1], starts[place]):
            steps.append((False, False))
            out_score, in_score = out_score + out, in_score + more
            continue
        ended = in_score - _MID_CLAUSE * bool(place and _IN_CLAUSE.match(text, ends[place - 1]))
        best = max(out_score, ended)
        begins = best + first > in_score + more
        steps.append((ended > out_score, begins))
        out_score, in_score = best + out, max(best + first, in_score + more)
    runs, end, in_unit = [], len(steps), in_score > out_score
    for place in reversed(range(len(steps))):
        after_unit, begins = steps[place]
        if in_unit and begins:
            runs.append(slice(place, end))
        if begins or not in_unit:
            in_unit, end = after_unit, place
    return runs[::-1]


def _splits_word(text: str, end: int, start: int) -> bool:
    return start < end or (start == end and all(mark.isalnum() or mark in "'’" for mark in text[end - 1 : start + 1]))
