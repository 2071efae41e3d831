"""A person's checks of a random sample, and the count that they correct.

This is prediction-powered inference (Angelopoulos et al. 2023), with the power tuning of their PPI++, for a sample
drawn without replacement. The model only narrows the interval: its errors are measured on the sample.
"""

from collections.abc import Sequence
from hashlib import sha256
from math import ceil, floor
from statistics import NormalDist

import numpy as np

from rejoinder.insight.sides.intervals import LEVEL, Figures, estimate, share_of
from rejoinder.insight.sides.leanings import Floats
from rejoinder.thread import Post
from rejoinder.thread.statements import Estimate

# Fewer checks say less than the model's own record does.
ENOUGH = 20
ADVISED = 30

_Z = NormalDist().inv_cdf((1 + LEVEL) / 2)
_UNSEEN = 0.7
_SHARES = np.linspace(0, 1, 201)


def in_sample_order(people: Sequence[list[Post]]) -> list[list[Post]]:
    """The people in a random order that stays as it is when others join. Check them from the front, skipping none."""
    return sorted(people, key=lambda person: sha256(f"{person[0].id}\0{person[0].author}".encode()).digest())


def corrected(pro: Floats, con: Floats, answers: Floats) -> Figures:
    """From each person's chances, and their checked sign: 1 for, -1 against, 0 neither, or NaN if not checked."""
    is_checked = ~np.isnan(answers)
    found_pro, found_con, left = int((answers == 1).sum()), int((answers == -1).sum()), int((~is_checked).sum())

    def totals(of_pro: Floats, of_con: Floats) -> tuple[Floats, Floats]:
        """For each pair of weights, the total over all people of their side's weight, and its margin of error."""
        truth = np.outer(answers[is_checked] == 1, of_pro) + np.outer(answers[is_checked] == -1, of_con)
        guess = np.outer(pro[is_checked], of_pro) + np.outer(con[is_checked], of_con)
        rest = pro[~is_checked].sum() * of_pro + con[~is_checked].sum() * of_con
        size, spread = len(truth), guess - guess.mean(0)
        trust = ((truth * spread).sum(0) / ((spread**2).sum(0) + 1e-9)).clip(0, 1)
        errors = truth - trust * guess
        # A small sample can miss a side altogether, so it is given some of each, as in Agresti and Coull's interval.
        squares = ((errors - errors.mean(0)) ** 2).sum(0) + _UNSEEN * (of_pro**2 + of_con**2)
        margin = _Z * np.sqrt(squares / max(size - 1, 1) * left * len(answers) / size)
        return truth.sum(0) + trust * rest + left * errors.mean(0), margin

    def people(found: int, total: float, margin: float) -> Estimate:
        figures = round(total), floor(total - margin + 0.5), ceil(total + margin - 0.5)
        return estimate(*(min(max(figure, found), found + left) for figure in figures))

    (total_pro, total_con), (margin_pro, margin_con) = totals(np.array([1.0, 0]), np.array([0, 1.0]))
    pros, cons = people(found_pro, total_pro, margin_pro), people(found_con, total_con, margin_con)
    # A share is plausible if the total of (1 - share) for each for, less the share for each against, could be zero.
    balance, margin = totals(1 - _SHARES, -_SHARES)
    share = share_of(pros.value, cons.value)
    plausible = np.append(_SHARES[abs(balance) <= margin] if left else [], share)
    least, most = share_of(found_pro, found_con + left), share_of(found_pro + left, found_con)
    return Figures(pros, cons, estimate(share, max(plausible.min(), least), min(plausible.max(), most)))
