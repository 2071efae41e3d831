"""Does a quote make a point that is clear by itself? `training.scorer` fits the weights.

A linear model gives the appeal of the quote's words, and a small network weighs that with the quote's setting.
"""

import json
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rejoinder.errors import ModelError
from rejoinder.insight.embedding import Vectors
from rejoinder.mining.algebra import product

FORMAT = 2
WEIGHTS = Path(__file__).with_name("scorer.json")
# In standard deviations. A thread far larger or deeper than those that were graded must not drive the network off.
FURTHEST = 3

_TOKEN = re.compile(r"[^\W_]+(?:'\w+)?|[^\w\s]")


class Words(NamedTuple):
    """`direction` is where the word vectors of good quotes point."""

    named: dict[str, float]
    direction: Vectors

    def appeal(self, found: Mapping[str, float], vector: Vectors) -> float:
        return sum(self.named.get(name, 0.0) * value for name, value in found.items()) + float(vector @ self.direction)


class Network(NamedTuple):
    mean: Vectors
    spread: Vectors
    hidden: Vectors
    hidden_bias: Vectors
    output: Vectors
    output_bias: Vectors

    def chances(self, features: Vectors) -> Vectors:
        """For each row of features, the chance that its quote makes a clear point."""
        usual = ((features - self.mean) / self.spread).clip(-FURTHEST, FURTHEST)
        hidden = (product(usual, self.hidden) + self.hidden_bias).clip(0)
        return np.asarray(1 / (1 + np.exp(-(hidden * self.output).sum(1) - self.output_bias)), np.float32)


class Scorer(NamedTuple):
    words: Words
    network: Network

    def to_json(self) -> str:
        parts = self.network._asdict() | {"direction": self.words.direction}
        arrays = {name: part.astype(float).round(3).tolist() for name, part in parts.items()}
        return json.dumps({"format": FORMAT, "named": self.words.named, **arrays}) + "\n"


@cache
def shipped_scorer() -> Scorer:
    stored = json.loads(WEIGHTS.read_bytes())
    if stored["format"] != FORMAT:
        raise ModelError(f"{WEIGHTS} is from another version of Rejoinder; install Rejoinder again")
    direction, *parts = (np.array(stored[name], np.float32) for name in ("direction", *Network._fields))
    return Scorer(Words(stored["named"], direction), Network(*parts))


def cues(said: str) -> dict[str, float]:
    """The features of a quote's words. The smaller a feature, the more evidence it takes to give it weight."""
    tokens = _TOKEN.findall(said) or [""]
    return {f"has {token}": 0.25 for token in tokens} | {f"opens {tokens[0]}": 0.35, f"ends {tokens[-1]}": 0.35}
