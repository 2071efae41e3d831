import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

from rejoinder.errors import InputError
from rejoinder.evaluation import blind, intervals, score
from tests.evaluation.builders import CLAIM, LINKS, MAIN, PREMISE, debate, exchange, exchanges


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("san"), st.sampled_from("san-")), min_size=1, max_size=12))
def test_polarity_scores_are_scikit_learns(pairs):
    truth, guesses = zip(*pairs, strict=True)
    scores = score(exchanges(truth), exchanges(guesses), digits=9)
    *macro, _ = precision_recall_fscore_support(
        truth, guesses, labels=sorted(set(truth)), average="macro", zero_division=0
    )
    expected = [*macro, accuracy_score(truth, guesses), guesses.count("-") / len(guesses)]
    names = ("precision", "recall", "f1", "accuracy", "na")
    assert [scores[f"polarity_{name}"] / 100 for name in names] == pytest.approx(expected)


def test_calibration_and_the_binary_view_use_the_scores():
    mined = exchanges("n", scores={"support": 0.1, "attack": 0.3, "neutral": 0.6})
    scores = score(exchanges("a"), mined)
    assert (scores["polarity_accuracy"], scores["polarity_binary"]) == (0, 100)
    assert (scores["polarity_ece"], scores["polarity_brier"]) == (60, 86)


def test_a_correction_is_truth_and_a_prediction_is_not():
    gold = [exchange(0, "attack", by="person"), exchange(1, "attack", by="some-model")]
    assert score(gold, exchanges("as"))["polarity_accuracy"] == 100
    assert score(gold[1:], exchanges("as")) == {}


def test_structure_with_one_wrong_role():
    mined = debate([MAIN, CLAIM, (*PREMISE[:4], "claim")], LINKS)
    scores = score([debate([MAIN, CLAIM, PREMISE], LINKS)], [mined])
    assert [scores[f"{name}_f1"] for name in ("claim", "premise", "none", "span")] == [80, 0, 100, 100]
    assert [scores[f"{name}_f1"] for name in ("intra", "inter", "graph")] == [0, 100, 100]


def test_only_the_corrected_parts_of_a_mined_thread_are_scored():
    units = [(*MAIN, "model"), (*CLAIM, "person"), (*PREMISE, "model")]
    gold = debate(units, [("c", "m", "attack", "person"), ("p", "c", "support", "model")])
    mined = debate([MAIN, CLAIM, ("x", "2", 46, 64, "claim")], [("c", "m", "attack"), ("x", "c", "attack")])
    scores = score([gold], [mined])
    assert [scores[f"{name}_f1"] for name in ("claim", "span", "inter", "graph")] == [100] * 4
    assert not {"none_f1", "premise_f1", "intra_f1"} & set(scores)


def test_predicted_links_between_true_units_are_not_scored():
    gold = debate([MAIN, CLAIM, PREMISE], [(*link, "model") for link in LINKS])
    assert set(score([gold], [gold])) == {"claim_f1", "premise_f1", "none_f1", "span_f1"}


def test_blind_removes_a_persons_labels_too():
    gold = debate([(*MAIN, "person"), (*CLAIM, "person"), (*PREMISE, "model")], [("c", "m", "attack", "person")])
    gold.posts[1].polarity, gold.posts[1].by = "attack", "person"
    hidden = blind(gold)
    assert (hidden.units, hidden.links, hidden.posts[1].polarity, hidden.posts[1].by) == ([], [], None, None)
    assert [unit.id for unit in blind(gold, ["units"]).units] == ["m", "c"]
    assert gold.posts[1].polarity == "attack"


@pytest.mark.parametrize(
    ("mined", "message"),
    [
        ([], "was not mined"),
        ([exchange(0, "attack", reply="Other words.")], "has another text"),
        ([exchange(0, "attack"), exchange(0, "support")], "two different threads have the id"),
    ],
)
def test_threads_that_do_not_match(mined, message):
    with pytest.raises(InputError, match=message):
        score(exchanges("a"), mined)


def test_intervals_match_the_binomial_and_widen_with_groups():
    mined = exchanges("a" * 50 + "s" * 50)
    alone = intervals(exchanges("a" * 100), mined)
    assert alone["polarity_accuracy"] == pytest.approx((40, 60), abs=1.5)
    assert alone == intervals(exchanges("a" * 100), mined)
    grouped = [exchange(place, "attack", group=f"g{place // 25}") for place in range(100)]
    assert intervals(grouped, mined)["polarity_accuracy"] == (0, 100)
    assert intervals(grouped[:25], mined) == {}


def test_words_that_a_person_dismissed_count_against_a_unit_there_and_are_hidden():
    gold = debate([(*MAIN, "model")])
    gold.posts[1].dismissed = [(0, 16)]
    assert score([gold], [debate([MAIN])])["none_f1"] == 100
    assert score([gold], [debate([MAIN, CLAIM])])["none_f1"] == 0
    assert not blind(gold).posts[1].dismissed


def test_a_link_from_a_unit_that_a_person_unlinked_is_wrong():
    gold = debate([(*MAIN, "model"), (*CLAIM, "model"), (*PREMISE, "model")], [(*LINKS[1], "person")])
    mined = debate([MAIN, CLAIM, PREMISE], LINKS)
    assert score([gold], [mined])["graph_f1"] == 100
    gold.units[1].unlinked = True
    assert score([gold], [mined])["graph_f1"] < 100
    assert not any(unit.unlinked for unit in blind(gold, ["units"]).units)
