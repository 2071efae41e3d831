"""Putting posts and people on sides. A sign is 1 for, -1 against, 0 neither, and NaN where there is no answer."""

import numpy as np
from numpy.typing import NDArray

from rejoinder.insight.sides.combining import combined, person_features
from rejoinder.insight.sides.evidence import SIGNS, Crowd, Evidence
from rejoinder.insight.sides.fit import Fit
from rejoinder.insight.sides.leanings import Floats
from rejoinder.thread.statements import Statement


class Placing:
    """The sides of one statement. A check outranks a vote, a vote an LLM, and an LLM the model."""

    def __init__(self, crowd: Crowd, statement: Statement, fit: Fit) -> None:
        self.crowd, self.statement, self.fit = crowd, statement, fit
        self.evidence = evidence = Evidence(crowd, statement)
        self.pro, self.con = combined(evidence, fit.rounds)

        # By person.
        checked = {check.post: SIGNS[check.side] for check in statement.checks}
        self.checked = self._last(np.array([checked.get(post.id, np.nan) for post in crowd.posts], float))
        self.voted = self._last(np.where(evidence.votes != 0, evidence.votes, np.nan))
        opener = self._last(np.where(crowd.is_root, evidence.known, np.nan))
        self.declared = first_answer(self.voted, opener, np.sign(crowd.by_person(evidence.known)))
        self.settled = first_answer(self.checked, self.declared)
        self.leanings = fit.person(person_features(evidence, (self.pro, self.con)))
        was_read = crowd.by_person((evidence.is_read | ~np.isnan(evidence.llm)).astype(float)) > 0
        self.is_unread = np.isnan(self.settled) & ~was_read

        guessed = np.sign(self.pro - self.con) * (self.pro + self.con >= fit.sided_from)
        self.posts = self._in_line(first_answer(evidence.known, evidence.llm, guessed))
        self.people = np.sign(crowd.by_person(self.posts))

    def is_sure(self) -> NDArray[np.bool_]:
        """By post. Only the model's record was measured, so an LLM can take sureness away but never give it."""
        pro, con = self.pro, self.con
        if self.statement.llm_sides:
            alone = Evidence(self.crowd, self.statement.model_copy(update={"llm_sides": {}}))
            pro, con = combined(alone, self.fit.rounds)
        with_its_author = self.posts * self.people[self.crowd.person] > 0
        return with_its_author & (np.where(self.posts > 0, pro, con) >= self.fit.sure_from)

    def unchecked_chances(self) -> tuple[Floats, Floats]:
        """Each person's chances of for and against, as they were before any check."""
        pro, con = self.leanings.chances()
        is_open = np.isnan(self.declared)
        return np.where(is_open, pro, self.declared > 0), np.where(is_open, con, self.declared < 0)

    def _last(self, signs: Floats) -> Floats:
        """For each person, the sign of their last post that has one. People change their vote."""
        last = np.full(len(self.crowd.people), np.nan)
        for place in np.flatnonzero(~np.isnan(signs)):
            last[self.crowd.person[place]] = signs[place]
        return last

    def _in_line(self, signs: Floats) -> Floats:
        """The posts' signs, with no post against the side that its author is settled on, and at least one on it."""
        starts, lead = np.searchsorted(self.crowd.person, np.arange(len(self.settled) + 1)), self.pro - self.con
        for person in np.flatnonzero(~np.isnan(self.settled)):
            own, side = slice(starts[person], starts[person + 1]), self.settled[person]
            signs[own] *= signs[own] == side
            if side and not signs[own].any():
                signs[own][(lead[own] * side).argmax()] = side
        return signs


def first_answer(first: Floats, *others: Floats) -> Floats:
    for later in others:
        first = np.where(np.isnan(first), later, first)
    return first


def numbers(signs: Floats) -> tuple[int, int]:
    """How many are for and against."""
    return int((signs == 1).sum()), int((signs == -1).sum())
