"""Discord: DiscordChatExporter's JSON, and messages as the API gives them."""

import re
from collections.abc import Iterator
from typing import Any

from rejoinder.sources.assembly import Entry, LeftOut
from rejoinder.sources.markup import markdown_text
from rejoinder.sources.times import iso_time
from rejoinder.sources.values import keyword
from rejoinder.thread import SOURCE, Post

PLATFORM = PREFIX = "discord"

_MENTION = re.compile(r"<@!?(\d+)>")
# The exporter names the types that it knows, and gives the API's number for the others.
_REPLIES = ("reply", "19")
_SAID = ("default", "0", *_REPLIES, "20", "23")


def recognises(record: dict[str, Any]) -> bool:
    is_export = isinstance(record.get("channel"), dict) and "guild" in record and "messages" in record
    is_message = "channel_id" in record and "content" in record and isinstance(record.get("author"), dict)
    return is_export or (is_message and "username" in record["author"])


def parse(record: dict[str, Any], name: str = "") -> Iterator[Entry | LeftOut]:
    channel = record["channel"] if "messages" in record else {"id": record["channel_id"]}
    link = f"https://discord.com/channels/{record['guild']['id']}/{channel['id']}" if "guild" in record else None
    # A forum's thread has the id of its first message.
    root = str(channel["id"]) if "thread" in keyword(channel.get("type")) else None
    for message in record.get("messages", [record]):
        if keyword(message.get("type", "default")) in _SAID:
            post = _post(message, link)
            title = channel.get("name") if root else None
            yield Entry(post=post, thread=f"{PREFIX}-{channel['id']}", root=root, title=title, flat=True)
        else:
            yield LeftOut("notices, such as that someone joined")


def _post(message: dict[str, Any], link: str | None) -> Post:
    reference = message.get("reference") or message.get("message_reference") or {}
    # A forwarded or cross-posted message also has a reference.
    is_elsewhere = keyword(reference.get("type")) in ("forward", "1") or (
        keyword(message.get("type", "reply")) not in _REPLIES
        and ("channelId" in reference or "channel_id" in reference)
    )
    parent = None if is_elsewhere else reference.get("messageId") or reference.get("message_id")
    text = message["content"]
    if mentioned := message.get("mentions"):
        names = {str(user["id"]): _name(user) for user in mentioned}
        text = _MENTION.sub(lambda found: f"@{names.get(found[1], found[1])}", text)
        for user in mentioned:
            # The exporter writes nicknames, which several members may share.
            text = text.replace(f"@{user.get('nickname') or _name(user)}", f"@{_name(user)}", 1)
    return Post(
        id=message["id"],
        parent=parent,
        parent_by=SOURCE if parent else None,
        author=_name(message["author"]),
        text=markdown_text(text),
        time=iso_time(message.get("timestamp")),
        votes=sum(it["count"] for it in message["reactions"]) if "reactions" in message else None,
        url=f"{link}/{message['id']}" if link else None,
    )


def _name(user: dict[str, Any]) -> str | None:
    name = user.get("name") or user.get("username")
    return None if name == "Deleted User" else name
