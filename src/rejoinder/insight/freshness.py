"""Whether a stored insight still follows from its thread's labels."""

from collections.abc import Iterator
from hashlib import sha256

from pydantic_core import to_json

from rejoinder.thread import PERSON, POLARITIES, Post, Thread
from rejoinder.thread.insight import Quote
from rejoinder.thread.record import Record


def basis_of(thread: Thread) -> str:
    """A checksum of everything that insight is worked out from."""
    posts = [
        (it.id, it.parent, it.author, it.text, it.votes, it.argumentative, it.polarity, it.by, _scores(it))
        for it in thread.posts
    ]
    chosen = [(it.id, it.parent_by, it.dismissed) for it in thread.posts if it.parent_by or it.dismissed]
    units = [(it.id, it.post, it.start, it.end, it.role, it.score, it.by) for it in thread.units]
    links = [(it.source, it.target, it.polarity, it.kind, it.score, it.by) for it in thread.links]
    statements = thread.insight.statements if thread.insight else []
    # Of the insight itself, only what a person gave. The rest follows from it.
    answers = [
        (it.text, [(check.post, check.side) for check in it.checks], it.sides if it.is_labelled else None)
        for it in statements
    ]
    return sha256(to_json([thread.title, posts, chosen, units, links, answers])).hexdigest()[:16]


def stamped(thread: Thread) -> Thread:
    """The thread, with its insight marked as following from it as it stands."""
    insight = thread.insight and thread.insight.model_copy(update={"basis": basis_of(thread)})
    return thread.model_copy(update={"insight": insight})


def is_stale(thread: Thread) -> bool:
    if (insight := thread.insight) is None:
        return False
    if insight.basis:
        return insight.basis != basis_of(thread)
    # True labels and the first release's results have no checksum, so look for signs of an edit.
    lengths = {post.id: len(post.text) for post in thread.posts}
    if insight.stance.keys() - lengths or any(it.end > lengths.get(it.post, -1) for it in quotes_in(insight)):
        return True
    return thread.mined is not None and (
        any(map(_is_relabelled, thread.posts))
        or PERSON in {it.by for it in thread.units} | {it.by for it in thread.links}
    )


def quotes_in(part: object) -> Iterator[Quote]:
    """Every quote in an insight, or in a part of one."""
    if isinstance(part, Quote):
        yield part
    elif isinstance(part, Record | list):
        for inner in vars(part).values() if isinstance(part, Record) else part:
            yield from quotes_in(inner)


def _scores(post: Post) -> list[float] | None:
    return [float(post.scores.get(polarity, 0)) for polarity in POLARITIES] if post.scores else None


def _is_relabelled(post: Post) -> bool:
    overruled = post.scores and post.scores.get(post.polarity or "neutral", 0) < max(post.scores.values())
    return post.by == PERSON or not post.argumentative or bool(overruled)
