"""A small network that weighs the evidence for each option. `training.replies` fits it."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rejoinder.mining.algebra import product
from rejoinder.mining.replies.conversation import Options

NAME = "rejoinder-replies-1"


@dataclass
class Scorer:
    direct: NDArray[np.float64]
    """A weight for each kind of evidence."""
    hidden: NDArray[np.float64]
    """Rows for the evidence, then the setting, then a bias."""
    output: NDArray[np.float64]
    words: dict[str, float]
    """How much a word among a comment's first speaks for its answering the opening post."""

    def choose(self, options: Options) -> str:
        if len(options.ids) == 1:
            return options.ids[0]
        rows = inputs(options)
        hidden = np.maximum(product(rows, self.hidden), 0)
        scores = (hidden * self.output).sum(1) + (rows[:, : len(self.direct)] * self.direct).sum(1)
        scores[0] += sum(self.words.get(word, 0) for word in options.opening)
        return options.ids[int(scores.argmax())]

    def to_json(self) -> str:
        arrays = {name: getattr(self, name).round(3).tolist() for name in ("direct", "hidden", "output")}
        return json.dumps(arrays | {"words": self.words}, separators=(",", ":")) + "\n"

    @classmethod
    def from_json(cls, text: str) -> Self:
        stored = json.loads(text)
        return cls(np.array(stored["direct"]), np.array(stored["hidden"]), np.array(stored["output"]), stored["words"])


def inputs(options: Options) -> NDArray[np.float64]:
    return np.array([[*row, *options.setting, 1] for row in options.evidence], float)


@cache
def shipped() -> Scorer:
    return Scorer.from_json(Path(__file__).with_name("scorer.json").read_text(encoding="utf-8"))
