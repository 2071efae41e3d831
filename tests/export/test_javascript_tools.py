"""Exports in @argdown/core, and in the npm arguebuf that ArgueMapper imports with."""

import json
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from rejoinder.export import LEVELS, to_bytes
from tests.export.samples import HOSTILE, chain, debate, hostile

HERE = Path(__file__).parent
pytestmark = pytest.mark.skipif(
    not (shutil.which("node") and (HERE / "node_modules").is_dir()), reason="run: npm install --prefix tests/export"
)


def load(library, *files):
    given = json.dumps([file.decode() for file in files])
    done = subprocess.run(["node", HERE / "load.mjs", library], input=given, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def words(text):
    return " ".join(text.split())


def test_argdown_has_the_threads_statements_and_relations():
    posts, units, both, deep = load(
        "argdown",
        *(to_bytes(debate(), "argdown", level=level) for level in LEVELS),
        to_bytes([debate(), debate()], "argdown"),
        to_bytes(chain(1200), "argdown"),
    )
    root = "1850000000000000001"
    assert posts["errors"] == units["errors"] == both["errors"] == deep["errors"] == []
    assert posts["headings"] == ["Ban cars downtown"]
    assert sorted(posts["relations"]) == [
        ["2", root, "attack"],
        ["3", "2", "attack"],
        ["4", root, "support"],
        ["6", "5", "attack"],
    ]
    neutral = next(statement for statement in posts["statements"] if statement["title"] == "5")
    assert neutral["data"] == {"author": "lin99", "replyTo": root, "polarity": "neutral", "by": "model"}
    assert (len(units["statements"]), len(units["relations"])) == (6, 5)
    assert (len(both["statements"]), len(both["relations"])) == (14, 8)
    assert (len(deep["statements"]), len(deep["relations"])) == (1200, 1199)


def test_argdown_keeps_hostile_text():
    pieces = [
        *"\\@#*_[]<>{}():./=+-~^$%&|!?'\"`,;1aA \n\t",
        "//",
        "/*",
        "<!--",
        "]:",
        "===",
        "---",
        "\xa0",
        "\U0001f600",
    ]
    chance = random.Random(0)
    texts = HOSTILE + ["".join(chance.choices(pieces, k=chance.randint(1, 9))) for _ in range(1500)]
    thread = hostile([text for text in texts if text.strip()])
    for model in load("argdown", *(to_bytes(thread, "argdown", level=level) for level in LEVELS)):
        assert model["errors"] == []
        assert model["headings"] == [thread.title]
        found = {statement["data"]["author"]: list(map(words, statement["texts"])) for statement in model["statements"]}
        assert found == {post.author: [words(post.text)] for post in thread.posts}
        assert len(model["relations"]) == len(thread.posts) - 1


def test_arguemappers_loader_keeps_hostile_text():
    files = [to_bytes(hostile(), to, level=level) for to in ("arguebuf", "aif") for level in LEVELS]
    *graphs, labelled, neutral = load("arguebuf", *files, to_bytes(debate(), "arguebuf"), to_bytes(debate(), "aif"))
    for graph in graphs:
        assert sorted(graph["texts"]) == sorted(HOSTILE)
        assert graph["edges"] == 2 * (len(HOSTILE) - 1)
    assert labelled["edges"] == neutral["edges"] == 12
