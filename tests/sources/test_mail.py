"""Mail archives, and what of a message is its author's."""

import mailbox
from datetime import datetime, timedelta, timezone
from email.message import EmailMessage
from email.utils import format_datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rejoinder
from rejoinder.sources.formats.mail_text import own_text
from rejoinder.sources.plumbing import inputs
from rejoinder.sources.times import moment
from tests.sources.helpers import only, outline

ANSWER = "Shops there would lose their deliveries."


def message(number, body=ANSWER, subject="Re: [town] Mill Street", above=(), who="Pim Roos"):
    references = f"References: {chr(10).join(f' <{id}@t>' for id in above)}\n" if above else ""
    return (
        f"From p at town.example  Fri Mar  1 10:0{number}:00 2024\nFrom: p at town.example ({who})\n"
        f"Subject: {subject}\n{references}Message-ID: <{number}@t>\n\n{body}\n\n"
    )


OPENING = message(1, "Close it.\n\nFrom 10:00 on\nit is quiet.", "[town] Mill Street", who="=?utf-8?q?Oda_K=C3=B6?=")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "  \n"])
@pytest.mark.parametrize("block", [1, 70, 200, 20_000])
def test_an_archive_gives_a_thread_for_each_subject(saved, monkeypatch, end, block):
    monkeypatch.setattr(inputs, "_HEAD_LINES", 3)
    monkeypatch.setattr(inputs, "_BLOCK_CHARACTERS", block)
    text = OPENING + message(2, above=[1]) + message(4, above=[1, 2, 3]) + message(5, "New.", "Library", [1])
    first, second = rejoinder.read(saved("2024-March.txt", text.replace("\n", end)))
    assert outline(first) == [
        ("1@t", None, "Mill Street\n\nClose it.\n\nFrom 10:00 on\nit is quiet."),
        ("2@t", "1@t", ANSWER),
        ("3@t", "2@t", ""),
        ("4@t", "3@t", ANSWER),
    ]
    assert (first.posts[0].author, first.posts[0].time, first.flat) == ("Oda Kö", "2024-03-01T10:01:00Z", False)
    assert outline(second) == [("5@t", None, "Library\n\nNew.")]


def test_months_are_joined_and_a_reply_without_headers_is_left_to_inference(saved):
    april = saved("list/2024-April.txt", message(3, above=[1, 2]))
    assert only(april).title == "Mill Street"
    saved("list/2024-March.txt", OPENING + message(2, above=[1]) + message(4))
    thread = only(april.parent)
    assert [(post.parent, post.parent_by) for post in thread.posts[1:]] == [
        ("1@t", "source"),
        ("2@t", None),
        ("1@t", None),
    ]
    assert thread.flat


def test_mime_in_any_character_set(tmp_path):
    box = mailbox.mbox(tmp_path / "inbox")
    bodies = [("latin-1", "8bit", "plain"), ("koi8-r", "base64", "plain"), ("utf-8", "quoted-printable", "html")]
    for number, ((charset, encoding, kind), text) in enumerate(
        zip(bodies, ["Café", "Нет", "<p>Über</p>"], strict=True)
    ):
        sent = EmailMessage()
        sent["From"], sent["Message-ID"] = '"Roos, Pim via Town" <town@t>', f"<{number}@t>"
        sent["In-Reply-To"] = "<0@t>"
        sent.set_content(text, kind, charset, encoding)
        if number:
            sent.add_attachment("A log.", filename="log.txt")
        box.add(sent)
    box.close()
    thread = only(tmp_path / "inbox")
    assert [(post.author, post.text) for post in thread.posts] == [("Roos, Pim", it) for it in ("Café", "Нет", "Über")]


@pytest.mark.parametrize(
    "rest",
    [
        "\n\n-- \nPim Roos\nTown hall\n",
        "\n\nBest regards,\nPim\n\nTown hall, room 4\n",
        "\n\nOn Fri, 1 Mar 2024 at 10:00, Oda <oda at town.example>\nwrote:\n\n> Close it.\n\n-- \nPim\n",
        "\n\n-----Original Message-----\nFrom: Oda\nSent: Friday\n\nClose it.\n",
        "\n\n\t[[alternative HTML version deleted]]\n",
        "\n" + "_" * 40 + "\nTown mailing list\nhttps://t.example/listinfo/town\n",
    ],
)
def test_what_follows_the_answer_is_set_aside(rest):
    assert own_text(ANSWER + rest, "Pim Roos", is_answer=True) == ANSWER


@pytest.mark.parametrize(
    "body",
    [
        "Hi Oda,\n\nThanks.\n\nThat works for me.",
        "Thanks,\nPim",
        f"{ANSWER}\n\nPim\n\nPS: so would the bakery.",
        "I tried this:\n\n> close(street)",
        "| street | vans |\n| Mill | 12 |",
        "See below.\n\n-----Original Message-----\nFrom: Oda\n\nClose it.\n[PR] No.",
    ],
)
def test_the_authors_own_words_stay(body):
    assert own_text(body + "\n", "Pim Roos", is_answer=True) == body


def test_lines_are_unwrapped_and_quotations_between_answers_stay():
    long = "The town should close Mill Street to cars, because its pavements"
    body = f"Oda wrote:\n>> Earlier.\n> {long}\n> are narrow.\n{long}\n*are* wide.\n- One\n\n> Bye\n"
    assert own_text(body, None, is_answer=True) == f"> {long} are narrow.\n\n{long} *are* wide.\n- One"


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["", "> a", ">> b", "-- ", "Pim", "Oda wrote:", "Best,", "| c", "d e", "From: x"])))
def test_an_answer_at_the_top_is_never_lost(lines):
    assert own_text("\n".join([ANSWER, "", *lines]), "Pim Roos", is_answer=True).startswith(ANSWER)


def test_a_real_archive_loses_no_message(corpora):
    threads = list(rejoinder.read(corpora / "threads" / "mbox" / "r-package-devel-2017q3.mbox"))
    posts = [post for thread in threads for post in thread.posts if post.author]
    assert (len(posts), all(post.text and post.time for post in posts)) == (226, True)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.datetimes(datetime(1980, 1, 1), datetime(2099, 1, 1)), st.integers(-48, 56))
def test_a_date_header_in_any_zone(time, quarters):
    time = time.replace(microsecond=0, tzinfo=timezone(timedelta(minutes=15 * quarters)))
    header = format_datetime(time)
    assert moment(header) == moment(header.replace(", 0", ",  ") + " (XT)") == moment(header.upper()) == time
