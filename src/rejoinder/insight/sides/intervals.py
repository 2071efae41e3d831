"""How far a count that rests on a model can be off."""

from typing import NamedTuple

import numpy as np

from rejoinder.insight.sides.leanings import Floats, Leanings, expit
from rejoinder.thread.statements import Estimate

LEVEL = 0.9
_DRAWS = 1000
# People whose logits round to the same step are drawn together, so a huge thread costs little more than a small one.
_STEP = 0.5


class Figures(NamedTuple):
    pro: Estimate
    con: Estimate
    share: Estimate


def share_of(pro: float, con: float) -> float:
    return pro / (pro + con) if pro + con else 0.5


def estimate(value: float, low: float, high: float) -> Estimate:
    return Estimate(value=round(value, 3), low=round(min(low, value), 3), high=round(max(high, value), 3))


def simulated(
    open_: Leanings, drifts: tuple[float, float], settled: tuple[int, int], unread: int, placed: tuple[int, int]
) -> Figures:
    """Intervals around the numbers `placed` for and against, from many draws of what the truth could be.

    A model that misreads a statement errs on the whole thread at once, so each draw shifts everyone together.

    Args:
        open_: The people whose side is open to doubt.
        settled: How many more are known to be for and against.
        unread: How many more could be anywhere, even all on one side.
    """
    random = np.random.default_rng(0)
    kinds, sizes = np.unique(np.round(np.column_stack(open_) / _STEP) * _STEP, axis=0, return_counts=True)
    shifts = random.normal(size=(2, _DRAWS, 1))
    sided = random.binomial(sizes, expit(kinds[:, 0] + drifts[0] * shifts[0]))
    pro = random.binomial(sided, expit(kinds[:, 1] + drifts[1] * shifts[1])).sum(1)
    unknown = random.multinomial(unread, random.dirichlet([1, 1, 1], _DRAWS))
    pros, cons = pro + unknown[:, 0] + settled[0], sided.sum(1) - pro + unknown[:, 1] + settled[1]
    shares = np.where(pros + cons > 0, pros / np.maximum(pros + cons, 1), 0.5)

    def around(value: float, draws: Floats) -> Estimate:
        return estimate(value, *np.quantile(draws, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], method="nearest").tolist())

    return Figures(around(placed[0], pros), around(placed[1], cons), around(share_of(*placed), shares))
