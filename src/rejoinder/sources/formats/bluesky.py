"""Bluesky: replies of `app.bsky.feed.getPostThread`."""

from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from rejoinder.sources.assembly import Entry, placeholder
from rejoinder.sources.markup import plain_text
from rejoinder.sources.times import iso_time
from rejoinder.thread import Post

PLATFORM = PREFIX = "bluesky"

_GONE = {"app.bsky.feed.defs#notFoundPost": "deleted", "app.bsky.feed.defs#blockedPost": "blocked"}
_OPTED_OUT = "!no-unauthenticated"
_INTERACTIONS = ("likeCount", "replyCount", "repostCount", "quoteCount")


def recognises(record: dict[str, Any]) -> bool:
    thread = record.get("thread")
    return isinstance(thread, dict) and ("post" in thread or "$type" in thread)


def parse(record: dict[str, Any], name: str = "") -> Iterator[Entry]:
    anchor = record["thread"]
    if "post" not in anchor:
        raise ValueError(f"the post is {_GONE.get(anchor.get('$type'), 'not there')}")
    view = anchor["post"]
    root = post_id(view["record"]["reply"]["root"]["uri"] if "reply" in view["record"] else view["uri"])
    above = anchor
    while above := above.get("parent"):
        yield from _entries(above, None, root)
    for node, parent in nodes(anchor):
        yield from _entries(node, parent, root)


def nodes(anchor: dict[str, Any]) -> Iterator[tuple[dict[str, Any], str | None]]:
    """A node and those below it, each with the address of the post that it answers."""
    stack: list[tuple[dict[str, Any], str | None]] = [(anchor, None)]
    while stack:
        node, parent = stack.pop()
        yield node, parent
        stack.extend((reply, node["post"]["uri"]) for reply in node.get("replies") or ())


def post_id(uri: str) -> str:
    """A post's key, with a digest of its author's id: the key alone is unique only within one account."""
    author, _, key = uri.removeprefix("at://").split("/")
    return f"{key}-{sha256(author.encode()).hexdigest()[:8]}"


def _entries(node: dict[str, Any], above: str | None, root: str) -> Iterator[Entry]:
    thread = f"{PREFIX}-{root}"
    if "post" in node:
        yield Entry(post=_post(node["post"]), thread=thread, root=root, replies=node["post"].get("replyCount"))
    elif gone := _GONE.get(node.get("$type", "")):
        yield Entry(post=placeholder(post_id(node["uri"]), above and post_id(above), gone), thread=thread, root=root)


def _post(view: dict[str, Any]) -> Post:
    record, author = view["record"], view["author"]
    own = post_id(view["uri"])
    parent = post_id(record["reply"]["parent"]["uri"]) if "reply" in record else None
    time = iso_time(record.get("createdAt")) or iso_time(view.get("indexedAt"))
    if any(label["val"] == _OPTED_OUT for label in [*author.get("labels", ()), *view.get("labels", ())]):
        return Post(id=own, parent=parent, text="", time=time, missing="shown only to signed-in readers")
    counts: dict[str, Any] = {"interactions": sum(view.get(count, 0) for count in _INTERACTIONS)}
    return Post(
        id=own,
        parent=parent,
        author=author.get("handle"),
        text=_text(record),
        time=time,
        votes=view.get("likeCount"),
        url=f"https://bsky.app/profile/{author['did']}/post/{view['uri'].rpartition('/')[2]}",
        language=next(iter(record.get("langs") or ()), None),
        **counts,
    )


def _text(record: dict[str, Any]) -> str:
    """The text, with the links that the app shortened written out."""
    data = record["text"].encode()
    limit = len(data)
    for facet in sorted(record.get("facets") or (), key=lambda facet: -facet["index"]["byteStart"]):
        start, end = facet["index"]["byteStart"], facet["index"]["byteEnd"]
        address = next((feature["uri"] for feature in facet["features"] if "uri" in feature), "").encode()
        shown = data[start:end].rstrip(b".")
        if 0 <= start < end <= limit and b"." in shown and shown in address:
            data, limit = data[:start] + address + data[end:], start
    return plain_text(data.decode(errors="replace"))
