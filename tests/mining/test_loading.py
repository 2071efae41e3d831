import json
import subprocess
from collections import Counter
from pathlib import Path

import pytest

import rejoinder
from rejoinder.demo import demo_thread
from rejoinder.errors import ModelError
from rejoinder.mining.default.encoder import GRAPHS
from rejoinder.mining.loading import MANIFEST, SHIPPED, load_model, remove_manifest


def copy_but(folder, name, content):
    for path in SHIPPED.iterdir():
        if path.name != name:
            (folder / path.name).symlink_to(path)
    (folder / name).write_bytes(content)
    return folder


@pytest.mark.parametrize("name", ["lower.onnx", "side.onnx", "tokenizer.json", "scorer.json"])
def test_a_half_copied_file(tmp_path, name):
    with pytest.raises(ModelError, match="damaged"):
        load_model(copy_but(tmp_path, name, (SHIPPED / name).read_bytes()[:999]))


def test_a_manifest_that_lacks_a_setting(tmp_path):
    manifest = json.loads((SHIPPED / MANIFEST).read_bytes())
    del manifest["thresholds"]
    with pytest.raises(ModelError, match=r"incomplete or damaged .*thresholds"):
        load_model(copy_but(tmp_path, MANIFEST, json.dumps(manifest).encode()))


def test_an_empty_path_is_not_the_shipped_model():
    with pytest.raises(ModelError, match="path is empty"):
        load_model("")


def test_files_that_do_not_match_the_hash_are_refused(tmp_path):
    with pytest.raises(ModelError, match="damaged or was edited"):
        load_model(copy_but(tmp_path, "scorer.json", b"[[[0]], [0], [[0]], [0]]"))


def test_a_folder_that_is_being_rewritten_is_no_model(tmp_path):
    remove_manifest(tmp_path)
    remove_manifest(copy_but(tmp_path, MANIFEST, (SHIPPED / MANIFEST).read_bytes()))
    with pytest.raises(ModelError, match="has no readable"):
        load_model(tmp_path)


def released(commit, names, folder):
    for name in (*names, "model.json", "scorer.json", "tokenizer.json"):
        command = ["git", "show", f"{commit}:src/rejoinder/mining/default/weights/{name}"]
        shown = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True)
        if shown.returncode:
            pytest.skip("that release is not in this clone's history")
        (folder / name).write_bytes(shown.stdout)
    return rejoinder.Miner(folder)


def test_a_version_2_folder_still_mines_and_reads_its_own_sides(tmp_path):
    mined = released("5926595", GRAPHS, tmp_path).mine(demo_thread())
    assert mined.mined.hash == "045b96b8082eea86"
    assert Counter(post.polarity for post in mined.posts[1:]) == {"support": 8, "attack": 11, "neutral": 4}
    assert mined.links and mined.insight.statements[0].chances


def test_a_version_1_folder_still_mines_and_leaves_sides_to_the_shipped_model(tmp_path, miner):
    old, tree = released("74dece6", ["encoder.onnx"], tmp_path), rejoinder.Tree(demo_thread())
    mined = old.mine(tree.thread)
    assert mined.mined.hash == "cab9fa52db87d75e"
    assert mined.links and {post.polarity for post in mined.posts} >= {"support", "attack"}
    question = tree, tree.thread.posts[1], "Late fees should be abolished."
    assert old.model.side(*question) == miner.model.side(*question)
