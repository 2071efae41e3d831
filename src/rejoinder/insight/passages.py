"""The stretches of a post that could be quoted: one to three whole sentences of a paragraph of its own prose."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice
from math import log, log1p
from typing import NamedTuple

import numpy as np

from rejoinder.insight.embedding import Vectors, normalised
from rejoinder.insight.network import WEIGHTS
from rejoinder.insight.terms import vector_of
from rejoinder.text.code import CODE_BLOCK
from rejoinder.text.sentences import Span, lines, sentences

MOST_JOINED = 3
LONGEST = 300
READ_SENTENCES = 150
# A quote of a few words seldom makes a point. Past this many characters, length earns nothing.
LONG_ENOUGH = 160

_LINE_OPENING = re.compile(r"(?:(?:[-*•+]|\d{1,2}[.)]|#{1,6}|@[\w.@-]+)\s+)*")
_TOKEN = re.compile(r"[^\W_]+(?:'\w+)?|[^\w\s]")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]")


class Passages(NamedTuple):
    """A row of `vectors` and of `shapes` for each span. The first column of `shapes` is the appeal of its cues."""

    spans: list[Span]
    sentences: list[int]
    vectors: Vectors
    shapes: Vectors


@lru_cache(2000)
def passages(text: str, language: str | None) -> Passages:
    """In text order, the shorter first."""
    found = list(islice(((line, it) for line in _prose(text) for it in sentences(text, line)), READ_SENTENCES))
    said = [text[start : min(end, start + 2 * LONGEST)] for _, (start, end) in found]
    tokens, names, weights = list(map(tokens_of, said)), [len(_NAME.findall(it)) for it in said], cue_weights()
    spans, runs, shapes = [], [], []
    for first, (line, (start, _)) in enumerate(found):
        words: list[str] = []
        for last in range(first, min(first + MOST_JOINED, len(found))):
            end = found[last][1].end
            if last > first and (end > line.end or end - start > LONGEST):
                break
            words += tokens[last]
            spans.append(Span(start, end))
            runs.append((first, last + 1))
            appeal = sum(filter(None, map(weights.get, cues(words))))
            length = log(min(end - start, LONG_ENOUGH)), max(end - start, LONG_ENOUGH) / LONG_ENOUGH, last - first
            place = first == 0, log1p(first), start == line.start, end == line.end, log(len(found))
            form = text[start].isupper(), log1p(sum(names[first : last + 1])), log1p(len(tokens[first]))
            shapes.append((appeal, *length, *place, *form))
    running = np.cumsum([vector_of(it, language) for it in ("", *said)], 0)
    starts, ends = np.array(runs, np.intp).reshape(-1, 2).T
    vectors = running[ends] - running[starts]
    mass = np.log1p(np.linalg.norm(vectors, axis=1, keepdims=True))
    table = np.hstack([np.array(shapes, np.float32), mass]) if shapes else mass
    return Passages(spans, (ends - starts).tolist(), normalised(vectors), table)


def tokens_of(text: str) -> list[str]:
    return _TOKEN.findall(text.lower().replace("’", "'")) or [""]


def cues(tokens: Sequence[str]) -> list[str]:
    """What may show that words are a joke, a question, an anecdote, or lean on others: "lol", "^^ that", "$ ?"."""
    opening = [f"^ {token}" for token in tokens[1:5]]
    return [*dict.fromkeys(tokens), *opening, f"^^ {tokens[0]}", f"^^^ {' '.join(tokens[:2])}", f"$ {tokens[-1]}"]


@cache
def cue_weights() -> dict[str, float]:
    return dict(json.loads((WEIGHTS / "cues.json").read_bytes()))


def _prose(text: str) -> Iterator[Span]:
    for start, end in lines(CODE_BLOCK.sub(lambda code: " " * len(code[0]), text)):
        if text[start] != ">" and (opening := _LINE_OPENING.match(text, start, end)):
            yield Span(opening.end(), end)
