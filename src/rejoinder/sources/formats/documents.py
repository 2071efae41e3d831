"""Rejoinder's own thread documents."""

from typing import Any

from pydantic_core import to_json

from rejoinder import thread
from rejoinder.errors import InputError
from rejoinder.thread import Thread


def recognises(record: dict[str, Any]) -> bool:
    posts = record.get("posts", "")
    if not isinstance(posts, list) or not posts or not isinstance(posts[0], dict):
        return not isinstance(posts, int | str | dict)
    # Scrapers call their lists "posts" too.
    is_marked = "id" in record or "units" in record or "version" in record
    return is_marked and any(isinstance(post, dict) and {"parent", "text"} <= post.keys() for post in posts)


def parse(record: dict[str, Any], name: str = "") -> list[Thread]:
    found = thread.parse(record)
    unknown = [part.model_extra for part in (found, *found.posts, *found.units, *found.links) if part.model_extra]
    try:
        # JSON can be read to a greater depth than it can be written.
        to_json([[[unknown]]])
    except ValueError:
        raise InputError("a field is nested past the limit of about 250 levels; flatten or remove it") from None
    return [found]
