"""No output shows stale insight, loses what cannot be made again, or steers a terminal."""

import io
import json
import os
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

import rejoinder
from rejoinder.cli import rejoinder as command
from rejoinder.demo import demo_thread
from rejoinder.errors import TooManyPosts
from rejoinder.export import FORMATS, to_bytes
from rejoinder.insight import analyse, refreshed
from rejoinder.sources import read_stream
from rejoinder.thread import parse
from tests.export.samples import debate

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files")


def run(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def mined(miner):
    return miner.mine(demo_thread())


def all_support(thread):
    for post in thread.posts[1:]:
        post.polarity = "support"


def without_the_first_point(thread):
    quoted = thread.insight.key_points[0].quote.post
    next(post for post in thread.posts if post.id == quoted).argumentative = False


@pytest.mark.parametrize("has_checksum", [True, False])
@pytest.mark.parametrize("edit", [all_support, without_the_first_point])
def test_every_format_shows_the_insight_of_the_labels_as_they_are(mined, edit, has_checksum):
    thread = parse(mined.to_dict())
    thread.insight.basis = thread.insight.basis if has_checksum else None
    assert refreshed(thread) is thread
    edit(thread)
    fresh = analyse(thread)
    assert fresh.insight.key_points != mined.insight.key_points
    for name in (name for name, format in FORMATS.items() if not format.needs_graphviz):
        assert to_bytes(thread, name) == to_bytes(fresh, name)
    assert to_bytes(thread, "json", anonymize=True) == to_bytes(fresh, "json", anonymize=True)


@pytest.fixture
def labelled(tmp_path):
    """A source without labels, and an earlier result in which a person judged a reply."""
    posts = [
        {"id": "1", "parent": None, "author": "marta", "text": "Ban cars downtown."},
        {"id": "2", "parent": "1", "author": "lin99", "text": "No, that is unfair."},
    ]
    source, result = tmp_path / "source.json", tmp_path / "t.json"
    source.write_text(json.dumps({"id": "t", "posts": posts}))
    posts[1] |= {"polarity": "neutral", "by": "person"}
    result.write_text(json.dumps({"id": "t", "posts": posts}))
    return source, result


@pytest.mark.parametrize("to_folder", [False, True])
def test_mining_again_keeps_a_persons_labels(labelled, to_folder):
    source, result = labelled
    assert run("mine", source, "-o", result.parent if to_folder else result).exit_code == 0
    [thread] = rejoinder.read(result)
    assert (thread.posts[1].polarity, thread.posts[1].by, bool(thread.mined)) == ("neutral", "person", True)
    assert not list(result.parent.glob("*.bak"))


@pytest.mark.parametrize("how", [["convert"], ["mine", "--prune-neutral"], ["mine", "--to", "html"]])
def test_labels_that_the_output_lacks_are_kept_in_a_copy(labelled, how):
    source, result = labelled
    before = result.read_bytes()
    assert "t.json.bak" in run(*how, source, "-o", result).stderr
    assert result.with_name("t.json.bak").read_bytes() == before


@pytest.mark.parametrize("over", [0, 1])
@pytest.mark.parametrize("how", [["convert", "--anonymize"], ["summary", "--anonymize"], ["distant"]])
def test_a_source_or_labels_are_not_replaced_where_no_copy_may_stay(labelled, tmp_path, how, over):
    before = {path: path.read_bytes() for path in labelled}
    done = run(*how, labelled[0], "-o", labelled[over])
    assert (done.exit_code, "name another file" in done.stderr) == (1, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_table_that_has_grown_keeps_a_persons_labels(labelled, tmp_path):
    table = tmp_path / "comments.csv"
    table.write_text('id,parent,text\n1,,Ban cars downtown.\n2,1,"No, that is unfair."\n3,2,It is fair.\n')
    run("mine", table, "-o", labelled[1])
    assert [post.by == "person" for post in next(rejoinder.read(labelled[1])).posts] == [False, True, False]


def test_files_of_one_name_give_different_threads(tmp_path):
    for folder in "xy":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "comments.csv").write_text(f"id,parent,text\n1,,Ban cars\n2,1,About {folder}\n")
        run("convert", tmp_path / folder / "comments.csv", "-o", f"{tmp_path}/out/")
    assert sorted(thread.posts[1].text for thread in rejoinder.read(tmp_path / "out")) == ["About x", "About y"]


@posix
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1"])
def test_standard_output_by_name_is_appended_to(labelled, tmp_path, name):
    log = tmp_path / "log"
    log.write_text("earlier\n")
    with log.open("a") as out:
        subprocess.run([sys.executable, "-m", "rejoinder", "convert", labelled[0], "-o", name], stdout=out, check=True)
    assert log.read_text().startswith('earlier\n{"version"')


@posix
def test_the_draft_of_a_killed_run_is_swept_but_not_that_of_a_live_one(tmp_path):
    script = "import sys, pathlib, rejoinder.files as f\nwith f.replacing(pathlib.Path(sys.argv[1])) as d:\n"
    script += "    d.write_text('half'); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, tmp_path / "a.json"], **pipes) as other:
        other.stdout.readline()
        rejoinder.write(debate(), tmp_path / "b.json")
        assert len(list(tmp_path.glob(".*/a.json"))) == 1
        other.send_signal(signal.SIGKILL)
    rejoinder.write(debate(), tmp_path / "b.json")
    assert [path.name for path in tmp_path.iterdir()] == ["b.json"]


@posix
@pytest.mark.parametrize("to", ["argdown", "csv", "jsonl", "markdown", "dot"])
def test_a_terminal_gets_no_escape_code(to):
    thread = parse({"id": "t", "posts": [{"id": "1", "parent": None, "text": "Hi \x1b]0;owned\x07 \x9b2J there"}]})
    screen, terminal = os.openpty()
    rejoinder.write(thread, os.ttyname(terminal), to=to)
    shown = os.read(screen, 10_000).decode()
    os.close(screen)
    os.close(terminal)
    assert "owned" in shown
    assert not set(shown) & set("\x1b\x07\x9b")


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("id,parent,text\n", "{0},1,Hello\n"),
        ("", '{{"id": {0}, "parent": 1, "text": "Hello"}}\n'),
        ("", '{{"id": {0}, "type": "comment", "by": "ann", "parent": 1, "text": "Hello"}}\n'),
    ],
)
def test_too_many_posts_are_refused_before_the_rest_is_read(header, row):
    content, errors = header + "".join(map(row.format, range(2, 500))) + ",broken\n", []
    assert len(list(read_stream(io.BytesIO(content.encode()), max_posts=100, on_error=errors.append))) <= 1
    assert [type(error) for error in errors] == [TooManyPosts]
