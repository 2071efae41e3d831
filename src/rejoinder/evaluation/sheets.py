"""Sheets of replies for coders to label, and finding their rows again in the mined threads."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple

from rejoinder.errors import InputError
from rejoinder.export.tables.spreadsheets import MARK, lines
from rejoinder.sources.formats.pairs import DRAWN_COLUMNS, PLATFORM, gist
from rejoinder.thread import PERSON, Post, Thread


class Reply(NamedTuple):
    id: str
    """Never a bare number, which a spreadsheet would round."""
    title: str | None
    parent: Post
    post: Post


class Sheet(NamedTuple):
    replies: list[Reply]
    drawn_from: int

    def to_csv(self) -> bytes:
        rows = (
            (number, it.id, it.title, it.parent.text, it.post.text, "") for number, it in enumerate(self.replies, 1)
        )
        return (MARK + lines([DRAWN_COLUMNS, *rows])).encode()


def draw(threads: Iterable[Thread], size: int, seed: int = 0) -> Sheet:
    """A simple random sample of the replies. It does not depend on their order, and a larger one begins with it."""
    seen: set[bytes] = set()

    def lots() -> Iterator[tuple[bytes, Reply]]:
        for thread in threads:
            for reply in filter(_can_be_checked, _replies(thread)):
                if (lot := sha256(f"{seed} {reply.id}".encode()).digest()[:12]) not in seen:
                    seen.add(lot)
                    yield lot, reply

    chosen = [reply for _, reply in heapq.nsmallest(size, lots(), key=lambda pair: pair[0])]
    if not chosen:
        raise InputError(
            "no reply can be drawn: each lacks its text or its parent's, or is unjudged or checked already"
        )
    return Sheet(chosen, len(seen))


def as_mined(rows: Sequence[Thread], mined: Iterable[Thread]) -> Iterator[Thread]:
    """Those rows of a drawn sheet that the mined threads hold, with the labels that they got there."""
    wanted = {row.posts[-1].id: row for row in rows if row.platform == PLATFORM}
    for thread in mined if wanted else ():
        for reply in _replies(thread):
            if row := wanted.pop(reply.id, None):
                parent, post = row.posts
                if (gist(parent.text), gist(post.text)) != (gist(reply.parent.text), gist(reply.post.text)):
                    raise InputError(
                        f"the reply {reply.id!r} has another text or parent in the sheet; "
                        "name the file that the sheet was drawn from, or restore that row"
                    )
                label = {name: getattr(reply.post, name) for name in ("polarity", "scores", "by", "unjudged")}
                yield row.model_copy(update={"posts": [parent, post.model_copy(update=label)], "mined": thread.mined})


def _replies(thread: Thread) -> Iterator[Reply]:
    posts = {post.id: post for post in thread.posts}
    for post in thread.posts:
        if post.parent is not None:
            yield Reply(f"{thread.id}#{post.id}", thread.title, posts[post.parent], post)


def _can_be_checked(reply: Reply) -> bool:
    post = reply.post
    return bool(post.text.strip() and reply.parent.text.strip()) and not post.unjudged and post.by != PERSON
