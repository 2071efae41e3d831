"""From a mined thread to a sheet for coders, and from their copies to scores."""

import csv
import json
import random
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import openpyxl
import pytest
from click.testing import CliRunner
from nltk.metrics.agreement import AnnotationTask

import rejoinder
from rejoinder.cli import rejoinder as commands
from rejoinder.errors import InputError
from rejoinder.evaluation.agreement import agreement
from rejoinder.mining.loading import SHIPPED
from rejoinder.mining.recipes import RECIPES
from rejoinder.thread import POLARITIES, parse
from rejoinder.training import verdict as verdicts
from rejoinder.training.gathering import gather
from tests.evaluation.builders import exchange, save

SHEET = """parent_text,reply_text,label
Ban cars downtown.,"No, that is unfair.",attack
Ban cars downtown.,"Yes, I agree.",support
Tabs are better.,Which editor is that?,neutral
"""


def run(*words):
    return CliRunner().invoke(commands, list(map(str, words)), catch_exceptions=False)


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def store(rows, path, **dialect):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)


def read(text):
    Path("sheet.csv").write_text(text, encoding="utf-8")
    return list(rejoinder.read("sheet.csv"))


@pytest.fixture(autouse=True)
def mined(tmp_path, monkeypatch):
    """40 replies that a model calls attacks, one that it could not judge, and one that a person has checked."""
    monkeypatch.chdir(tmp_path)
    label = {"parent": "0", "polarity": "attack", "scores": {"support": 0.1, "attack": 0.8, "neutral": 0.1}}
    posts = [{"id": "0", "parent": None, "author": "ann", "text": "Ban cars."}]
    posts += [{"id": str(10**18 + n), "text": f"=No {n}.\n\nNever.", "by": "model"} | label for n in range(40)]
    posts += [{"id": "de", "parent": "0", "text": "Nein.", "unjudged": "not in English (de)"}]
    posts += [{"id": "mine", "parent": "0", "text": "Yes.", "polarity": "support", "by": "person"}]
    thread = parse({"id": "t", "posts": posts, "mined": {"model": "model", "hash": "0"}})
    save([thread], tmp_path / "mined.jsonl")
    return thread


@pytest.mark.parametrize(
    "spelled",
    [
        lambda text: text.replace("parent_text,reply_text,label", "Parent Text, Reply Text, LABEL"),
        lambda text: text.replace("parent_text,reply_text,label", "parent,reply,polarity"),
        lambda text: text.replace("attack", " Disagree").replace("support", "Supports"),
        lambda text: "Coding, round 2\n\n" + text.replace("\n", "\r\n") + ",,\n",
        lambda text: "".join(";".join(row) + "\n" for row in csv.reader(text.splitlines())),
    ],
)
def test_a_sheet_reads_the_same_however_it_was_typed(spelled):
    clean = read(SHEET)
    assert [thread.posts[1].polarity for thread in clean] == ["attack", "support", "neutral"]
    assert clean[0].group == clean[1].group != clean[2].group
    assert read(spelled(SHEET)) == clean


def test_a_workbook_reads_as_its_csv():
    book = openpyxl.Workbook()
    for row in csv.reader(SHEET.splitlines()):
        book.active.append(row)
    book.create_sheet("Codebook").append(["An attack says that the parent is wrong."])
    book.save("sheet.xlsx")
    assert list(rejoinder.read("sheet.xlsx")) == read(SHEET)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SHEET.replace("support", "1"), "line 3: '1' is not a label"),
        (SHEET.replace("Tabs are better.", ""), "line 4: the parent has no text"),
        (SHEET.replace("label", "label_ann,label_ben"), "keep a file for each coder"),
    ],
)
def test_a_sheet_that_is_unclear_says_where(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_table_of_linked_posts_is_no_sheet_of_pairs():
    [thread] = read("id,parent_id,parent_text,reply_text\n1,,,Ban cars now.\n2,1,Ban cars now.,That is unfair.\n")
    assert thread.platform != "pairs"


def test_mine_evaluate_and_train_take_a_sheet(tmp_path):
    read(SHEET)
    assert run("mine", "sheet.csv", "-o", "out.jsonl", "--layers", "polarity").exit_code == 0
    assert all(thread.posts[1].scores for thread in rejoinder.read("out.jsonl"))
    assert json.loads(run("evaluate", "sheet.csv", "--mined", "out.jsonl", "--json").stdout)["pooled"]["replies"] == 3
    assert len(gather(["sheet.csv"], [], [], out=tmp_path / "model").train["sheet.csv"]) == 3


def test_a_sample_is_seeded_hides_the_model_and_holds_no_formula():
    assert "Drew 10 of 40 replies" in run("sample", "mined.jsonl", "-n", 10, "-o", "ten.csv").stderr
    run("sample", "mined.jsonl", "mined.jsonl", "-o", "all.csv")
    run("sample", "mined.jsonl", "-n", 10, "--seed", 1, "-o", "other.csv")
    assert rows_of("ten.csv") == rows_of("all.csv")[:10] != rows_of("other.csv")
    assert len(rows_of("all.csv")) == 40
    assert not [word for word in ("attack", "0.8", "ann", ',"=') if word in Path("all.csv").read_text("utf-8")]
    assert all(thread.posts[1].text.startswith("=No") for thread in rejoinder.read("ten.csv"))
    assert "in a column called label" in run("evaluate", "ten.csv").stderr


def test_a_filled_sheet_is_never_lost():
    read(SHEET)
    assert "exists already" in run("sample", "mined.jsonl", "-o", "sheet.csv").stderr
    assert "a coder's labels" in run("convert", "mined.jsonl", "-o", "sheet.csv").stderr
    assert Path("sheet.csv.bak").read_text() == SHEET


def test_filled_sheets_give_accuracy_and_agreement():
    run("sample", "mined.jsonl", "-n", 20, "-o", "blank.csv")
    for name, labels in (("ann.csv", "a" * 15 + "s" * 5), ("ben.csv", "a" * 13 + "s" * 6 + "?")):
        words = {"a": "attack", "s": "Support", "?": "?"}
        rows = [row | {"label": words[label]} for row, label in zip(rows_of("blank.csv"), labels, strict=True)]
        store(rows[::-1] if name == "ben.csv" else rows, name, delimiter=";" if name == "ben.csv" else ",")
    words = "evaluate", "ann.csv", "ben.csv", "--mined", "mined.jsonl"
    report = json.loads(run(*words, "--json").stdout)
    ann, most = (it["systems"]["mined.jsonl"] for it in (report["sources"]["ann.csv"], report["pooled"]))
    low, high = ann["intervals"]["polarity_accuracy"]
    assert 50 <= low < ann["scores"]["polarity_accuracy"] == 75 < high <= 95
    assert (report["pooled"]["replies"], most["scores"]["polarity_accuracy"]) == (18, round(100 * 13 / 18, 1))
    assert (report["agreement"]["ties"], report["agreement"]["all"]["same"]) == (2, round(100 * 17 / 19, 1))
    assert "Agreement between the coders" in run(*words).stdout
    store([row | {"reply_text": "Something else"} for row in rows_of("ann.csv")], "ann.csv")
    assert "has another text or parent in the sheet" in run(*words).stderr


@pytest.mark.parametrize("gaps", [0, 0.2])
def test_agreement_among_three_coders_is_nltks(gaps):
    chance = random.Random(0)
    truth = chance.choices(POLARITIES, k=60)
    said = [
        (coder, item, label if chance.random() < 0.6 else chance.choice(POLARITIES))
        for coder in range(3)
        for item, label in enumerate(truth)
        if chance.random() >= gaps
    ]
    found = agreement(*([exchange(item, label) for by, item, label in said if by == coder] for coder in range(3)))[
        "all"
    ]
    low, high = found["intervals"]["krippendorff_alpha"]
    assert low < found["krippendorff_alpha"] == round(AnnotationTask(said).alpha(), 3) < high
    assert gaps or found["cohen_kappa"] == round(AnnotationTask(said).kappa(), 3)


def test_an_edited_export_names_by_as_the_cause(mined):
    rejoinder.write(mined.model_copy(update={"posts": mined.posts[:4]}), "posts.csv")
    rows = rows_of("posts.csv")
    rows[2]["polarity"] = "support"
    store(rows, "posts.csv")
    said = run("evaluate", "posts.csv").stderr
    assert "the polarity was edited, but `by` still names a model" in said
    assert "its `by` says 'model'" in said
    with pytest.raises(InputError, match="write person under `by`"):
        gather(["posts.csv"], [], [], out=Path("model"))
    rows[2]["by"] = "Person"
    store(rows, "posts.csv")
    assert [post.by for post in next(rejoinder.read("posts.csv")).posts] == [None, "model", "person", "model"]


def test_the_train_command_ends_with_its_check_on_the_dev_set(monkeypatch):
    read(SHEET)
    recipe = SimpleNamespace(train=lambda job: shutil.copytree(SHIPPED, job.out))
    monkeypatch.setitem(sys.modules, RECIPES["default"].training, recipe)
    said = run("train", "sheet.csv", "--dev", "sheet.csv", "-o", "model").stderr
    assert "of 3 replies it gains 0 and loses 0" in said
    assert "no worse than the shipped model" in said.splitlines()[-1]


def test_training_says_when_its_model_is_worse(miner, monkeypatch):
    class Contrary(verdicts.Mining):
        def run(self, gold):
            run = super().run(gold)
            for thread in run.threads:
                thread.posts[1].polarity = "neutral"
            return run

    dev = {"dev.csv": [exchange(0, "attack", reply="No, you are wrong. That is a terrible idea.")]}
    monkeypatch.setattr(verdicts, "load_model", lambda folder=None: miner.model)
    assert "was not measured" in list(verdicts.verdict(Path("model"), {}))[-1]
    kinds = iter([verdicts.Mining, Contrary])
    monkeypatch.setattr(verdicts, "Mining", lambda model: next(kinds)(model))
    assert "WORSE than the shipped model on dev.csv" in list(verdicts.verdict(Path("model"), dev))[-1]
