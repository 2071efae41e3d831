"""Slack: the channels of a workspace export, and replies of `conversations.history` and `conversations.replies`."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from rejoinder.sources.assembly import Entry, LeftOut, assemble, told_apart
from rejoinder.sources.markup import plain_text, unescape
from rejoinder.sources.plumbing.inputs import Input, expecting_shape
from rejoinder.sources.times import iso_time
from rejoinder.sources.values import keyword
from rejoinder.thread import Post, Thread

PLATFORM = PREFIX = "slack"

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_MARKUP = re.compile(r"<([@#!]|(?=[a-z]+:))([^<>|]+)(?:\|([^<>]*))?>")
_FENCE = re.compile(r"\n?```\n?")
_QUOTE = re.compile(r"^> ?", re.MULTILINE)
_NOTICES = ("channel", "group", "pinned", "unpinned", "botadd", "botremove", "reminder", "message", "huddle")
_USERS = ("users.json", "org_users.json")


def claims(source: Input) -> bool:
    return _describes_export(source) or any(
        isinstance(message, dict) and keyword(message.get("type")) == "message" and "ts" in message
        for record in source.objects()
        for message in _messages(record)[:1]
    )


def read(source: Input) -> Iterator[Entry | Thread | LeftOut]:
    if _describes_export(source):
        return
    # An export has a folder for each channel, and in it a file for each day.
    channel = source.path.absolute().parent if source.path and _DAY.fullmatch(source.stem) else None
    names = dict(_members(channel.parent)) if channel else {}
    messages = []
    for record in source.records():
        with source.at(record.place):
            for message in _messages(record.value):
                messages.append((record.place, message))
                if name := _name(message.get("user_profile") or {}):
                    names.setdefault(message["user"], name)
        source.check_size(len(messages))
    entries = []
    for place, message in messages:
        with source.at(place):
            if keyword(message.get("subtype")).startswith(_NOTICES) and "thread_ts" not in message:
                yield LeftOut("notices, such as that someone joined")
            else:
                entries.append(_entry(message, f"{PREFIX}-{channel.name if channel else source.stem}", names))
    if channel:
        yield from entries
    elif entries:
        yield told_apart(assemble(entries, PLATFORM))


def _describes_export(source: Input) -> bool:
    """Whether this is one of the lists that lie beside the channels' folders."""
    if not (source.in_folder and source.path and source.suffix == ".json" and not _DAY.fullmatch(source.stem)):
        return False
    folder = source.path.parent
    return (folder / "channels.json").is_file() and any((folder / name).is_file() for name in _USERS)


def _messages(record: dict[str, Any]) -> list[Any]:
    return record["messages"] if isinstance(record.get("messages"), list) else [record]


def _members(export: Path) -> dict[str, str]:
    path = next((export / name for name in _USERS if (export / name).is_file()), None)
    return _read_members(path, path.stat().st_mtime_ns) if path else {}


@lru_cache(maxsize=1)
def _read_members(path: Path, _version: int) -> dict[str, str]:
    with path.open("rb") as stream, expecting_shape():
        users = [record.value for record in Input(stream, str(path)).records()]
        return {user["id"]: name for user in users if (name := _name(user))}


def _name(user: dict[str, Any]) -> str | None:
    """The handle, which no two members share."""
    return user.get("name") or user.get("display_name") or user.get("real_name")


def _entry(message: dict[str, Any], thread: str, names: dict[str, str]) -> Entry:
    own, first = str(message["ts"]), message.get("thread_ts")
    above = None if first is None or str(first) == own else str(first)
    is_gone = keyword(message.get("subtype")) == "tombstone"
    is_bot = keyword(message.get("subtype")) == "botmessage"
    user = message.get("user")
    post = Post(
        id=own,
        parent=above,
        within=above,
        author=None if is_gone else names.get(user, user) if user else message.get("username"),
        text="" if is_gone else _text(message.get("text") or "", names),
        time=iso_time(own),
        votes=sum(it["count"] for it in message["reactions"]) if "reactions" in message else None,
        missing="deleted" if is_gone else None,
        argumentative=not is_bot or first is not None,
    )
    return Entry(post=post, thread=thread, flat=True, replies=message.get("reply_count"))


def _text(source: str, names: dict[str, str]) -> str:
    text = unescape(_MARKUP.sub(lambda found: _shown(found, names), source) if "<" in source else source)
    text = _FENCE.sub("\n```\n", text) if "```" in text else text
    return plain_text(_QUOTE.sub("> ", text) if ">" in text else text)


def _shown(found: re.Match[str], names: dict[str, str]) -> str:
    sign, target, label = found.groups()
    if sign == "@":
        return f"@{names.get(target) or label or target}"
    if sign:
        return {"#": "#", "!": "@"}[sign] + (label or target).lstrip("@")
    return target if not label or label in target else f"{label} ({target})"
