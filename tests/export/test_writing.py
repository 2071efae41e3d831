"""Destinations, and the options that `mine` and `convert` share."""

import json
import os
import re
import sys

import pytest

import rejoinder
from rejoinder.cli.writing_options import FORMAT_NAMES
from rejoinder.errors import InputError
from rejoinder.export import FORMATS, file_name, to_bytes
from rejoinder.export.pruning import without_neutral_branches
from rejoinder.thread import check
from tests.export.samples import chain, debate, hostile


@pytest.fixture
def source(tmp_path):
    return rejoinder.write(debate(), tmp_path / "in.jsonl")[0]


def never_asked_for():
    pytest.fail("a thread was asked for")
    yield


def test_help_lists_every_format():
    assert FORMAT_NAMES.split(", ") == list(FORMATS)


@pytest.mark.parametrize("format", [format for format in FORMATS.values() if format.available], ids=lambda f: f.name)
def test_the_extension_chooses_the_format(format, tmp_path):
    (path,) = rejoinder.write(debate(), tmp_path / "new" / f"Out{format.extension.upper()}")
    assert path.read_bytes() == to_bytes(debate(), format.name)


@pytest.mark.parametrize("ending", ["jsonl", "json", "jsonl.gz", "json.bz2", "jsonl.xz", "jsonl.zst"])
@pytest.mark.parametrize("count", [1, 3])
def test_documents_read_back_and_do_not_depend_on_the_files_name(ending, count, tmp_path):
    threads = [hostile(), debate(), chain(2)][:count]
    one, two = (rejoinder.write(iter(threads), tmp_path / f"{name}.{ending}")[0] for name in ("one", "two"))
    assert list(rejoinder.read(one)) == threads
    assert one.read_bytes() == two.read_bytes()
    if ending.endswith("gz"):
        assert one.read_bytes()[4:8] == bytes(4), "the header holds a time"


@pytest.mark.parametrize(
    ("path", "options", "cause"),
    [
        ("out.docx", {}, "cannot tell the format"),
        ("out.gz", {}, "cannot tell the format"),
        ("out.json", {"to": "word"}, "not an output format"),
        ("out.csv", {"level": "word"}, "not a level"),
        ("out.svg", {}, "needs Graphviz"),
        ("in.jsonl/out.json", {}, "a file stands where a folder is needed"),
        ("in.jsonl/", {}, "a file stands where a folder is needed"),
        (f"{'long' * 80}.json", {}, "cannot write to"),
    ],
)
def test_a_bad_destination_is_refused_before_any_thread_is_asked_for(path, options, cause, source, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match=cause):
        rejoinder.write(never_asked_for(), f"{source.parent}/{path}", **options)
    assert list(source.parent.iterdir()) == [source]


@pytest.mark.parametrize("folder", [False, True])
def test_a_failure_leaves_the_old_file(folder, tmp_path):
    def failing():
        yield debate()
        raise KeyboardInterrupt

    old = tmp_path / "town-1.json"
    old.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        rejoinder.write(failing(), tmp_path if folder else old)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("to", ["jsonl", "csv", "links", "argdown", "graphml", "dot"])
def test_each_thread_is_out_before_the_next_is_asked_for(to, capfdbinary):
    def threads():
        yield debate()
        assert b"kneel at the kerb" in capfdbinary.readouterr().out.replace(b"\\l", b" ")
        yield chain(2)

    rejoinder.write(threads(), "-", to=to, anonymize=True)
    assert b"Reply 1" in capfdbinary.readouterr().out


def test_a_folder_gets_a_safely_named_file_for_each_thread(tmp_path):
    threads = [debate().model_copy(update={"id": id}) for id in ("../../up", "Up", "", "日本")]
    written = rejoinder.write(threads, f"{tmp_path}/graphs/", to="aif")
    assert [path.name for path in written] == ["up.aif.json", "Up.2.aif.json", "thread.aif.json", "thread.2.aif.json"]
    assert set((tmp_path / "graphs").iterdir()) == set(written)
    assert re.fullmatch(r"[\w-]+\.csv", file_name(hostile(), "csv"), re.ASCII)


def test_units_cannot_be_written_before_they_are_found(tmp_path):
    with pytest.raises(InputError, match="rejoinder mine"):
        rejoinder.write(debate().model_copy(update={"units": [], "links": []}), tmp_path / "out.csv", level="unit")
    assert not list(tmp_path.iterdir())


def test_pruning_takes_a_neutral_reply_and_all_below_it():
    thread = check(without_neutral_branches(debate()))
    assert [post.id for post in thread.posts[1:]] == ["2", "3", "4", "7"]
    assert (len(thread.units), len(thread.links)) == (5, 4)
    assert [(gap.count, gap.post) for gap in thread.gaps] == [(3, None), (2, None)]
    assert not {"5", "6"} & thread.insight.stance.keys()


def test_the_options_work_together_on_standard_output(cli, source):
    done = cli("convert", source, "--to", "aif", "--level", "unit", "--prune-neutral", "--anonymize")
    assert "--prune-neutral removed 2 of 7 posts" in done.stderr
    assert [node["author"] for node in json.loads(done.stdout)["nodes"] if node["type"] == "I"] == [
        f"user{number}" for number in (1, 2, 2, 1, 1)
    ]


@pytest.mark.parametrize("folder", [False, True])
def test_writing_over_the_source_keeps_what_could_not_be_read(folder, cli, tmp_path):
    source = tmp_path / "threads" / "town-1.jsonl"
    source.parent.mkdir()
    original = debate().to_json() + b'\n{"id": "cut short\n'
    source.write_bytes(original)
    earlier = tmp_path / "threads" / "town-1.jsonl.bak"
    earlier.write_text("earlier")
    done = cli("convert", source, "-o", source.parent if folder else source, "--to", "jsonl")
    assert done.returncode == 1
    assert "town-1.jsonl.2.bak" in done.stderr
    assert (source.with_name("town-1.jsonl.2.bak").read_bytes(), earlier.read_text()) == (original, "earlier")
    assert list(rejoinder.read(source)) == [debate()]


def test_a_source_that_fails_leaves_an_earlier_result(cli, source):
    assert cli("convert", source.with_name("absent.json"), "-o", source).returncode == 1
    assert list(rejoinder.read(source)) == [debate()]


def test_open_hands_a_report_to_the_browser(cli, source, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text(f"#!{sys.executable}\nimport sys\nprint(sys.argv[1])\n")
    browser.chmod(0o755)
    done = cli("convert", source, "--open", env=os.environ | {"BROWSER": str(browser)})
    (report,) = (tmp_path / "home").rglob("*.html")
    assert done.stdout.strip() == report.as_uri()
    assert "Ban cars downtown" in report.read_text()


def test_no_threads_leave_the_file_alone(tmp_path):
    (path := tmp_path / "earlier.jsonl").write_text("earlier")
    with pytest.raises(InputError, match="nothing was written"):
        rejoinder.write([], path)
    assert path.read_text() == "earlier"
