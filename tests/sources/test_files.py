"""Opening, recognising and reporting, with documents as the content."""

import bz2
import gzip
import io
import json
import lzma
import sys

import pytest
from xopen import xopen

import rejoinder
from rejoinder.cli.reading_options import FORMAT
from rejoinder.errors import InputError
from rejoinder.sources import formats, read_stream
from tests.sources.helpers import document, only, outline

A, B = document("a"), document("b")
LINES = f"{json.dumps(A, ensure_ascii=False)}\n{json.dumps(B)}\n"


def ids(source, **options):
    return [thread.id for thread in rejoinder.read(source, **options)]


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        "\n" + LINES.replace("\n", "\r\n\r\n"),
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        json.dumps([A, B]),
        json.dumps([A, B], indent=2),
        f"[\n{json.dumps(A)},\n{json.dumps(B)}\n]",
        json.dumps(A, indent=2) + "\n" + json.dumps(B, indent=0),
        json.dumps(A) + json.dumps(B),
        gzip.compress(LINES.encode(), mtime=0),
        bz2.compress(LINES.encode()),
        lzma.compress(LINES.encode()),
    ],
    ids=range(12),
)
def test_documents_however_they_are_saved(saved, content):
    threads = list(rejoinder.read(saved("threads", content)))
    assert [thread.to_dict() for thread in threads] == [{"version": 1} | A, {"version": 1} | B]


def test_zstandard_with_a_long_window_as_pushshift_uses(saved):
    zstd = pytest.importorskip("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    assert ids(saved("RC.zst", packer.compress(LINES.encode()) + packer.flush())) == ["a", "b"]


def test_a_browser_may_have_unpacked_the_file_and_kept_its_name(saved):
    assert ids(saved("threads.jsonl.gz", LINES)) == ["a", "b"]


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
@pytest.mark.parametrize("damage", ["cut", "overwritten"])
def test_a_damaged_archive_is_named(tmp_path, suffix, damage):
    path = tmp_path / f"threads.{suffix}"
    with xopen(path, "wt", threads=0) as out:
        out.writelines(json.dumps(document(str(number**5))) + "\n" for number in range(300))
    data = path.read_bytes()
    path.write_bytes(data[:-20] if damage == "cut" else data[:10] + b"\xff" * 30 + data[40:])
    with pytest.raises(InputError, match=f"threads.{suffix}: the data is cut short or damaged"):
        ids(path)


@pytest.mark.parametrize("broken", [b'{"id": "x", "posts": [{"id', b"oops", b"12", b'{"id": "\xe9"}', b'{"id": "x"}'])
@pytest.mark.parametrize("line", [1, 2, 3])
def test_a_broken_line_is_reported_by_number_and_the_rest_is_read(saved, broken, line):
    lines = LINES.encode().splitlines()
    lines.insert(line - 1, broken)
    path, errors = saved("threads.jsonl", b"\n".join(lines)), []
    assert ids(path, on_error=errors.append) == ["a", "b"]
    assert [f"threads.jsonl: line {line}" in str(error) for error in errors] == [True]
    with pytest.raises(InputError, match=f"line {line}"):
        ids(path)


def posts(*rows):
    return [{"id": "t", "posts": [dict(zip(("id", "parent", "text"), row, strict=True)) for row in rows]}]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "f.json",
            posts((1, None, ""), (2, 3, ""), (3, 2, "")),
            "line 1: thread 't': the replies form a cycle through",
        ),
        ("f.json", posts((1, None, "a"), (1, None, "b")), "line 1: .*two posts have the id '1' and different text"),
        ("f.json", json.dumps(A, indent=2)[:90], r"line \d, column \d+: the JSON is cut short"),
        ("f.txt", json.dumps(A)[:40], r"line 1, column \d+: the JSON is cut short"),
        ("f.json", '{"weather": 3}', "line 1: this JSON is in no known format .*'weather'"),
        ("f.json", "[]", "no known format"),
        ("f.json", "[" * 100_000, "nested past the limit"),
        ("f.json", json.dumps(A)[:-1] + ', "x": ' + "[" * 400 + "]" * 400 + "}", "nested past the limit"),
        ("f.dat", "Some words.", "line 1 is in no known format; name one with --from"),
        ("f.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff", "no known format"),
        ("f.html", "<!DOCTYPE html><p>Hello", "a web page"),
        ("f.xlsx", b"PK\x03\x04....", "cut short or damaged"),
        ("f.txt", "\n", "it is empty"),
        ("f.txt", "Café".encode("cp1252"), "line 1: byte 0xE9 is not UTF-8.*--encoding"),
    ],
    ids=range(14),
)
def test_errors_name_the_file_the_place_and_the_cause(saved, name, content, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        ids(saved(name, content))


def test_half_an_emoji_is_replaced_without_moving_offsets(saved):
    thread = only(saved("f.jsonl", [document(text="a\ud83d b 😀 \\ud83d")]))
    assert json.loads(thread.to_json())["posts"][1]["text"] == "a\ufffd b 😀 \\ud83d"


def test_prose_is_one_post(saved):
    assert outline(only(saved("essay.txt", "Café.\r\n\r\nMore.\r\n"))) == [("1", None, "Café.\n\nMore.")]
    assert only(saved("essay", "Café".encode("cp1252")), format="TXT", encoding="cp1252").posts[0].text == "Café"


def test_a_folder_is_read_in_order_and_says_what_it_skipped(saved, tmp_path):
    for name, content in {"b.jsonl": [B], "a/a.json": [A], "logo.pdf": b"%PDF-1", ".x": "{", "b.bak": [B]}.items():
        saved(name, content)
    notes = []
    assert ids(tmp_path, on_note=notes.append) == ["a", "b"]
    assert notes == [f"Skipped, as in no known format: {tmp_path / 'logo.pdf'}"]


def test_threads_can_be_chosen_by_id(saved):
    errors = []
    assert ids(saved("f", LINES), threads=["b", "z"], on_error=errors.append) == ["b"]
    assert list(map(str, errors)) == ["no thread has the id 'z'; check it"]


def test_a_streams_limit_holds_after_decompression():
    packed = gzip.compress(LINES.encode() + b" " * 5_000_000)
    with pytest.raises(InputError, match="upload: the content is past the limit of 100,000 bytes"):
        list(read_stream(io.BytesIO(packed), max_bytes=100_000))
    assert len(list(read_stream(io.BytesIO(packed), max_bytes=6_000_000))) == 2


def test_a_streams_name_is_never_opened(saved):
    saved("essay.txt", "Private words.")
    name = str(saved("essay.ann", "T1\tClaim 0 7\tPrivate"))
    with pytest.raises(InputError, match="give the path"):
        list(read_stream(io.BytesIO(b"T1\tClaim 0 7\tPrivate"), name))


def test_the_help_lists_every_format():
    assert [name for name in formats.NAMES if name not in FORMAT.help] == []


def test_the_command_writes_the_rest_and_fails(cli, tmp_path):
    output = tmp_path / "out.jsonl"
    done = cli("convert", "-", "-o", output, stdin=gzip.compress(LINES.replace("\n", "\n{oops\n", 1).encode()))
    assert (done.returncode, ids(output)) == (1, ["a", "b"])
    assert "standard input: line 2" in done.stderr


def test_a_source_with_nothing_in_it_leaves_the_output_alone(cli, saved):
    output = saved("out.jsonl", LINES)
    done = cli("convert", output.with_name("typo\x1b[2J.jsonl"), "-o", output)
    assert (done.returncode, ids(output), len(done.stderr.splitlines())) == (1, ["a", "b"], 1)
    assert "typo\\x1b[2J.jsonl: No such file" in done.stderr


def test_an_empty_name_is_not_the_current_folder(tmp_path, monkeypatch):
    (tmp_path / "t.json").write_text(json.dumps(document()))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="name is empty"):
        ids("")


@pytest.mark.parametrize("name", ["hackernews", "reddit", "x", "bluesky", "mastodon", "discourse", "lobsters", "aif"])
def test_a_document_is_refused_as_a_platforms_data(saved, name):
    path = saved("f.jsonl", [A | {"title": "Cars"}, B])
    with pytest.raises(InputError, match=f"a Rejoinder document, not {name} data; leave --from out"):
        list(rejoinder.read(path, format=name))
    assert len(list(rejoinder.read(path, format="document"))) == 2


def test_a_platforms_record_that_is_not_recognised_can_be_forced(saved):
    assert only(saved("f.jsonl", [{"id": "a", "title": "Cars"}]), format="reddit").title == "Cars"
