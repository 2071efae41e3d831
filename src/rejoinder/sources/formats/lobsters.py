"""Lobsters: a story with its comments, in each schema that the site has had."""

from collections.abc import Iterator
from typing import Any

from rejoinder.sources.assembly import Entry
from rejoinder.sources.markup import html_text
from rejoinder.sources.times import iso_time
from rejoinder.thread import Post

PLATFORM = PREFIX = "lobsters"


def recognises(record: dict[str, Any]) -> bool:
    return "short_id" in record and "title" in record


def parse(record: dict[str, Any], name: str = "") -> Iterator[Entry]:
    root = record["short_id"]
    thread = f"{PREFIX}-{root}"
    story = _post(record, None, record.get("submitter_user"), record.get("description"))
    yield Entry(post=story, thread=thread, root=root, title=record["title"], total=record.get("comment_count"))
    path = [root]
    for comment in record.get("comments") or ():
        # The oldest schema gives only the indentation.
        del path[max(1, comment.get("indent_level") or comment.get("depth", 0) + 1) :]
        parent = comment["parent_comment"] or root if "parent_comment" in comment else path[-1]
        post = _post(comment, parent, comment.get("commenting_user"), comment.get("comment"))
        path.append(post.id)
        yield Entry(post=post, thread=thread, root=root, ranked=True)


def _post(data: dict[str, Any], parent: str | None, user: Any, markup: str | None) -> Post:
    gone = "removed" if data.get("is_moderated") else "deleted" if data.get("is_deleted") else None
    return Post(
        id=data["short_id"],
        parent=parent,
        author=user.get("username") if isinstance(user, dict) else user,
        text="" if gone else html_text(markup),
        time=iso_time(data.get("created_at")),
        votes=data.get("score"),
        url=data.get("short_id_url"),
        missing=gone,
    )
