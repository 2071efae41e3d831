"""A post's side from more than the post: the posts around it, how it answers them, and its author's other posts."""

from collections.abc import Sequence

import numpy as np

from rejoinder.insight.sides.evidence import Evidence
from rejoinder.insight.sides.leanings import Features, Floats, Leanings, Weights, logit

# How much an LLM's answer weighs beside the model's chances. An LLM is the user's choice, so this cannot be fitted.
LLM_WEIGHT = 0.75

Chances = tuple[Floats, Floats]


def combined(evidence: Evidence, rounds: Sequence[Weights]) -> Chances:
    """Each post's chances of for and against. Every round reads the neighbours as the round before left them."""
    chances = _with_answers(evidence, evidence.pro, evidence.con)
    for weights in rounds:
        pro, con = weights(post_features(evidence, chances)).chances()
        chances = _with_answers(evidence, pro * evidence.is_read, con * evidence.is_read)
    return chances


def post_features(evidence: Evidence, around: Chances) -> Features:
    crowd, own = evidence.crowd, Leanings.of(evidence.pro, evidence.con)
    lead, sided = around[0] - around[1], around[0] + around[1]
    agrees, engages, is_reply = crowd.support - crowd.attack, crowd.support + crowd.attack, crowd.parent >= 0
    size = len(lead)

    def above(values: Floats) -> Floats:
        return values[crowd.parent] * is_reply

    def below(values: Floats) -> Floats:
        total = np.bincount(crowd.parent[is_reply], values[is_reply], size)
        return np.asarray(total / np.sqrt(np.bincount(crowd.parent[is_reply], minlength=size) + 1))

    def same_author(values: Floats) -> Floats:
        return np.tanh(crowd.by_person(values)[crowd.person] - values)

    def others(values: Floats) -> Floats:
        return np.asarray((values.sum() - values) / (size + 10))

    odd = [
        own.lean,
        evidence.pro - evidence.con,
        above(lead) * agrees,
        above(lead),
        below(lead * agrees),
        same_author(lead),
        (lead.sum() - lead) / (sided.sum() - sided + 3),
    ]
    even = [
        np.ones(size),
        own.sided,
        abs(own.lean),
        above(sided),
        above(sided) * engages,
        engages,
        below(sided),
        same_author(sided),
        others(sided),
        crowd.is_root,
    ]
    return Features(np.column_stack(even), np.column_stack(odd))


def person_features(evidence: Evidence, chances: Chances) -> Features:
    crowd, (pro, con) = evidence.crowd, chances
    total = crowd.by_person
    lean = Leanings.of(total(pro), total(con)).lean
    anywhere = -np.expm1(total(np.log1p(-(pro + con).clip(0, 0.999))))
    even = [np.ones(len(lean)), logit(anywhere), np.log(total(np.ones(len(pro))))]
    return Features(np.column_stack(even), np.column_stack([lean, np.tanh(total(pro - con))]))


def _with_answers(evidence: Evidence, pro: Floats, con: Floats) -> Chances:
    def mixed(chance: Floats, sign: int) -> Floats:
        own = np.where(evidence.is_read, chance, 1 / 3)
        asked = np.where(np.isnan(evidence.llm), chance, LLM_WEIGHT * (evidence.llm == sign) + (1 - LLM_WEIGHT) * own)
        return np.where(np.isnan(evidence.known), asked, evidence.known == sign)

    return mixed(pro, 1), mixed(con, -1)
