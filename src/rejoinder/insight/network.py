"""The one kind of learned judge that insight uses: a network with one hidden layer. `training.insight` fits them."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rejoinder.insight.embedding import Vectors
from rejoinder.mining.algebra import product

WEIGHTS = Path(__file__).with_name("weights")
# In standard deviations. A thread far larger or deeper than those that were labelled must not drive a network off.
FURTHEST = 4


class Network(NamedTuple):
    mean: Vectors
    spread: Vectors
    hidden: Vectors
    hidden_bias: Vectors
    output: Vectors
    output_bias: Vectors

    def __call__(self, features: ArrayLike) -> Vectors:
        """A chance for each row of features."""
        usual = ((np.asarray(features, np.float32) - self.mean) / self.spread).clip(-FURTHEST, FURTHEST)
        # The long axis goes last, where the product is fastest.
        hidden = (product(self.hidden, usual.T) + self.hidden_bias[:, None]).clip(0)
        chances: Vectors = (1 + np.tanh((product(self.output, hidden)[0] + self.output_bias) / 2)) / 2
        return chances

    def to_json(self) -> str:
        return json.dumps({name: part.astype(float).round(4).tolist() for name, part in self._asdict().items()}) + "\n"


@cache
def network(name: str) -> Network:
    """A shipped network."""
    stored = json.loads((WEIGHTS / f"{name}.json").read_bytes())
    return Network(*(np.array(stored[part], np.float32) for part in Network._fields))
