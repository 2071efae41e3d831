import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from rejoinder import Miner
from rejoinder.errors import InputError, ModelError
from rejoinder.evaluation import blind, score
from rejoinder.mining.reference.ampersand.networks import Summariser
from rejoinder.thread import Post, Thread, check
from rejoinder.training.reference.ampersand.recipe import train
from tests.ampersand import toy

UNSEEN = list(map(toy.labelled, range(100, 110)))


def mined(model, keep=()):
    miner = Miner(model, keep=keep, layers=["polarity", "links"])
    return [check(thread) for thread in miner.pipe(blind(thread, keep) for thread in UNSEEN)]


def test_it_learns_roles_and_links_from_raw_text(trained):
    figures = score(UNSEEN, mined(trained))
    assert min(figures[f"{name}_f1"] for name in ("claim", "premise", "none", "intra", "inter", "graph")) > 90, figures


def test_the_same_recipe_without_training_fails_that_test(job, tmp_path):
    train(replace(job, out=tmp_path, epochs=0.01))
    assert score(UNSEEN, mined(tmp_path))["graph_f1"] < 60


def test_given_units_are_kept_and_linked(trained):
    threads = mined(trained, ["units"])
    assert [{unit.id for unit in thread.units} for thread in threads] == [{u.id for u in t.units} for t in UNSEEN]
    assert score(UNSEEN, threads)["graph_f1"] > 90


def test_it_claims_no_polarity_and_no_kinds(trained):
    thread = mined(trained)[0]
    assert thread.posts[1].polarity is None
    assert "does not judge polarity" in thread.posts[1].unjudged
    assert {(link.kind, link.by) for link in thread.links} == {(None, "ampersand")}


def test_the_discourse_classifier_learns(trained):
    found = json.loads((trained / "model.json").read_text())["discourse"]
    assert found["relations"] == ["adversative", "explanation"]
    assert found["accuracy"] > 90 > found["majority"]


def test_the_summariser_learns_what_gets_quoted_at_any_length(trained):
    summariser = Summariser.load(trained / "summariser", Miner(trained).model.roles.tokenizer)
    for text in (thread.posts[1].text for thread in UNSEEN):
        salience = summariser.salience(text)
        assert "might" in text[slice(*max(salience, key=salience.get))]
    assert len(summariser.salience("We must keep all of the cars and dogs. " * 150)) == 150


def test_odd_posts_give_a_sound_thread(trained):
    texts = ["We must keep cars. Studies show cars help. " * 20, "", "> We must keep cars.", "🙂", "cars " * 2000]
    texts += ["We must keep dogs."] * 4
    posts = [Post(id=str(n), parent=str(n - 1) if n else None, text=text) for n, text in enumerate(texts)]
    thread = check(Miner(trained).mine(Thread(id="odd", posts=posts)))
    assert {"0", "8"} <= {unit.post for unit in thread.units} <= {"0", "3", "4", "5", "6", "7", "8"}


def test_a_rerun_takes_every_stage_from_its_checkpoint(job, trained, tmp_path):
    shutil.copytree(job.checkpoints, tmp_path / "checkpoints")
    before = {path: path.stat().st_mtime_ns for path in (tmp_path / "checkpoints").iterdir()}
    train(replace(job, out=tmp_path))
    assert len(before) == 7
    assert {path: path.stat().st_mtime_ns for path in before} == before
    assert (tmp_path / "model.json").read_text() == (trained / "model.json").read_text()


def test_a_run_on_other_data_does_not_resume_them(job, trained, tmp_path):
    shutil.copytree(job.checkpoints, tmp_path / "checkpoints")
    train(replace(job, out=tmp_path, train={"toy": job.train["toy"][:30]}, epochs=0.1))
    assert len(list((tmp_path / "checkpoints").iterdir())) == 14


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rst": None}, "--rst"),
        ({"unlabelled": {}}, "--unlabelled"),
        ({"rst": Path(__file__).parent}, "fewer than two .rsd files"),
        ({"train": {"raw": [toy.unlabelled(0)]}}, "no training thread has units"),
        ({"dev": {"unlinked": [blind(UNSEEN[0], ["units"])]}}, "dev threads need pairs"),
        ({"unlabelled": {"no quotes": UNSEEN}}, "0 IMHO and 0 quote-response pairs"),
    ],
)
def test_missing_data_is_refused_before_any_training(job, tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        train(replace(job, out=tmp_path, **change))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("part", ["tokenizer.json", "inter/head.safetensors", "roles/model.safetensors"])
def test_a_damaged_folder_is_one_line(trained, tmp_path, part):
    folder = shutil.copytree(trained, tmp_path / "copy")
    (folder / part).write_text("{")
    with pytest.raises(ModelError, match="incomplete or damaged"):
        Miner(folder)


def test_the_benchmark_gives_every_table(toy_data, trained, tmp_path):
    script = Path(__file__).parents[2] / "benchmarks" / "ampersand.py"
    options = ["--base", toy_data / "base", "--epochs", "0.02", "--device", "cpu", "--model", trained]
    options += ["--resamples", "5"]
    one_core = os.environ | {"OMP_NUM_THREADS": "1"}
    done = subprocess.run(
        [sys.executable, script, toy_data, *options], cwd=tmp_path, env=one_core, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert all(f"### Table {number}" in done.stdout for number in (2, 3, 4, 5))
    assert "not run" not in done.stdout
    rows = [line.strip("| ").split(" | ") for line in done.stdout.splitlines()]
    # Of the two pairs of a toy premise with a claim, one is linked.
    assert next(row for row in rows if row[0] == "All relations")[1].startswith("66.7")
    # The BERTs are hardly trained here, but the features and the model that stands in for the default one are.
    for name in ("XGBoost on features", "Default model"):
        firsts = [next(cell for cell in row if cell.endswith("]")) for row in rows if row[0] == name]
        assert len(firsts) >= 4
        assert min(float(cell.split()[0]) for cell in firsts) > 90, name
