"""Fitting the counts of sides."""

import random

from rejoinder.insight.sides.counting import counted_in
from rejoinder.thread.insight import Insight
from rejoinder.thread.statements import POSITIONS, Statement
from rejoinder.training.sides import cases_of, fitted, mined
from tests.insight.test_sides import crowd
from tests.insight.threads import TITLE, car_ban


def misread(chance):
    """A thread of people who post twice, and a model that has a quarter of their posts on the wrong side."""
    gold = crowd(40)
    taken = chance.choices(POSITIONS, [chance.random() + 0.2 for _ in POSITIONS], k=20)
    for number, post in enumerate(gold.posts[1:]):
        post.author = f"u{number // 2}"
    sides = {post.id: taken[number // 2] for number, post in enumerate(gold.posts[1:])}
    pro, con, neither = ([post for post in sides if sides[post] == side] for side in POSITIONS)
    gold.insight = Insight(statements=[Statement(text=TITLE, for_=pro, against=con, neither=neither)])
    read = {"for": (0.9, 0.05), "against": (0.05, 0.9), "neither": (0.1, 0.1)}
    chances = {post: read[side][:: chance.choice([1, 1, 1, -1])] for post, side in sides.items()}
    guess = Statement(text=TITLE, by="model", chances=chances)
    return gold, gold.model_copy(update={"insight": Insight(statements=[guess])})


def test_a_fit_learns_how_little_to_trust_an_overconfident_model():
    chance = random.Random(0)
    fit, _ = fitted(cases_of(*zip(*(misread(chance) for _ in range(12)), strict=True)))
    right, held = [], []
    for case in cases_of(*zip(*(misread(chance) for _ in range(30)), strict=True)):
        statement = counted_in(case.crowd, case.mined, fit)
        right += [statement.sides[post] == case.truth.sides[post] for post in statement.sure]
        held.append(statement.count.share.low <= case.true_count.share.value <= statement.count.share.high)
    assert sum(right) >= 0.85 * len(right)
    assert sum(held) >= 24


def test_readings_are_kept_for_the_next_run(tmp_path):
    gold, cache = car_ban(), tmp_path / "mined.jsonl"
    gold.posts = gold.posts[:3]
    gold.insight = Insight(statements=[Statement(text=TITLE, for_=["air"], opposite="Cars should stay.")])
    [thread] = mined([gold], None, cache)
    assert [len(case.mined.chances) for case in cases_of([gold], [thread], opposites=True)] == [3, 3]
    assert mined([gold], "no such model", cache)[0].to_json() == thread.to_json()
