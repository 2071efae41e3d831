"""Telling the truth in a thread from predictions, and hiding it from the system that is measured."""

from collections.abc import Collection
from typing import Any

from rejoinder.mining.labelling import set_verdict
from rejoinder.mining.protocols import Verdict
from rejoinder.thread import PERSON, Link, Post, Thread, Unit, is_truth


def true_replies(thread: Thread) -> list[Post]:
    """The posts whose polarity came with a corpus or from a person."""
    return [post for post in thread.posts if post.polarity and is_truth(post)]


def true_links(thread: Thread) -> list[Link]:
    return [link for link in thread.links if is_truth(link)]


def true_units(thread: Thread) -> list[Unit]:
    """The units that came with a corpus or from a person, and those that a true link needs as its ends."""
    ends = {end for link in true_links(thread) for end in (link.source, link.target)}
    return [unit for unit in thread.units if is_truth(unit) or unit.id in ends]


def true_statements(thread: Thread) -> list[dict[str, Any]]:
    """The statements whose sides came with a corpus or from a person."""
    statements = thread.insight.model_dump(by_alias=True).get("statements", []) if thread.insight else []
    return [statement for statement in statements if statement.get("by") in (None, PERSON)]


def has_structure(thread: Thread) -> bool:
    return bool(true_units(thread))


def has_truth(thread: Thread) -> bool:
    return bool(true_replies(thread)) or has_structure(thread)


def group_of(thread: Thread) -> str:
    """The conversation that a thread is part of. Threads of one group are not independent evidence."""
    group = getattr(thread, "group", None)
    return thread.id if group is None else str(group)


def blind(thread: Thread, keep: Collection[str] = ()) -> Thread:
    """A copy with no labels, not even a person's, except the truth of the layers in `keep`: polarity or units."""
    posts = [post.model_copy() for post in thread.posts]
    for post in posts:
        if not ("polarity" in keep and is_truth(post)):
            set_verdict(post, Verdict())
    units = true_units(thread) if "units" in keep else []
    return thread.model_copy(update={"posts": posts, "units": units, "links": [], "insight": None, "mined": None})
