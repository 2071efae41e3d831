"""What a person said is not there: a dismissed unit, and a unit's links."""

import pytest

from rejoinder.evaluation import blind, score
from rejoinder.mining.default.outputs import OUTSIDE
from rejoinder.training.default.examples import UNKNOWN, examples_of
from tests.evaluation.builders import CLAIM, LINKS, MAIN, PREMISE, debate


@pytest.fixture
def denied():
    thread = debate([(*MAIN, "model"), (*CLAIM, "model")])
    thread.posts[1].dismissed, thread.units[1].unlinked = [PREMISE[2:4]], True
    return thread


def test_they_are_scored_and_hidden_from_the_model(denied):
    assert score([denied], [debate([MAIN, CLAIM])])["none_f1"] == 100
    assert score([denied], [debate([MAIN, CLAIM, PREMISE])])["none_f1"] == 0
    hidden = blind(denied, keep=["units"])
    assert (hidden.posts[1].dismissed, [unit.unlinked for unit in hidden.units]) == ([], [False])


def test_a_link_from_an_unlinked_unit_counts_against_the_model():
    gold = debate([(*it, "model") for it in (MAIN, CLAIM, PREMISE)], [(*LINKS[1], "person")])
    mined = debate([MAIN, CLAIM, PREMISE], LINKS)
    assert score([gold], [mined])["graph_f1"] == 100
    gold.units[1].unlinked = True
    assert score([gold], [mined])["graph_f1"] == pytest.approx(66.7)


def test_they_are_trained_on(denied, miner):
    [example] = examples_of(miner.model.lexer, denied, {"attack": 1.0}, every_post=False)
    tags, _, aims, _ = example.structure
    assert set(tags) == {UNKNOWN, OUTSIDE}
    assert len(set(aims) - {UNKNOWN}) == 1
