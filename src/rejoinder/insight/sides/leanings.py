"""Chances of for, against and neither, kept as two logits so that a statement and its opposite are treated alike."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

_LEAST = 2e-3


class Leanings(NamedTuple):
    """Negating the statement leaves `sided` as it is, and changes the sign of `lean`."""

    sided: Floats
    """The log-odds of taking a side at all."""
    lean: Floats
    """The log-odds of for, given a side."""

    @classmethod
    def of(cls, pro: Floats, con: Floats) -> Self:
        return cls(logit(pro + con), np.log((pro + _LEAST) / (con + _LEAST)))

    def chances(self) -> tuple[Floats, Floats]:
        """Of for, and of against."""
        return expit(self.sided) * expit(self.lean), expit(self.sided) * expit(-self.lean)


class Features(NamedTuple):
    """A row for each post or person. Negating the statement leaves `even` as it is, and changes the sign of `odd`."""

    even: Floats
    odd: Floats


class Weights(NamedTuple):
    """Two logistic regressions."""

    even: Sequence[float]
    odd: Sequence[float]

    def __call__(self, features: Features) -> Leanings:
        return Leanings((features.even * self.even).sum(1), (features.odd * self.odd).sum(1))


def expit(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def logit(chances: Floats) -> Floats:
    kept = chances.clip(_LEAST, 1 - _LEAST)
    return np.asarray(np.log(kept / (1 - kept)))
