"""Rejoinder's own thread documents."""

from typing import Any

from pydantic_core import to_json

from rejoinder import thread
from rejoinder.errors import InputError
from rejoinder.thread import Thread


def recognises(record: dict[str, Any]) -> bool:
    return "posts" in record and not isinstance(record["posts"], int | str)


def parse(record: dict[str, Any], name: str = "") -> list[Thread]:
    found = thread.parse(record)
    unknown = [part.model_extra for part in (found, *found.posts, *found.units, *found.links) if part.model_extra]
    try:
        # JSON can be read to a greater depth than it can be written.
        to_json([[[unknown]]])
    except ValueError:
        raise InputError("a field is nested past the limit of about 250 levels; flatten or remove it") from None
    return [found]
