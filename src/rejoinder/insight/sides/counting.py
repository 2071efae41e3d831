"""From the evidence on a statement to its lists and its count."""

import numpy as np

from rejoinder.insight.sides import checks
from rejoinder.insight.sides.evidence import SIGNS, Crowd
from rejoinder.insight.sides.fit import Fit, shipped
from rejoinder.insight.sides.intervals import Figures, estimate, share_of, simulated
from rejoinder.insight.sides.leanings import Leanings
from rejoinder.insight.sides.placing import Placing, numbers
from rejoinder.thread.statements import POSITIONS, Basis, Count, Statement

# A count rests on declared votes when they are this much of the people on a side.
_MOSTLY = 0.8


def counted_in(crowd: Crowd, statement: Statement, fit: Fit | None = None) -> Statement:
    """A copy of the statement with its lists and its count worked out afresh."""
    evidence = {
        "checks": [check for check in statement.checks if check.post in crowd.tree.posts],
        "chances": {post: chances for post, chances in statement.chances.items() if post in crowd.place},
        "llm_sides": {post: side for post, side in statement.llm_sides.items() if post in crowd.place},
    }
    statement = statement.model_copy(update=evidence)
    if statement.is_labelled:
        return _labelled(crowd, statement)
    return _predicted(Placing(crowd, statement, fit or shipped())) if statement.by else statement


def _labelled(crowd: Crowd, statement: Statement) -> Statement:
    sides = {post: side for post, side in statement.sides.items() if post in crowd.tree.posts}
    signs = np.array([SIGNS[sides.get(post.id)] for post in crowd.posts], float)
    pros, cons = numbers(np.sign(crowd.by_person(signs)))
    exact = Figures(*(estimate(value, value, value) for value in (pros, cons, share_of(pros, cons))))
    pro, con, neither = ([post for post in sides if sides[post] == side] for side in POSITIONS)
    lists = {"for_": pro, "against": con, "neither": neither, "sure": pro + con}
    return statement.model_copy(update={**lists, "count": _count(crowd, exact, "labels")})


def _predicted(placing: Placing) -> Statement:
    crowd, voted = placing.crowd, numbers(placing.voted)
    in_order = [(post.id, crowd.place[post.id]) for post in crowd.tree.thread.posts if post.id in crowd.place]
    chosen = {"for_": placing.posts > 0, "against": placing.posts < 0, "sure": placing.is_sure()}
    lists = {name: [post for post, place in in_order if is_in[place]] for name, is_in in chosen.items()}
    tallies = {"declared": sum(voted), "declared_for": voted[0], "unread": int(placing.is_unread.sum())}
    figures, rests_on = _figures(placing)
    count = _count(crowd, figures, rests_on, checks=int((~np.isnan(placing.checked)).sum()), **tallies)
    return placing.statement.model_copy(update={**lists, "count": count})


def _figures(placing: Placing) -> tuple[Figures, Basis]:
    if (~np.isnan(placing.checked)).sum() >= min(checks.ENOUGH, len(placing.checked)) > 0:
        return checks.corrected(*placing.unchecked_chances(), placing.checked), "checks"
    doubted = Leanings(*(logits[np.isnan(placing.settled) & ~placing.is_unread] for logits in placing.leanings))
    drifts, placed = (placing.fit.sided_drift, placing.fit.lean_drift), numbers(placing.people)
    figures = simulated(doubted, drifts, numbers(placing.settled), int(placing.is_unread.sum()), placed)
    if sum(numbers(placing.voted)) >= max(_MOSTLY * sum(placed), 1):
        return figures, "votes"
    return figures, "llm" if placing.statement.llm_sides else "model"


def _count(crowd: Crowd, figures: Figures, rests_on: Basis, **tallies: int) -> Count:
    pro, con, share = figures
    count = Count(people=len(crowd.people), for_=pro, against=con, share=share, rests_on=rests_on)
    leader = "for" if share.low > 0.5 else "against" if share.high < 0.5 else None
    unnamed = sum(not person[0].author for person in crowd.people)
    return count.model_copy(update={"leader": leader, "unnamed": unnamed, **tallies})
