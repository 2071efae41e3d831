"""From the chances that pairs of posts share a theme to a few groups of posts."""

import numpy as np

from rejoinder.insight.embedding import Vectors

MOST_THEMES = 8
# The three below are chosen on dev threads. Groups start as those whose pairs have at least this chance on average.
SEEDING = 0.3
# A post stays outside a group with whose posts it has about this chance or less.
BY_ACCIDENT = 0.1
# Added to a group's size when its worth is reckoned, so that a tight pair does not outbid a broad theme.
ALLOWANCE = 3
PASSES = 3


def grouped(chances: Vectors) -> list[list[int]]:
    """Disjoint groups of rows, each with its most typical row first.

    A group's worth is the sum of its pairs' chances over its size, which follows how many posts it should get right.
    Each row in turn moves to the group to which it adds most, or to none.
    """
    gains = chances.astype(float) - BY_ACCIDENT
    np.fill_diagonal(gains, 0)
    seeds = sorted(_linked(chances), key=lambda rows: -gains[np.ix_(rows, rows)].sum() / (len(rows) + ALLOWANCE))
    seeds = seeds[:MOST_THEMES]
    home = {row: group for group, rows in enumerate(seeds) for row in rows}
    pull = np.array([gains[rows].sum(0) for rows in seeds])
    total = np.array([pull[group, rows].sum() for group, rows in enumerate(seeds)])
    size = np.array([len(rows) + ALLOWANCE for rows in seeds])

    def move(row: int, group: int, step: int) -> None:
        total[group] += 2 * step * pull[group, row]
        size[group] += step
        pull[group] += step * gains[row]

    for row in list(range(len(gains))) * PASSES:
        if row in home:
            move(row, home.pop(row), -1)
        added = (total + 2 * pull[:, row]) / (size + 1) - total / size
        if added.max() > 0:
            home[row] = int(added.argmax())
            move(row, home[row], 1)
    ranked = sorted(home, key=lambda row: -pull[home[row], row])
    return list(filter(None, ([row for row in ranked if home[row] == group] for group in range(len(seeds)))))


def _linked(chances: Vectors) -> list[list[int]]:
    """Average linkage."""
    groups, between = [[row] for row in range(len(chances))], chances.copy()
    np.fill_diagonal(between, -np.inf)
    while between.flat[best := int(between.argmax())] > SEEDING:
        one, other = divmod(best, len(groups))
        share = len(groups[one]) / (len(groups[one]) + len(groups[other]))
        between[one] = between[:, one] = share * between[one] + (1 - share) * between[other]
        between[other] = between[:, other] = -np.inf
        groups[one], groups[other] = groups[one] + groups[other], []
    return list(filter(None, groups))
