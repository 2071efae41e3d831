"""From posts that arrive in any order, with holes, to a thread that says what it lacks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from zlib import crc32

from pydantic import BaseModel

from rejoinder.errors import InputError
from rejoinder.thread import Gap, Post, Thread, check

ABSENT = "not in the source"
REPLIED_TO = "replied to, but not in the source"


class Entry(BaseModel):
    """A post, and what its record says about the thread. It survives a round trip through JSON."""

    post: Post
    thread: str | None = None
    """The thread's id. Where records do not say, `group` finds it by following parents."""
    root: str | None = None
    """The id of the thread's opening post."""
    title: str | None = None
    total: int | None = None
    """How many replies the platform counts in the whole thread."""
    total_is_live: bool = False
    """Whether that count leaves deleted posts out."""
    replies: int | None = None
    """How many direct replies the platform counts."""
    kids: tuple[str, ...] = ()
    """The ids of the direct replies, in display order."""
    ranked: bool = False
    """Whether entries arrive in display order. Otherwise replies are sorted by time."""
    flat: bool = False
    """Whether the thread has no reply links of its own, and so lists its posts by time."""
    context: bool = False
    """Whether the post only came along with another one, and so makes no thread by itself."""


class Stub(NamedTuple):
    """A platform's note that `parent` has more replies: `size` posts in all, `ids` among them."""

    thread: str
    parent: str
    ids: tuple[str, ...] = ()
    size: int | None = None


class LeftOut(NamedTuple):
    """A record that is nobody's post. `kind` names such records, in the plural."""

    kind: str


Piece = Entry | Stub


def placeholder(post: str, parent: str | None, why: str = ABSENT) -> Post:
    return Post(id=post, parent=parent, text="", missing=why)


def group(pieces: Iterable[Piece], prefix: str) -> Iterator[list[Piece]]:
    """The pieces of each thread, in order of first appearance. A thread without an id is named `prefix`-root."""
    pieces = list(pieces)
    loose = [piece for piece in pieces if isinstance(piece, Entry) and piece.thread is None]
    parents: dict[str, str | None] = {kid: entry.post.id for entry in loose for kid in entry.kids}
    parents |= {entry.post.id: entry.post.parent for entry in loose if entry.post.missing == ABSENT}
    parents |= {entry.post.id: entry.post.parent for entry in loose if entry.post.missing != ABSENT}
    tops: dict[str, str] = {}
    placed = {piece.post.id: piece.thread for piece in pieces if isinstance(piece, Entry)} if loose else {}
    for entry in loose:
        top = _top(entry.post.id, parents, tops)
        entry.thread = placed.get(top) or f"{prefix}-{top}"
    groups = defaultdict(list)
    for piece in pieces:
        groups[piece.thread].append(piece)
    del pieces, loose, placed
    for thread in list(groups):
        members = groups.pop(thread)
        if any(isinstance(piece, Entry) and not piece.context for piece in members):
            yield members


def assemble(pieces: Iterable[Piece], platform: str | None = None, why: str = ABSENT) -> Thread:
    """The checked thread that the pieces of one thread make.

    A post that comes twice is kept in its later state, unless that is a placeholder. A post that is replied to but
    absent becomes a placeholder. Replies that the platform counts or lists, and that are not there, become gaps whose
    reason is `why`.
    """
    entries: dict[str, Entry] = {}
    stubs = []
    for piece in pieces:
        if isinstance(piece, Stub):
            stubs.append(piece)
        else:
            earlier = entries.get(piece.post.id)
            entries[piece.post.id] = _merged(earlier, piece) if earlier else piece
    if not entries:
        raise InputError("there are no posts; check the source")
    thread = next((entry.thread for entry in entries.values() if entry.thread), next(iter(entries)))
    root = _connect(entries, thread)
    posts = _in_reading_order(entries, root)
    gaps = _gaps(entries, stubs, root, why)
    if root.title and not root.post.text.startswith(root.title):
        text = f"{root.title}\n\n{root.post.text}".rstrip()
        posts[0] = root.post.model_copy(update={"text": text, "missing": None})
    flat = any(entry.flat for entry in entries.values())
    if flat and all(post.time or post.missing for post in posts[1:]):
        posts[1:] = sorted(posts[1:], key=lambda post: post.time or "")
    title = root.title or None
    return check(
        Thread(id=thread, title=title, url=root.post.url, platform=platform, flat=flat, posts=posts, gaps=gaps)
    )


def told_apart(thread: Thread) -> Thread:
    """For a thread that is named after its file. Files share names, so the id also gets a checksum of the texts."""
    texts = "\n".join(sorted(" ".join(post.text.split()) for post in thread.posts))
    return thread.model_copy(update={"id": f"{thread.id}-{crc32(texts.encode()):08x}"})


def _top(post: str, parents: dict[str, str | None], tops: dict[str, str]) -> str:
    climbed = set()
    # On a cycle this stops anywhere, and `check` then names the cycle.
    while post not in tops and post not in climbed and (parent := parents.get(post)) is not None:
        climbed.add(post)
        post = parent
    top = tops.get(post, post)
    tops.update(dict.fromkeys(climbed, top))
    return top


def _merged(earlier: Entry, later: Entry) -> Entry:
    def worth(entry: Entry) -> tuple[bool, bool, bool]:
        return entry.post.missing is None, entry.post.missing != ABSENT, not entry.context

    best, other = (earlier, later) if worth(earlier) > worth(later) else (later, earlier)
    filled = {"title": best.title or other.title, "total": other.total if best.total is None else best.total}
    return best.model_copy(update=filled | {"context": best.context and other.context})


def _connect(entries: dict[str, Entry], thread: str) -> Entry:
    """Add the placeholders that make the entries one tree, and return its root."""
    listed = {kid: entry.post.id for entry in entries.values() for kid in entry.kids}
    absent = {entry.post.parent: None for entry in entries.values() if entry.post.parent not in entries}
    root = next((entry.root for entry in entries.values() if entry.root), None)
    if root is None:
        tops = [post for post, entry in entries.items() if entry.post.parent is None]
        tops = tops or [post for post in absent if post is not None and post not in listed]
        root = tops[0] if len(tops) == 1 else thread
    if root not in entries:
        title = next((entry.title for entry in entries.values() if entry.title), None)
        entries[root] = Entry(post=placeholder(root, None), title=title)
    for post, entry in list(entries.items()):
        parent = None if post == root else entry.post.parent or root
        if parent != entry.post.parent:
            entries[post] = entry.model_copy(update={"post": entry.post.model_copy(update={"parent": parent})})
        if parent is not None and parent not in entries:
            # Whom an absent post answered is rarely known, so it hangs from the root.
            entries[parent] = Entry(post=placeholder(parent, listed.get(parent, root)), ranked=entry.ranked)
    return entries[root]


def _in_reading_order(entries: dict[str, Entry], root: Entry) -> list[Post]:
    replies = defaultdict(list)
    for entry in entries.values():
        replies[entry.post.parent].append(entry)
    posts, stack = [], [root]
    while stack:
        entry = stack.pop()
        posts.append(entry.post)
        below = replies.pop(entry.post.id, [])
        if len(below) > 1 and not any(reply.ranked for reply in below):
            rank = {kid: place for place, kid in enumerate(entry.kids)}
            below.sort(key=lambda reply: (rank.get(reply.post.id, len(rank)), reply.post.time or "", reply.post.id))
        stack.extend(reversed(below))
    # What is left over is on a cycle, which `check` reports.
    return posts + [entry.post for parent, below in replies.items() if parent is not None for entry in below]


def _gaps(entries: dict[str, Entry], stubs: list[Stub], root: Entry, why: str) -> list[Gap]:
    held: dict[str | None, int] = defaultdict(int)
    for entry in entries.values():
        held[entry.post.parent] += 1
    lacking = {
        post: max(sum(kid not in entries for kid in entry.kids), (entry.replies or 0) - held[post])
        for post, entry in entries.items()
    }
    uncounted = {stub.parent: None for stub in stubs if not stub.ids and not held[stub.parent]}
    named: set[str] = set()
    # A stub that was partly expanded comes back with the rest of its ids, so the latest one knows best.
    for stub in reversed(stubs):
        ids = {post for post in stub.ids if post not in entries} - named
        named |= ids
        if stub.parent in lacking:
            lacking[stub.parent] += max(len(ids), stub.size or 0) if ids and len(ids) == len(stub.ids) else len(ids)
    gaps = [Gap(reason=why, count=count, post=post) for post, count in lacking.items() if count > 0]
    gaps += [Gap(reason=why, post=post) for post in uncounted if post in entries]
    if holes := sum(entry.post.missing == ABSENT for entry in entries.values()):
        gaps.append(Gap(reason=REPLIED_TO, count=holes))
    total = root.total or max(entry.total or 0 for entry in entries.values())
    if root.total_is_live and total:
        total += sum(entry.post.missing not in (None, ABSENT) for entry in entries.values() if entry is not root)
    unplaced = total - (len(entries) - 1) - sum(count for count in lacking.values() if count > 0)
    if unplaced > 0:
        gaps.append(Gap(reason=why, count=unplaced))
    return gaps
