"""The files of GitHub, YouTube, Slack, Discord, Pol.is and Argdown."""

import json
import re

import pytest

import rejoinder
from rejoinder.errors import InputError
from rejoinder.export import to_bytes
from rejoinder.thread import Post, Thread
from tests.sources.helpers import lacking, only, outline

PULL = "https://github.com/Town/streets/pull/7"


def said(thread):
    texts = {post.id: post.text for post in thread.posts}
    return [(post.author, post.text, texts.get(post.parent)) for post in thread.posts if post.text]


def rest(number, who, body, anchor, **more):
    data = {"id": number, "user": {"login": who}, "body": body, "created_at": f"2024-03-01T10:0{len(body)}:00Z"}
    return data | {"html_url": f"{PULL}#{anchor}{number}"} | more


def test_githubs_rest_files_join_into_one_thread_in_time_order(saved):
    pull = {"number": 7, "title": "T", "body": "<!-- Say why -->B", "user": {"login": "oda"}, "html_url": PULL}
    saved("7/pull.json", json.dumps(pull | {"comments": 3, "review_comments": 3}))
    timeline = [{"event": "committed", "node_id": "c", "author": {"name": "Oda"}, "message": "Fix"}] * 12
    timeline += [rest(1, "pim", "Ccc", "issuecomment-", event="commented", reactions={"+1": 3, "-1": 1})]
    timeline += [rest(2, "ci", "Passed", "issuecomment-", user={"login": "ci[bot]", "type": "Bot"})]
    saved("7/timeline.json", json.dumps(timeline))
    on_code = [
        rest(1, "rue", "A", "discussion_r", diff_hunk="@@"),
        rest(2, "ghost", "Bb", "discussion_r", in_reply_to_id=1),
    ]
    thread = only(saved("7/code.json", json.dumps(on_code)).parent)
    assert (thread.id, thread.flat, thread.url, lacking(thread)) == ("github-town-streets-7", True, PULL, 2)
    assert said(thread)[:4] == [
        ("oda", "T\n\nB", None),
        ("rue", "A", "T\n\nB"),
        (None, "Bb", "A"),
        ("pim", "Ccc", "T\n\nB"),
    ]
    assert (thread.posts[3].votes, thread.posts[4].argumentative) == (2, False)


def test_github_ids_with_a_point_still_link(saved):
    comments = [rest(1, "rue", "A", "discussion_r"), rest(2, "pim", "Bb", "discussion_r", in_reply_to_id=1.0)]
    comments.append(rest(3.0, "oda", "Ccc", "", html_url=PULL))
    thread = only(saved("code.json", json.dumps(comments)))
    assert outline(thread)[1:] == [("r1", "opening", "A"), ("r2", "r1", "Bb"), ("3", "opening", "Ccc")]


def test_gh_and_graphql(saved):
    def node(who, body, **more):
        return {"author": {"login": who}, "body": body, "createdAt": f"2024-03-01T10:0{len(body)}:00Z"} | more

    reviews = [node("rue", "No", state="CHANGES_REQUESTED"), node("sol", "", state="APPROVED")]
    thumbs = [{"content": "THUMBS_UP", "users": {"totalCount": 4}}]
    view = node("oda", "", title="T", comments=[node("pim", "Yes", reactionGroups=thumbs)], reviews=reviews)
    thread = only(saved("view.json", json.dumps(view | {"latestReviews": reviews})))
    assert (said(thread), thread.posts[2].votes) == ([("oda", "T", None), ("rue", "No", "T"), ("pim", "Yes", "T")], 4)
    assert len(list(rejoinder.read(saved("list.json", json.dumps([view, view | {"title": "U"}]))))) == 2
    assert said(only(saved("comments.json", json.dumps({"comments": view["comments"]})))) == [("pim", "Yes", "")]
    untitled = {"body": "B", "comments": view["comments"]}
    assert said(only(saved("body.json", json.dumps(untitled)))) == [(None, "B", None), ("pim", "Yes", "B")]

    comments = {"nodes": [node("pim", "Yes", id="DC_1", replies={"edges": [{"node": node("rue", "No", id="DC_2")}]})]}
    reply = {"data": {"repository": {"discussion": node("oda", "", title="T", comments=comments)}}}
    thread = only(saved("discussion.json", json.dumps(reply)))
    assert (said(thread)[1:], thread.flat) == ([("pim", "Yes", "T"), ("rue", "No", "Yes")], False)


def test_youtube_pages_and_their_further_replies_join(saved):
    def comment(id, text, **more):
        return {"kind": "youtube#comment", "id": id, "snippet": {"authorDisplayName": "@a", "textDisplay": text} | more}

    top = {"snippet": {"videoId": "v", "topLevelComment": comment("U", "It&#39;s<br>so"), "totalReplyCount": 3}}
    page = saved("v/1.json", json.dumps({"kind": "youtube#commentThreadListResponse", "items": [top]}))
    saved(
        "v/2.json", json.dumps({"kind": "youtube#commentListResponse", "items": [comment("U.1", "No", parentId="U")]})
    )
    thread = only(page.parent, opening="The video")
    assert outline(thread) == [("video", None, "The video"), ("U", "video", "It's\nso"), ("U.1", "U", "No")]
    assert lacking(thread) == 2


def test_a_youtube_reply_is_judged_against_the_one_that_it_names(saved, miner):
    rows = [("U", "@oda", "Close it."), ("U.b", "@pim", "Shops need vans."), ("U.a", "@rue", "Good idea, close it.")]
    rows += [("U.c", "@oda", "\u200b@@pim they can come at ten.")]
    info = {"id": "v", "title": "T", "extractor": "youtube"}
    info["comments"] = [{"id": id, "parent": id[:-2] or "Root", "author": who, "text": text} for id, who, text in rows]
    lines = [{"cid": id, "author": who, "text": text, "votes": "1.2K"} for id, who, text in rows]
    for path in (saved("v.info.json", json.dumps(info)), saved("v.jsonl", lines)):
        thread = miner.mine(only(path))
        assert (thread.posts[1].id, thread.posts[1].parent) == ("U", "video")
        assert said(thread)[-1] == ("@oda", "@pim they can come at ten.", "Shops need vans.")
    assert thread.posts[1].votes == 1200


def test_a_slack_export_gives_a_thread_for_each_channel(saved, tmp_path):
    def message(ts, user, text, **more):
        return {"type": "message", "ts": f"170000000{ts}.000100", "user": user, "text": text} | more

    first = message(1, "U1", "Close <#C1|mill>? <https://t.example|Plan>", thread_ts="1700000001.000100")
    saved("export/users.json", json.dumps([{"id": "U1", "name": "oda"}, {"id": "U2", "name": "pim"}]))
    saved("export/channels.json", json.dumps([{"id": "C1", "name": "streets", "topic": {"value": "Streets"}}]))
    saved("export/streets/2023-11-14.json", json.dumps([message(0, "U2", "joined", subtype="channel_join"), first]))
    later = [message(2, "U2", "Lunch?"), message(3, "U2", "&gt;Close\n<@U1> no &amp; no", thread_ts=first["ts"])]
    saved("export/streets/2023-11-15.json", json.dumps(later))
    notes = []
    thread = only(tmp_path / "export", on_note=notes.append)
    asked = "Close #mill? Plan (https://t.example)"
    assert said(thread) == [("oda", asked, ""), ("pim", "Lunch?", ""), ("pim", "> Close\n@oda no & no", asked)]
    assert (thread.id, thread.flat) == ("slack-streets", True)
    assert notes[0] == "Left out notices, such as that someone joined: 1"


def test_discord_keeps_its_replies_and_a_forum_threads_title(saved):
    oda, pim = {"id": "7", "name": "oda", "nickname": "Oda K"}, {"id": "8", "name": "pim"}
    messages = [
        {"id": "2", "type": "Default", "content": "Close it.", "author": oda},
        {"id": "3", "type": "ChannelPinnedMessage", "content": "Pinned a message.", "author": oda},
        {
            "id": "4",
            "type": "Reply",
            "content": "@Oda K no",
            "author": pim,
            "mentions": [oda],
            "reference": {"messageId": "2"},
        },
        {
            "id": "5",
            "type": "Default",
            "content": "See",
            "author": pim,
            "reference": {"type": "Forward", "messageId": "9"},
        },
    ]
    export = {
        "guild": {"id": "1"},
        "channel": {"id": "2", "type": "GuildPublicThread", "name": "T"},
        "messages": messages,
    }
    thread = only(saved("forum.json", json.dumps(export)))
    assert outline(thread) == [("2", None, "T\n\nClose it."), ("4", "2", "@oda no"), ("5", "2", "See")]
    assert [post.parent_by for post in thread.posts] == [None, "source", None]


@pytest.mark.parametrize("separator", [",", ";"])
def test_polis_statements_keep_their_votes_and_stay_under_the_question(saved, miner, separator):
    rows = "timestamp,comment-id,author-id,agrees,disagrees,moderated,comment-body\n"
    rows += "1700000060000,1,0,3,6,1,> Close it now please\n1700000000000,0,0,9,2,1,Close it now please\n"
    rows += "1700000120000,2,4,1,0,-1,Spam\n"
    saved("export/summary.csv", "topic,Mill Street\nurl,https://pol.is/9x\n".replace(",", separator))
    saved("export/votes.csv", "timestamp,comment-id,voter-id,vote\n1,0,0,1\n")
    notes = []
    thread = only(saved("export/comments.csv", rows.replace(",", separator)).parent, on_note=notes.append)
    assert (thread.id, thread.title, len(notes), "rejected" in notes[0]) == ("polis-9x", "Mill Street", 1, True)
    assert [(post.id, post.parent, post.agrees, post.argumentative) for post in miner.mine(thread).posts[1:]] == [
        ("0", "topic", 9, True),
        ("1", "topic", 3, True),
        ("2", "topic", 1, False),
    ]


def test_an_unclear_verdict_of_a_polis_moderator_is_not_taken_for_approval(saved):
    with pytest.raises(InputError, match=r"line 2: '\(1\)' does not say"):
        only(saved("comments.csv", "comment-id,agrees,disagrees,moderated,comment-body\n1,0,0,(1),Spam\n"))


def test_a_polis_summary_goes_by_the_participants_own_votes(saved, miner):
    votes = {"Yes": (80, 10), "Few": (5, 0), "No": (10, 40), "Even": (30, 28), "Leaning": (13, 7)}
    rows = "".join(f"{text},{agrees},{disagrees},{text}\n" for text, (agrees, disagrees) in votes.items())
    thread = miner.mine(only(saved("comments.csv", "comment-id,agrees,disagrees,comment-body\n" + rows), opening="Q"))
    summary = to_bytes(thread, "markdown", anonymize=True).decode()
    assert re.findall(r"## Voters (.*)\n\n1. “(\w+)” \*\((.*)\)\*\n(?!\n2)", summary) == [
        ("agreed most", "Yes", "80 agreed, 10 disagreed"),
        ("disagreed most", "No", "10 agreed, 40 disagreed"),
        ("were split", "Even", "30 agreed, 28 disagreed"),
    ]


ARGDOWN = """===
title: Streets
===

# Heading

[Close]: Close the street. #policy // a comment
  - <Vans>: Shops need
    deliveries. {author: pim}
    /* hidden
    - too */
    _ They can come early, see @[Close].

<Air>

(1) Cars pollute.
-- Modus ponens --
(2) [Clean]: Closing cleans the air.
  +> [Close]
"""


def test_argdown_by_hand(saved):
    thread = only(saved("map.argdown", ARGDOWN))
    assert [(*row, post.polarity) for row, post in zip(said(thread), thread.posts, strict=True)] == [
        (None, "Close the street.", None, None),
        ("pim", "Shops need deliveries.", "Close the street.", "attack"),
        (None, "They can come early, see Close.", "Shops need deliveries.", "attack"),
        (None, "Air", "Closing cleans the air.", "support"),
        (None, "Cars pollute.", "Air", "support"),
        (None, "Closing cleans the air.", "Close the street.", "support"),
    ]
    assert {post.by for post in thread.posts[1:]} == {"person"}
    with pytest.raises(InputError, match="line 3: this relation has no statement above"):
        only(saved("broken.argdown", "A\n\n  - B\n"))


def test_our_own_argdown_comes_back_with_a_models_labels_still_the_models(saved):
    texts = ["See https://a.b/c_d {x: y} #1 @[z] \\ // <b>", "- 1. (2) === --", "é"] * 5
    posts = [Post(id="0", parent=None, text="Root", author='O "K" }')]
    for number, text in enumerate(texts, 1):
        polarity = "neutral" if number == 12 else "attack"
        posts.append(Post(id=str(number), parent=str(number - 1), text=text, polarity=polarity, by="model"))
    posts.append(Post(id="gone", parent="0", text="", missing="deleted"))
    thread = only(saved("t.argdown", to_bytes(Thread(id="t", posts=posts), "argdown", level="post")))
    assert sorted(thread.posts, key=lambda post: post.id) == sorted(posts, key=lambda post: post.id)
