import json

import numpy as np
import pytest
from click.testing import CliRunner

from rejoinder.errors import ModelError
from rejoinder.insight import analyse, scorer
from rejoinder.insight.debate import Debate
from rejoinder.insight.embedding import shipped
from rejoinder.training.scorer import Example, examples, fit_words, main, mined, read_grades
from tests.insight.test_key_points import replies
from tests.insight.threads import SHOPS, add_unit, words_of

ASIDE = "Sourdough bread needs a much hotter oven than most recipes admit."


def graded(thread, *grades):
    pairs = zip(thread.posts[1:], grades, strict=True)
    quotes = [[post.id, 0, len(post.text), grade] for post, grade in pairs]
    return json.dumps({"id": thread.id, "quotes": quotes})


@pytest.mark.parametrize(
    "poor", [ASIDE, "The second one would need a far bigger budget than that.", "Such a scheme failed there as well."]
)
def test_a_point_on_the_subject_outranks_an_aside_or_a_dangling_reference(poor):
    thread = replies(poor, SHOPS, "A car ban would make the air downtown cleaner for children.")
    quoted = [words_of(thread, point.quote) for point in analyse(thread).insight.key_points]
    assert SHOPS in quoted[:2]
    assert poor not in quoted[:2]


def test_mining_scores_a_quote_as_training_does():
    thread = replies(SHOPS)
    debate = Debate(thread)
    [example] = examples([thread], {thread.id: {("0", 0, len(SHOPS)): 2}})
    words, network = scorer.shipped_scorer()
    row = [words.appeal(example.cues, example.vector), *example.setting]
    assert debate.clarity(debate.statements["0"]) == pytest.approx(network.chances(np.array([row])), abs=0.01)


def test_a_sentence_that_the_model_calls_a_claim_is_likelier_to_be_a_point():
    thread = replies(SHOPS, SHOPS)
    add_unit(thread, "0", SHOPS[:-1])
    debate = Debate(thread)
    claim, other = debate.clarity([*debate.statements["0"], *debate.statements["1"]])
    assert claim > other + 0.1


def test_fitting_weighs_common_cues_and_leaves_out_rare_ones():
    cues = [{"good" if n % 2 else "poor": 1.0, f"rare {n}": 1.0} for n in range(40)]
    weights = fit_words([Example(n, own, np.zeros(2), np.zeros(2), 3 * (n % 2)) for n, own in enumerate(cues)]).named
    assert weights.keys() == {"good", "poor"}
    assert weights["good"] > 0 > weights["poor"]


def test_only_graded_posts_are_mined_and_the_rest_still_give_the_topic():
    thread = replies(SHOPS, ASIDE)
    [result] = mined([thread], {thread.id: {("0", 0, len(SHOPS)): 2}})
    assert [post.polarity is not None for post in result.posts[1:]] == [True, False]
    assert Debate(result).statements["1"]


def test_the_command_rebuilds_weights_that_the_scorer_reads(tmp_path, monkeypatch):
    threads = [replies(SHOPS, ASIDE).model_copy(update={"id": f"t{n}"}) for n in range(50)]
    labels, source, output = (tmp_path / name for name in ("quotes.jsonl", "threads.jsonl", "scorer.json"))
    labels.write_text("\n".join(graded(thread, 2, 0) for thread in threads))
    source.write_text("\n".join(thread.model_dump_json() for thread in threads))
    result = CliRunner().invoke(main, [str(labels), str(source), "-o", str(output)])
    assert (result.exit_code, result.output) == (0, "100 of 100 quotes; cross-validated ROC AUC 1.000\n")
    assert len(read_grades(labels)) == 50
    monkeypatch.setattr(scorer, "WEIGHTS", output)
    words = scorer.shipped_scorer.__wrapped__().words
    assert words.appeal({}, shipped()(SHOPS)) > words.appeal({}, shipped()(ASIDE))


def test_weights_of_another_format_are_refused(tmp_path, monkeypatch):
    (tmp_path / "scorer.json").write_text('{"format": 0}')
    monkeypatch.setattr(scorer, "WEIGHTS", tmp_path / "scorer.json")
    with pytest.raises(ModelError, match="another version"):
        scorer.shipped_scorer.__wrapped__()
