"""Floors under the shipped model's quality. They catch a broken or much worse model, not a point of noise."""

from pathlib import Path

import rejoinder
from rejoinder.evaluation import blind, score
from rejoinder.evaluation.splits import sample

CASES = Path(__file__).parents[1] / "benchmarks" / "behaviour.txt"
NAMES = {"A": "Democrats", "B": "Republicans", "X": "Aisha", "Y": "John"}


def scores_on(miner, threads):
    return score(threads, list(miner.pipe(map(blind, threads))))


def test_most_behaviour_cases_pass_and_nearly_all_plain_ones(miner):
    lines = CASES.read_text(encoding="utf-8").format(**NAMES).splitlines()[1:]
    cases = [line.replace(" ¶ ", "\n\n").split(" | ") for line in lines]
    verdicts = miner.judge([(parent, reply) for _, parent, reply, _ in cases])
    failed = [case for case, verdict in zip(cases, verdicts, strict=True) if verdict.polarity != case[3]]
    assert len(failed) <= 0.25 * len(cases), failed
    assert sum(kind == "plain" for kind, *_ in failed) <= 1, failed


def test_polarity_on_a_sample_of_dev_replies(miner, corpora):
    threads = sample(list(rejoinder.read(corpora / "polarity" / "reddit.dev.jsonl.gz")), 200)
    scores = scores_on(rejoinder.Miner(miner.model, layers=["polarity"]), threads)
    assert scores["polarity_f1"] > 50
    assert scores["polarity_binary"] > 68


def test_units_and_links_on_a_sample_of_training_threads(miner, corpora):
    """This corpus has no dev split. The model has learned from these, so only a fault would miss the floors."""
    scores = scores_on(miner, sample(list(rejoinder.read(corpora / "structure" / "cmv.train.jsonl.gz")), 5))
    assert scores["span_f1"] > 65
    assert scores["graph_f1"] > 10
