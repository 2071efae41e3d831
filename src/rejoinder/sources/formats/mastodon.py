"""Mastodon: statuses, and the ancestors and descendants of a status's context."""

from collections.abc import Iterator
from typing import Any

from rejoinder.sources.assembly import Entry, placeholder
from rejoinder.sources.markup import html_text
from rejoinder.sources.times import iso_time
from rejoinder.thread import Post

PLATFORM = PREFIX = "mastodon"

_INTERACTIONS = ("favourites_count", "replies_count", "reblogs_count")


def recognises(record: dict[str, Any]) -> bool:
    is_status = isinstance(record.get("account"), dict) and "content" in record and "in_reply_to_id" in record
    return is_status or ("ancestors" in record and "descendants" in record)


def parse(record: dict[str, Any], name: str = "") -> Iterator[Entry]:
    if "descendants" not in record:
        yield entry(record)
        return
    ancestors, descendants = ([entry(status) for status in record[side]] for side in ("ancestors", "descendants"))
    yield from ancestors
    listed = {below.post.id for below in (*ancestors, *descendants)}
    own = next((below.post.parent for below in descendants if below.post.parent not in listed), None)
    if ancestors and own:
        # A context leaves out its own status, which joins the two lists.
        yield Entry(post=placeholder(own, ancestors[-1].post.id))
    yield from descendants


def entry(status: dict[str, Any]) -> Entry:
    """The entry for a status, or for the one that it boosts."""
    status = status.get("reblog") or status
    counts: dict[str, Any] = {"interactions": sum(status.get(count) or 0 for count in _INTERACTIONS)}
    post = Post(
        id=status["id"],
        parent=status["in_reply_to_id"],
        author=status["account"].get("acct"),
        text=f"{status.get('spoiler_text') or ''}\n\n{html_text(status['content'])}".strip(),
        time=iso_time(status.get("created_at")),
        votes=status.get("favourites_count"),
        url=status.get("url"),
        language=status.get("language"),
        **counts,
    )
    return Entry(post=post, replies=status.get("replies_count"))
