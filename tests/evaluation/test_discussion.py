"""Scores for sides, themes and the parents of flat threads."""

import random

import pytest

from rejoinder.errors import InputError
from rejoinder.evaluation import score
from rejoinder.evaluation.comparison import compare
from rejoinder.evaluation.markdown_tables import comparison_tables
from rejoinder.evaluation.systems import AlreadyMined, Mining
from rejoinder.evaluation.truth import as_question, can_be_scored
from rejoinder.miner import Miner
from rejoinder.thread.insight import Insight, Quote, Theme
from rejoinder.thread.statements import Check, Statement
from tests.evaluation.builders import load
from tests.evaluation.test_reference import assert_same_scores
from tests.insight.threads import TITLE, car_ban


def labelled():
    thread = car_ban()
    thread.flat = True
    for post in thread.posts:
        post.polarity = post.scores = post.by = None
    sides = Statement(text=TITLE, for_=["air", "air2"], against=["shops", "walk"], neither=["joke"])
    thread.insight = Insight(statements=[sides], themes=[Theme(name="Shops", posts=["shops", "no", "sales"])])
    return thread


def test_a_system_is_told_the_statements_and_nothing_else():
    question = as_question(labelled())
    assert question.insight == Insight(statements=[Statement(text=TITLE)])
    assert {post.parent for post in question.posts} == {None, "root"}
    assert not can_be_scored(question)


def test_the_scores_of_a_small_case():
    mined = as_question(labelled())
    mined.insight.statements = [Statement(text=TITLE, by="model", for_=["air", "shops"], against=["walk"])]
    mined.insight.themes = [Theme(name="Shops", posts=["shops"], quote=Quote(post="shops", start=0, end=5), by="model")]
    assert score([labelled()], [mined]) == {
        "stance_f1": 61.1,
        "stance_flips": 33.3,
        "theme_f1": 50,
        "theme_recall": 100,
        "parent_accuracy": 66.7,
    }


def test_the_shipped_model_is_measured_on_every_layer_that_is_labelled(miner):
    table = comparison_tables(compare({"cars": [labelled()]}, {"shipped": Mining(miner.model)}))
    assert all(heading in table for heading in ("stance F1", "theme F1", "parent accuracy"))


def test_a_file_that_a_person_helped_is_refused(miner):
    question = as_question(labelled())
    question.insight.statements[0].checks = [Check(post="air", side="for")]
    with pytest.raises(InputError, match="a side was given"):
        AlreadyMined([Miner(miner.model).mine(question)]).run([labelled()])


@pytest.mark.parametrize("name", ["summaries/mixed.dev", "stance/spinos.dev"])
def test_the_same_as_the_reference_scorer(corpora, tmp_path, name):
    gold, chance = load(corpora / f"{name}.jsonl.gz"), random.Random(0)
    mined = [thread.model_copy(deep=True) for thread in gold]
    for thread in mined:
        ids = [post.id for post in thread.posts]
        for statement in thread.insight.statements:
            sides = {id: chance.choice([statement.sides.get(id), "for", "against", None]) for id in ids}
            statement.for_, statement.against = ([id for id in ids if sides[id] == it] for it in ("for", "against"))
            statement.neither = []
        for theme in thread.insight.themes:
            theme.posts = [*theme.posts[::2], *chance.sample(ids, 3)]
            theme.quote = Quote(post=chance.choice(ids), start=0, end=1)
        for post in thread.posts[1::3] if thread.flat else []:
            post.parent = ids[0]
    assert_same_scores(corpora, tmp_path, gold, mined)
