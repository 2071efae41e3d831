"""Discourse: a topic, and pages of its posts."""

import re
from collections.abc import Iterator
from typing import Any

from rejoinder.sources.assembly import Entry, placeholder
from rejoinder.sources.markup import html_text
from rejoinder.sources.times import iso_time
from rejoinder.sources.values import identifier
from rejoinder.thread import Post

PLATFORM = PREFIX = "discourse"

_ROOT = "1"
_SMALL_ACTION = 3
_LIKE = 2
_QUOTED = re.compile(r'<aside [^<>]{0,300}?data-post="(\d{1,9})" data-topic="(\d{1,12})"')


def recognises(record: dict[str, Any]) -> bool:
    return "post_stream" in record


def parse(record: dict[str, Any], name: str = "", site: str | None = None) -> Iterator[Entry]:
    """The entries of one page. `site` is the forum's address, which its replies do not give."""
    stream = record["post_stream"]
    for post in stream["posts"]:
        yield Entry(post=_post(post, site), thread=_thread(post), root=_ROOT, total=_replies(post.get("posts_count")))
    if stream["posts"] and "title" in record:
        total = _replies(len(stream.get("stream") or ()) or record.get("posts_count"))
        thread = _thread(stream["posts"][0])
        yield Entry(post=placeholder(_ROOT, None), thread=thread, root=_ROOT, title=record["title"], total=total)


def _thread(post: dict[str, Any]) -> str:
    # Every forum numbers its topics from one, so the number alone would join different forums' topics.
    return f"{PREFIX}-{identifier(post['topic_id'])}-{(post.get('topic_slug') or '')[:40]}".rstrip("-")


def _replies(posts: int | None) -> int | None:
    return posts - 1 if posts else None


def _post(post: dict[str, Any], site: str | None) -> Post:
    text = html_text(post.get("cooked"))
    gone = None
    if post.get("user_deleted") or post.get("deleted_at"):
        gone = "deleted"
    elif post.get("hidden"):
        gone = "hidden"
    elif post.get("post_type") == _SMALL_ACTION and not text:
        gone = "a moderator's action"
    likes = [action.get("count", 0) for action in post.get("actions_summary") or () if action["id"] == _LIKE]
    number = identifier(post["post_number"])
    return Post(
        id=number,
        parent=_parent(post),
        author=post.get("username"),
        text="" if gone else text,
        time=iso_time(post.get("created_at")),
        votes=sum(likes),
        url=site and f"{site}/t/{post['topic_id']}/{number}",
        missing=gone,
    )


def _parent(post: dict[str, Any]) -> str | None:
    """The post that was replied to, else the first earlier one that is quoted, else the topic."""
    if post["post_number"] == 1:
        return None
    quotes = _QUOTED.findall(post.get("cooked") or "")
    quoted = [int(number) for number, topic in quotes if int(topic) == post["topic_id"]]
    candidates = [identifier(post.get("reply_to_post_number")), *quoted]
    return next((str(number) for number in candidates if number and number < post["post_number"]), _ROOT)
