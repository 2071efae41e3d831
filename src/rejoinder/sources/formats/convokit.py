"""ConvoKit corpora: `utterances.jsonl`, with titles from the `conversations.json` beside it."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rejoinder.errors import InputError
from rejoinder.sources.assembly import Entry
from rejoinder.sources.formats.reddit import comment_text
from rejoinder.sources.markup import plain_text, unescape
from rejoinder.sources.plumbing.inputs import Input, expecting_shape
from rejoinder.sources.times import iso_time
from rejoinder.thread import Post

PLATFORM = PREFIX = "convokit"

Conversations = Mapping[str, tuple[str | None, int | None]]


def claims(source: Input) -> bool:
    return any(map(_is_utterance, source.objects()))


def read(source: Input) -> Iterator[Entry]:
    known = conversations(source.path.parent) if source.path else {}
    for record in source.records():
        with source.at(record.place):
            yield parse_utterance(record.value, known)


def conversations(folder: Path) -> Conversations:
    """Each conversation's title and number of replies, if the folder has a file of them."""
    path = folder / "conversations.json"
    if not path.is_file():
        return {}
    found: dict[str, tuple[str | None, int | None]] = {}
    with path.open("rb") as stream:
        try:
            with expecting_shape():
                for record in Input(stream, path.name).records():
                    found |= {conversation: about(data) for conversation, data in record.value.items()}
        except InputError as error:
            raise InputError(f"{path}: {str(error).removeprefix(f'{path.name}: ')}") from None
    return found


def about(data: dict[str, Any]) -> tuple[str | None, int | None]:
    """The title and number of replies in one value of `conversations.json`."""
    meta = data.get("meta", data)
    title = meta.get("title") or meta.get("op-title")
    return title and unescape(title), meta.get("num_comments")


def parse_utterance(record: dict[str, Any], known: Conversations) -> Entry:
    """The entry for one line of `utterances.jsonl`. Older corpora say `root` and `user`."""
    conversation = _id(record["conversation_id"] if "conversation_id" in record else record["root"])
    parent = _id(record.get("reply_to", record.get("reply-to")))
    if parent == _id(record["id"]):
        # Some corpora say this of a post whose parent they lost.
        parent = None if conversation == parent else conversation
    meta = record.get("meta") or {}
    speaker = record.get("speaker", record.get("user"))
    speaker = speaker.get("id") if isinstance(speaker, dict) else speaker
    source = record["text"] or ""
    text, gone = comment_text(source) if "subreddit" in meta or "distinguished" in meta else (plain_text(source), None)
    stamp = record.get("timestamp")
    post = Post(
        id=record["id"],
        parent=parent,
        author=None if speaker == "[deleted]" else speaker,
        text=text,
        # Corpora of speech number their turns here.
        time=None if isinstance(stamp, int | float) and stamp < 1e8 else iso_time(stamp),
        votes=meta["score"] if isinstance(meta.get("score"), int) else None,
        missing=gone,
    )
    title, total = known.get(conversation or "", (None, None)) if post.parent is None else (None, None)
    return Entry(post=post, thread=conversation and f"{PREFIX}-{conversation}", title=title, total=total)


def _id(value: object) -> str | None:
    """A corpus that went through pandas has NaN for a missing id, and floats for the others in its column."""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else None
    return None if value is None or value == "" else str(value)


def _is_utterance(record: dict[str, Any]) -> bool:
    has_parent = "reply_to" in record or "reply-to" in record
    return has_parent and "text" in record and "meta" in record and ("conversation_id" in record or "root" in record)
