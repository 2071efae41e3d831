import json

import pytest

from rejoinder.sources import read
from rejoinder.thread import Post, Thread
from rejoinder.training.reference.ampersand.harvest import apart_from, harvest

OPENING = "Cars are loud. They should be banned downtown. IMHO, trams are better. They carry more people."
IMHO = ("trams are better.", "They carry more people.")
QR = ("They should be banned downtown.", "Some people cannot walk.")


def thread(id="t", opening=OPENING, **fields):
    texts = [
        "> They should be banned downtown.\n\nSome people cannot walk. Think of them.",
        "> Words that the parent never said.\n\nA limo is no answer. Nor is this.",
        "> Cars are loud.",
        "That is wrong, imo.",
    ]
    replies = [Post(id=str(n), parent="0", author="someone", text=text) for n, text in enumerate(texts, 1)]
    return Thread(id=id, posts=[Post(id="0", parent=None, text=opening), *replies], **fields)


def test_only_exact_answered_quotes_and_opinions_with_a_next_sentence_count():
    found = harvest([thread(), thread("again")])
    assert (found.imho, found.qr) == ([IMHO], [QR])
    assert {OPENING[slice(*span)] for span in found.quoted[OPENING]} == {"They should be banned downtown"}


@pytest.mark.parametrize(
    "twin",
    [
        thread("labelled", "Other words."),
        thread("other", "Other words.", group="g"),
        thread("g", "Other words."),
        thread("other", "Other words.", title="ban  cars"),
        thread("other", OPENING.replace(". ", ".\n\n")),
    ],
)
def test_a_labelled_conversation_is_left_out_under_any_of_its_names(twin):
    stranger = thread("stranger", "Something else.")
    assert list(apart_from([thread("labelled", group="g", title="Ban cars!")], [twin, stranger])) == [stranger]


def test_the_command_writes_threads_that_give_the_same_pairs(cli, tmp_path):
    dump, labelled, out = (tmp_path / name for name in ("dump.jsonl", "labelled.jsonl", "out.jsonl"))
    secret = thread("secret", "IMO this is test data. It must stay out.")
    dump.write_bytes(thread().to_json() + b"\n" + secret.to_json())
    labelled.write_bytes(secret.to_json())
    done = cli("distant", dump, "--exclude", labelled, "-o", out)
    assert done.returncode == 0
    assert "IMHO pairs: 1; quote-response pairs: 1; threads read: 2; left out as labelled: 1" in done.stderr
    (document,) = map(json.loads, out.read_text().splitlines())
    assert (document["imho"], document["qr"]) == ([list(IMHO)], [list(QR)])
    assert "someone" not in out.read_text()
    assert harvest(read(out)) == harvest([thread()])


def test_a_missing_file_of_labelled_threads_leaves_the_output_alone(cli, tmp_path):
    dump, out = tmp_path / "dump.jsonl", tmp_path / "out.jsonl"
    dump.write_bytes(thread().to_json())
    out.write_text("earlier")
    done = cli("distant", dump, "--exclude", tmp_path / "absent.jsonl", "-o", out)
    assert (done.returncode, out.read_text()) == (1, "earlier")
    assert "absent.jsonl" in done.stderr


def test_a_dump_without_pairs_writes_nothing(cli, tmp_path):
    done = cli("distant", "-", "--from", "text", "-o", tmp_path / "pairs.jsonl", stdin=b"Cars are loud.")
    assert done.returncode == 1
    assert "found no pairs (threads searched: 1)" in done.stderr
    assert not (tmp_path / "pairs.jsonl").exists()
