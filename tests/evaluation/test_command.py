import json

import pytest
from click.testing import CliRunner

from rejoinder.cli import rejoinder
from rejoinder.evaluation import blind, score
from rejoinder.thread import Provenance
from tests.evaluation.builders import CLAIM, LINKS, MAIN, PREMISE, debate, exchange, exchanges, save
from tests.llm.scripted import running

AGREES = "Yes, exactly. I completely agree with you."
DISAGREES = "No, you are wrong. That is a terrible idea."


def evaluate(*words):
    return CliRunner().invoke(rejoinder, ["evaluate", *map(str, words)], catch_exceptions=False)


def report(*words):
    done = evaluate(*words, "--json")
    assert done.exit_code == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    gold = exchanges("sa" * 6)
    save(gold[:4], tmp_path / "few.jsonl")
    save(gold[4:], tmp_path / "more.jsonl")
    save(exchanges("sa" * 6, by="good"), tmp_path / "good.jsonl")
    save(exchanges("s-" + "n" * 10, by="poor"), tmp_path / "poor.jsonl")


def test_mined_files_per_source_and_pooled():
    found = report("few.jsonl", "more.jsonl", "--mined", "good.jsonl", "--mined", "poor.jsonl")
    assert found["sources"]["few.jsonl"]["systems"]["poor.jsonl"]["scores"]["polarity_na"] == 25
    assert found["sources"]["more.jsonl"]["systems"]["poor.jsonl"]["scores"]["polarity_accuracy"] == 0
    pooled = found["pooled"]
    assert pooled["replies"] == 12
    assert pooled["systems"]["poor.jsonl"]["scores"]["polarity_accuracy"] == 8.3
    assert pooled["systems"]["good.jsonl"]["intervals"]["polarity_f1"] == [100, 100]
    [test] = pooled["mcnemar"]
    assert (test["first"], test["all"]["only_first_right"], test["all"]["significant"]) == ("good.jsonl", 11, True)


def test_tables(cli):
    shown = cli("evaluate", "few.jsonl", "more.jsonl", "--mined", "good.jsonl", "--mined", "poor.jsonl").stdout
    assert "Pooled (replies 12, threads 12, groups 12)" in shown
    assert "| good.jsonl | 100.0 [100.0, 100.0] |" in shown
    assert "11 : 0, p = 0.0026 *" in shown


def test_the_shipped_model_never_sees_a_persons_labels(tmp_path, miner):
    gold = [exchange(0, "attack", reply=AGREES, by="person"), exchange(1, "support", reply=DISAGREES, by="person")]
    result = report(save(gold, tmp_path / "contrary.jsonl"))["pooled"]["systems"]["default"]
    assert result["scores"] == score(gold, miner.pipe(map(blind, gold)))
    assert result["scores"]["polarity_accuracy"] < 100
    assert result["mined"]["hash"] == miner.model.hash
    assert result["seconds"] is not None
    assert result["coverage"][-1]["coverage"] == 100


def test_kept_units_are_given_and_links_are_not(tmp_path):
    # No model would link a title to a reply, so the true links cannot all be found unless they leak.
    gold = save([debate([MAIN, CLAIM, PREMISE], [("m", "p", "attack")])], tmp_path / "debate.jsonl")
    scores = report(gold, "--keep", "units")["pooled"]["systems"]["default"]["scores"]
    assert (scores["span_f1"], scores["graph_f1"]) == (100, 0)
    shown = evaluate(gold, "--keep", "units").stdout
    assert "inter F1" in shown
    assert "span F1" not in shown


def test_llm_strategies_are_systems_with_their_own_tokens(tmp_path):
    gold = [exchange(0, "support", reply=AGREES), exchange(1, "attack", reply=DISAGREES)]
    words = [save(gold, tmp_path / "two.jsonl"), "--model", "default", "--llm", "tiny"]
    with running() as server:
        words += ["--base-url", server.url, "--strategy", "isolated", "--strategy", "batched"]
        first, again = (report(*words)["pooled"] for _ in range(2))
    assert list(first["systems"]) == ["default", "tiny isolated", "tiny batched"]
    assert len(first["mcnemar"]) == 3
    _, isolated, batched = first["systems"].values()
    assert isolated["scores"]["polarity_f1"] == batched["scores"]["polarity_f1"] == 100
    assert isolated["tokens"] + batched["tokens"] == server.billed
    rerun = again["systems"]["tiny isolated"]
    assert (isolated["cached_tokens"], rerun["cached_tokens"], rerun["tokens"]) == (0, *[isolated["tokens"]] * 2)


@pytest.mark.parametrize(
    "corrected",
    [exchange(0, "attack", by="person"), debate([MAIN, CLAIM], [(*LINKS[0], "person")])],
    ids=["polarity", "link"],
)
def test_corrections_in_a_mined_file_are_not_the_models_answers(tmp_path, corrected):
    path = save([corrected.model_copy(update={"mined": Provenance(model="m", hash="0")})], tmp_path / "own.jsonl")
    done = evaluate(path, "--mined", path)
    assert done.exit_code == 1
    assert "was given, not predicted" in done.stderr


def test_a_sample():
    assert report("more.jsonl", "--mined", "good.jsonl", "--sample", 3)["pooled"]["threads"] == 3


def test_agreement():
    assert report("--agreement", "more.jsonl", "good.jsonl")["all"]["cohen_kappa"] == 1
    assert "Krippendorff's alpha" in evaluate("--agreement", "few.jsonl", "poor.jsonl").stdout


def test_a_split_never_overwrites(tmp_path):
    assert evaluate("few.jsonl", "more.jsonl", "--split", "parts").exit_code == 0
    assert "exists already" in evaluate("few.jsonl", "--split", "parts").stderr
    sizes = {path.stem: len(path.read_text().splitlines()) for path in (tmp_path / "parts").iterdir()}
    assert sizes == {"train": 8, "dev": 2, "test": 2}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("good.jsonl --mined poor.jsonl", "predictions are not the truth"),
        ("more.jsonl --mined few.jsonl", "few.jsonl: thread '4' was not mined"),
        ("few.jsonl --model nowhere", "has no readable model.json"),
        ("few.jsonl --keep polarity", "nothing to score"),
        ("few.jsonl --keep links", "links are always predicted"),
        ("few.jsonl --keep units --mined good.jsonl", "already mined"),
        ("few.jsonl --strategy batched", "name one with --llm"),
        ("few.jsonl --agreement", "name two or more"),
        ("few.jsonl --split parts --model default", "--model does not go with --split"),
    ],
)
def test_mistakes(words, message):
    done = evaluate(*words.split())
    assert done.exit_code
    assert message in done.stderr
    assert not done.stdout
