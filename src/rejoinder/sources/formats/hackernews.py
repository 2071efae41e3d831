"""Hacker News: Firebase items, Algolia item trees and Algolia search hits."""

import html
from collections.abc import Iterator
from typing import Any

from rejoinder.sources.assembly import Entry
from rejoinder.sources.markup import html_text
from rejoinder.sources.times import iso_time
from rejoinder.sources.values import identifier, keyword
from rejoinder.thread import Post

PLATFORM = "hackernews"
PREFIX = "hn"

_TYPES = ("story", "comment", "job", "poll", "pollopt")
_WITHHELD = ("[dead]", "[flagged]", "[delayed]", "[deleted]")


def recognises(record: dict[str, Any]) -> bool:
    is_typed = keyword(record.get("type")) in _TYPES
    is_item = is_typed and any(key in record for key in ("by", "kids", "deleted", "dead"))
    is_tree = "children" in record and "points" in record and ("parent_id" in record or is_typed)
    return ("id" in record and (is_item or is_tree)) or ("hits" in record and "nbHits" in record)


def parse(record: dict[str, Any], name: str = "") -> Iterator[Entry]:
    if "hits" in record:
        yield from map(_hit, record["hits"])
    elif "children" in record:
        stack = [record]
        while stack:
            node = stack.pop()
            yield _algolia(node, node["id"], node.get("text"), record["id"])
            stack.extend(node.get("children") or [])
    else:
        yield entry(record)


def entry(item: dict[str, Any]) -> Entry:
    """The entry for a Firebase item."""
    gone = "deleted" if item.get("deleted") else "dead" if item.get("dead") else None
    parent = item.get("parent") or item.get("poll")
    return Entry(
        post=_post(item["id"], parent, item.get("by"), item.get("text"), item.get("time"), item.get("score"), gone),
        title=html.unescape(item.get("title") or "") or None,
        total=item.get("descendants"),
        total_is_live=True,
        kids=tuple(str(identifier(kid)) for kid in item.get("kids") or ()),
    )


def _hit(hit: dict[str, Any]) -> Entry:
    text = hit.get("comment_text") or hit.get("story_text")
    return _algolia(hit, hit["objectID"], text, hit.get("story_id") or hit["objectID"])


def _algolia(node: dict[str, Any], item: Any, text: str | None, root: Any) -> Entry:
    parent, time = node.get("parent_id"), node.get("created_at") or node.get("created_at_i")
    post = _post(item, parent, node.get("author"), text, time, node.get("points"), None)
    title = html.unescape(node.get("title") or "") or None
    root = identifier(root)
    return Entry(post=post, thread=f"{PREFIX}-{root}", root=str(root), title=title, total=node.get("num_comments"))


def _post(item: Any, parent: Any, author: Any, markup: str | None, time: Any, votes: Any, gone: str | None) -> Post:
    item, parent = identifier(item), identifier(parent)
    if markup in _WITHHELD:
        gone = str(markup).strip("[]")
    elif parent and not markup and not author:
        gone = gone or "deleted"
    return Post(
        id=item,
        parent=parent,
        author=author,
        text="" if gone else html_text(markup),
        time=iso_time(time),
        votes=votes,
        url=f"https://news.ycombinator.com/item?id={item}",
        missing=gone,
    )
