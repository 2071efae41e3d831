"""From the evidence on a statement to its sides and its count."""

import numpy as np

from rejoinder.insight.sides import checks
from rejoinder.insight.sides.combining import combined, person_features
from rejoinder.insight.sides.evidence import SIGNS, Crowd, Evidence
from rejoinder.insight.sides.fit import Fit, shipped
from rejoinder.insight.sides.intervals import Figures, estimate, share_of, simulated
from rejoinder.insight.sides.leanings import Floats, Leanings
from rejoinder.thread.statements import Basis, Count, Statement

# A count rests on declared votes when they are this much of the people on a side.
_MOSTLY = 0.8


def counted_in(crowd: Crowd, statement: Statement, fit: Fit | None = None) -> Statement:
    """A copy of the statement with its lists and its count worked out afresh."""
    checked = [check for check in statement.checks if check.post in crowd.tree.posts]
    statement = statement.model_copy(update={"checks": checked})
    for name in ("chances", "llm_sides"):
        setattr(statement, name, {post: it for post, it in getattr(statement, name).items() if post in crowd.place})
    if statement.is_labelled:
        return _labelled(crowd, statement)
    return _predicted(crowd, statement, fit or shipped()) if statement.by else statement


def _labelled(crowd: Crowd, statement: Statement) -> Statement:
    sides = {post: side for post, side in statement.sides.items() if post in crowd.tree.posts}
    signs = np.array([SIGNS[sides.get(post.id)] for post in crowd.posts], float)
    pro, con = _numbers(np.sign(crowd.by_person(signs)))
    exact = Figures(*(estimate(value, value, value) for value in (pro, con, share_of(pro, con))))
    lists = {
        name: [post for post in sides if sides[post] == name.rstrip("_")] for name in ("for_", "against", "neither")
    }
    count = _count(crowd, exact, "labels")
    return statement.model_copy(update={**lists, "sure": lists["for_"] + lists["against"], "count": count})


def _predicted(crowd: Crowd, statement: Statement, fit: Fit) -> Statement:
    evidence = Evidence(crowd, statement)
    pro, con = combined(evidence, fit.rounds)
    answers, votes = _answers(crowd, statement), _last(crowd, np.where(evidence.votes != 0, evidence.votes, np.nan))
    settled = _first_answer(answers, votes, _wholly_known(evidence))

    signs = np.sign(pro - con) * (pro + con >= fit.sided_from)
    signs = _in_line(crowd, _first_answer(evidence.known, evidence.llm, signs), settled, pro - con)
    # Only the model's record was measured, so an LLM can take sureness away but never give it.
    alone = (
        combined(Evidence(crowd, statement.model_copy(update={"llm_sides": {}})), fit.rounds)
        if statement.llm_sides
        else (pro, con)
    )
    is_sure = (
        (signs != 0)
        & (signs == np.sign(crowd.by_person(signs))[crowd.person])
        & (np.where(signs > 0, *alone) >= fit.sure_from)
    )

    leanings = fit.person(person_features(evidence, (pro, con)))
    is_open = np.isnan(settled)
    is_unread = is_open & (crowd.by_person((evidence.is_read | ~np.isnan(evidence.llm)).astype(float)) == 0)
    placed, done = _numbers(np.sign(crowd.by_person(signs))), int((~np.isnan(answers)).sum())
    declared = _numbers(votes)
    rests_on: Basis
    if done and done >= min(checks.ENOUGH, len(answers)):
        guess = _first_answer(votes, _wholly_known(evidence))
        of_pro, of_con = leanings.chances()
        guessed = (np.where(np.isnan(guess), chance, guess == sign) for chance, sign in ((of_pro, 1), (of_con, -1)))
        figures, rests_on = checks.corrected(*guessed, answers), "checks"
    else:
        doubted = Leanings(*(logits[is_open & ~is_unread] for logits in leanings))
        drifts = fit.sided_drift, fit.lean_drift
        figures = simulated(doubted, drifts, _numbers(settled), int(is_unread.sum()), placed)
        by_votes = sum(declared) >= max(_MOSTLY * sum(placed), 1)
        rests_on = "votes" if by_votes else "llm" if statement.llm_sides else "model"
    tallies = {"checks": done, "declared": sum(declared), "declared_for": declared[0], "unread": int(is_unread.sum())}

    def posts(chosen: np.ndarray) -> list[str]:
        return [post.id for post in crowd.tree.thread.posts if post.id in crowd.place and chosen[crowd.place[post.id]]]

    lists = {"for_": posts(signs == 1), "against": posts(signs == -1), "sure": posts(is_sure)}
    count = _count(crowd, figures, rests_on, **tallies)
    return statement.model_copy(update={**lists, "count": count})


def _count(crowd: Crowd, figures: Figures, rests_on: Basis, **tallies: int) -> Count:
    pro, con, share = figures
    count = Count(people=len(crowd.people), for_=pro, against=con, share=share, rests_on=rests_on)
    leader = "for" if share.low > 0.5 else "against" if share.high < 0.5 else None
    return count.model_copy(update={"leader": leader, **tallies})


# In what follows, a sign is 1 for, -1 against, 0 neither, and NaN where there is no answer.


def _numbers(signs: Floats) -> tuple[int, int]:
    return int((signs == 1).sum()), int((signs == -1).sum())


def _first_answer(*signs: Floats) -> Floats:
    first = signs[0]
    for later in signs[1:]:
        first = np.where(np.isnan(first), later, first)
    return first


def _last(crowd: Crowd, signs: Floats) -> Floats:
    """For each person, the sign of their last post that has one. People change their vote."""
    last = np.full(len(crowd.people), np.nan)
    for place in np.flatnonzero(~np.isnan(signs)):
        last[crowd.person[place]] = signs[place]
    return last


def _answers(crowd: Crowd, statement: Statement) -> Floats:
    said = {check.post: SIGNS[check.side] for check in statement.checks}
    return _last(crowd, np.array([said.get(post.id, np.nan) for post in crowd.posts], float))


def _wholly_known(evidence: Evidence) -> Floats:
    """The signs of the people whose every post is known, and of the author of a root that takes the position."""
    crowd = evidence.crowd
    opener = _last(crowd, np.where(crowd.is_root, evidence.known, np.nan))
    return _first_answer(opener, np.sign(crowd.by_person(evidence.known)))


def _in_line(crowd: Crowd, signs: Floats, settled: Floats, lead: Floats) -> Floats:
    """The posts' signs, changed as little as puts each settled person on their side."""
    signs, starts = signs.copy(), np.searchsorted(crowd.person, np.arange(len(settled) + 1))
    for person in np.flatnonzero(~np.isnan(settled)):
        own, side = slice(starts[person], starts[person + 1]), settled[person]
        signs[own] *= signs[own] == side
        if side and not signs[own].any():
            signs[own][(lead[own] * side).argmax()] = side
    return signs
