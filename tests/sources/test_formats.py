"""Saved files of each platform and tool."""

import io
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rejoinder
from rejoinder.errors import InputError
from rejoinder.sources import read_stream
from rejoinder.thread import Tree, parse
from tests.sources.helpers import document, lacking, only, outline


def skeet(key, text, parent=None, **author):
    reply = {"reply": {side: {"uri": f"at://d/p/{parent}"} for side in ("root", "parent")}} if parent else {}
    return {"post": {"uri": f"at://d/p/{key}", "author": {"did": "d"} | author, "record": {"text": text} | reply}}


def toot(number, parent, text):
    return {"id": number, "in_reply_to_id": parent, "content": f"<p>{text}</p>", "account": {"acct": "a"}}


SUBMISSION = {"id": "s", "title": "A &amp; B", "selftext": "", "subreddit": "r"}
COMMENT = {"id": "c", "link_id": "t3_s", "parent_id": "t3_s", "body": "No", "created_utc": "1136074029"}
TWEET = {"id": "1", "conversation_id": "1", "author_id": "9", "text": "A &amp; B"}
REPLY = TWEET | {"id": "2", "text": "No", "referenced_tweets": [{"type": "replied_to", "id": "1"}]}
LOBSTER = {"short_id": "c", "comment": "<p>No</p>", "indent_level": 1, "commenting_user": {"username": "a"}}
TOPIC = [{"topic_id": 5, "post_number": number, "cooked": text} for number, text in [(1, "A &amp; B"), (2, "No")]]
# Each is the thread "A & B", with the reply "No".
SAMPLES = {
    "firebase": [
        {"id": 2, "type": "comment", "parent": 1, "by": "b", "text": "No"},
        None,
        {"id": 1, "type": "story", "by": "a", "title": "A &amp; B", "kids": [2]},
    ],
    "algolia": [
        {
            "id": 1,
            "parent_id": None,
            "points": 1,
            "title": "A & B",
            "children": [{"id": 2, "parent_id": 1, "text": "<p>No"}],
        }
    ],
    "listing": [
        [
            {"kind": "Listing", "data": {"children": [{"kind": k, "data": d}]}}
            for k, d in [("t3", SUBMISSION), ("t1", COMMENT)]
        ]
    ],
    "pushshift": [COMMENT, SUBMISSION],
    "twarc paged": [{"data": [REPLY], "includes": {"tweets": [TWEET, TWEET | {"id": "7", "conversation_id": "7"}]}}],
    "twarc flat": [REPLY | {"referenced_tweets": [TWEET | {"type": "replied_to"}], "author": {"username": "b"}}],
    "v1.1": [
        {
            "id_str": "2",
            "in_reply_to_status_id_str": "1",
            "user": {},
            "text": "N…",
            "extended_tweet": {"full_text": "No"},
        },
        {"id_str": "1", "user": {"screen_name": "a"}, "full_text": "A &amp; B"},
    ],
    "bluesky": [{"thread": skeet("b", "No", "a") | {"parent": skeet("a", "A & B"), "replies": [{"$type": "new"}]}}],
    "mastodon": [{"ancestors": [], "descendants": [toot("2", "1", "No")]}, toot("1", None, "A &amp; B")],
    "discourse": [{"post_stream": {"posts": TOPIC[1:]}}, {"post_stream": {"posts": TOPIC}}],
    "lobsters": [{"short_id": "s", "title": "A & B", "comments": [LOBSTER]}],
    "convokit": [
        {"id": "1", "conversation_id": "1", "reply-to": None, "text": "A & B", "meta": {}},
        {"id": "2", "root": "1", "reply_to": "1", "text": "No", "meta": {}},
    ],
}


@pytest.mark.parametrize("name", SAMPLES)
def test_each_is_recognised_without_a_flag(saved, name):
    thread = only(saved("file", SAMPLES[name]))
    root, reply = thread.posts
    assert (root.text, reply.text, reply.parent, thread.gaps) == ("A & B", "No", root.id, [])


@st.composite
def spoiled(draw):
    """A sample in which one value is replaced or removed."""
    table = [{"id": 1, "parent": None, "text": "A", "time": 5, "votes": 1}]
    records = value = json.loads(json.dumps(draw(st.sampled_from([*SAMPLES.values(), [document()], table]))))
    while True:
        key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
        if not (isinstance(value[key], dict | list) and value[key] and draw(st.integers(0, 4))):
            break
        value = value[key]
    value[key] = draw(
        st.sampled_from([None, "", "1", "\ud83d", 1, 2, -1e308, float("nan"), True, [], [1], {}, {"a": []}, ...])
    )
    if value[key] is ...:
        del value[key]
    return "\n".join(map(json.dumps, records)).encode()


@settings(derandomize=True, deadline=None, max_examples=400)
@given(spoiled())
def test_a_spoiled_record_gives_a_sound_thread_or_an_input_error(data):
    errors = []
    for thread in read_stream(io.BytesIO(data), on_error=errors.append):
        assert parse(json.loads(thread.to_json())).to_json() == thread.to_json()
    assert all(isinstance(error, InputError) and "\n" not in str(error) for error in errors)


def test_comments_and_submissions_from_two_files_are_joined(saved):
    orphan = COMMENT | {"id": "d", "parent_id": 36 * 10 + 11, "body": "&gt;No\n\nYes"}
    files = [saved("RC", [COMMENT, orphan]), saved("RS", [SUBMISSION | {"num_comments": 5}])]
    thread = only(files)
    assert outline(thread) == [
        ("t3_s", None, "A & B"),
        ("t1_ab", "t3_s", ""),
        ("t1_d", "t1_ab", "> No\n\nYes"),
        ("t1_c", "t3_s", "No"),
    ]
    assert lacking(thread) == 3


def test_bluesky_honours_authors_who_opt_out(saved):
    node = skeet("a", "Private", handle="me.test", labels=[{"val": "!no-unauthenticated"}])
    thread = only(saved("f", [{"thread": node}]))
    assert b"Private" not in thread.to_json()
    assert b"me.test" not in thread.to_json()


def test_a_discourse_post_answers_the_post_that_it_quotes(saved):
    quote = '<aside class="quote" data-post="2" data-topic="5"><blockquote>No</blockquote></aside>Yes'
    page = {"post_stream": {"posts": [*TOPIC, {"topic_id": 5, "post_number": 3, "cooked": quote}]}}
    assert outline(only(saved("f", [page])))[2] == ("3", "2", "> No\n\nYes")


def test_kialo_keeps_its_authors_labels(saved):
    export = (
        "Discussion Title: Cars?\n\n1. Ban cars.\n1.1. Pro: Air is cleaner,\nand so on.\n2020. A year.\n\n"
        "1.2. Con: Unfair.\n1.2.1. Con: -> See 1.1.\n\nSources:\n[1] A book\n"
    )
    air = "Air is cleaner,\nand so on.\n2020. A year."
    assert [(post.parent, post.text, post.polarity, post.by) for post in only(saved("k.txt", export)).posts] == [
        (None, "Cars?\n\nBan cars.", None, None),
        ("1", air, "support", "person"),
        ("1", "Unfair.", "attack", "person"),
        ("1.2", air, "attack", "person"),
    ]


@pytest.mark.parametrize("coloured", ["\x1b[31m{}\x1b[0m", "\x1b[01;31m\x1b[K {}\x1b[m\x1b[K", "{}\x1b(B\x1b[m"])
def test_kialo_in_terminal_colours(saved, coloured):
    lines = ["Discussion Title: How?", "", "1. Bus.", "1.1. Con: Slow.", "1.2. Pro: Cheap.", "Sources:", "[1] A book"]
    plain = only(saved("k.txt", "\n".join(lines)))
    assert len(plain.posts) == 3
    assert only(saved("k.txt", "\n".join(map(coloured.format, lines)))) == plain


def test_kialo_with_several_theses(saved):
    thread = only(saved("k.txt", "Discussion Title: How?\n\n1. Bus.\n1.1. Con: Slow.\n2. Bike.\n"))
    assert outline(thread) == [("0", None, "How?"), ("1", "0", "Bus."), ("1.1", "1", "Slow."), ("2", "0", "Bike.")]


def test_brat(saved, tmp_path):
    saved("e.txt", "Ban cars.\r\nAir matters. Smog kills.")
    lines = ["T1\tMajorClaim 0 8\tBan cars", "T2\tClaim 11 22\tAir matters", "A1\tStance T2 For"]
    path = saved("e.ann", "\n".join([*lines, "T3\tPremise 24 34\tSmog kills", "R1\tsupports Arg1:T3 Arg2:T2\t"]))
    tree = Tree(only(tmp_path))
    said = {unit.id: (tree.text_of(unit), unit.role) for unit in tree.thread.units}
    assert [(said[link.source], said[link.target]) for link in tree.thread.links] == [
        (("Smog kills", "premise"), ("Air matters", "claim")),
        (("Air matters", "claim"), ("Ban cars", "main_claim")),
    ]
    saved("e.txt", "Ban cars.\nAir matters. Smog kills.")
    with pytest.raises(InputError, match=r"line 2: the \.txt file has other words at 11-22"):
        list(rejoinder.read(path))


@pytest.mark.parametrize("kind", ["retweeted", "Retweeted "])
def test_a_repost_is_counted_and_its_original_read_whole(saved, kind):
    original = {"id": "1", "conversation_id": "1", "author_id": "7", "text": "The whole text"}
    repost = {"id": "2", "conversation_id": "2", "author_id": "9", "text": "RT @oda: The wh…"}
    repost["referenced_tweets"] = [{"type": kind, "id": "1"}]
    status = {"id_str": "1", "user": {"screen_name": "7"}, "text": "The whole text"}
    search = {"search_metadata": {}, "statuses": [status | {"id_str": "2", "text": "RT", "retweeted_status": status}]}
    for record in ({"data": [repost], "includes": {"tweets": [original]}}, search):
        notes = []
        thread = only(saved("x.jsonl", [record]), on_note=notes.append)
        assert [(post.author, post.text) for post in thread.posts] == [("7", "The whole text")]
        assert notes[0].startswith("Left out reposts")


def test_a_mastodon_context_in_any_order_without_the_servers_quote_line(saved):
    def status(own, parent, content="<p>Yes</p>"):
        return {"id": own, "in_reply_to_id": parent, "account": {"acct": "a"}, "content": content}

    quoting = '<p class="quote-inline">RE: <a href="https://s.example/@b/9">s.example/@b/9</a></p><p>No</p>'
    context = {"ancestors": [status("1", None)], "descendants": [status("4", "3", quoting), status("3", "2")]}
    assert outline(only(saved("c.json", [context]))) == [
        ("1", None, "Yes"),
        ("2", "1", ""),
        ("3", "2", "Yes"),
        ("4", "3", "No"),
    ]


def test_convokit_with_lost_ids(saved):
    nan = float("nan")
    rows = [("a", nan, "a"), ("b", "b", "a"), ("c", None, None), ("d", "c", nan)]
    lines = [{"id": id, "reply-to": to, "conversation_id": within, "text": "x", "meta": {}} for id, to, within in rows]
    threads = rejoinder.read(saved("utterances.jsonl", lines))
    assert [[post.parent for post in thread.posts] for thread in threads] == [[None, "a"], [None, "c"]]


def test_kialo_with_its_labels_on_lines_of_their_own(saved):
    text = "Discussion Title:\nCars?\n\n1. Question:\nWhat now?\n\n1.1. Thesis:\nBan.\n\n"
    text += "1.1.1. Contra:\n-> See discussion #1: No."
    thread = only(saved("k.txt", text))
    assert [(post.text, post.polarity) for post in thread.posts] == [
        ("Cars?\n\nWhat now?", None),
        ("Ban.", None),
        ("No.", "attack"),
    ]


@pytest.mark.parametrize("name", SAMPLES)
def test_ids_with_a_point_and_recased_keywords_change_nothing(saved, name):
    text = "\n".join(map(json.dumps, SAMPLES[name]))
    resaved = re.sub(r"(?<=[ \[])(\d+)(?=[,}\]])", r"\1.0", text)
    resaved = re.sub(r'(?<="type": |"kind": )"(\w+)"', lambda found: f'" {found[1].upper()}"', resaved)
    assert only(saved("file", resaved)) == only(saved("file", text))


def test_the_text_beside_an_aif_map_is_no_second_thread(saved, tmp_path):
    nodes = [{"nodeID": id, "type": kind, "text": id} for id, kind in [("A", "I"), ("B", "I"), ("s", "RA")]]
    saved("map.json", [{"nodes": nodes, "edges": [{"fromID": "B", "toID": "s"}, {"fromID": "s", "toID": "A"}]}])
    saved("map.txt", "A, as B.")
    saved("notes.json", [document()])
    saved("notes.txt", "Prose.")
    assert [len(thread.posts) for thread in rejoinder.read(tmp_path)] == [2, 2, 1]
