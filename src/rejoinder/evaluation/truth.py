"""Telling the truth in a thread from predictions, and hiding it from the system that is measured."""

from collections.abc import Collection

from rejoinder.mining.labelling import set_verdict
from rejoinder.mining.protocols import Verdict
from rejoinder.sources.formats import pairs
from rejoinder.thread import PERSON, Link, Post, Thread, Unit, is_truth
from rejoinder.thread.insight import Insight, Theme
from rejoinder.thread.statements import Statement


def true_replies(thread: Thread) -> list[Post]:
    """The posts whose polarity came with a corpus or from a person."""
    return [post for post in thread.posts if post.polarity and is_truth(post)]


def true_links(thread: Thread) -> list[Link]:
    return [link for link in thread.links if is_truth(link)]


def true_units(thread: Thread) -> list[Unit]:
    """The units that came with a corpus or from a person, and those that a true link needs as its ends."""
    ends = {end for link in true_links(thread) for end in (link.source, link.target)}
    return [unit for unit in thread.units if is_truth(unit) or unit.unlinked or unit.id in ends]


def given_statements(thread: Thread) -> list[Statement]:
    """The statements that no model has read: those with true sides, and bare texts."""
    return [it for it in thread.insight.statements if it.by in (None, PERSON)] if thread.insight else []


def true_sides(thread: Thread) -> list[Statement]:
    return [statement for statement in thread.insight.statements if statement.is_labelled] if thread.insight else []


def true_themes(thread: Thread) -> list[Theme]:
    themes = thread.insight.themes if thread.insight else []
    return [theme for theme in themes if theme.posts and theme.by in (None, PERSON)]


def true_parents(thread: Thread) -> dict[str, str]:
    """By post id, whom the replies of a flat thread answer, where a corpus or a person says so."""
    root = next(post.id for post in thread.posts if post.parent is None)
    # Before it is labelled or mined, a flat thread has every reply under the root or where its source put it.
    is_labelled = any(post.parent not in (None, root, post.within) and not post.parent_by for post in thread.posts)
    # A true polarity is toward the parent, which must then be given.
    given = {post.id for post in true_replies(thread)}
    return {
        post.id: post.parent
        for post in thread.posts
        if thread.flat and post.parent and post.id not in given
        if post.parent_by == PERSON or (is_labelled and not post.parent_by)
    }


def has_structure(thread: Thread) -> bool:
    return bool(true_units(thread)) or any(post.dismissed for post in thread.posts)


def has_truth(thread: Thread) -> bool:
    return bool(true_replies(thread)) or has_structure(thread)


def has_insight(thread: Thread) -> bool:
    return bool(true_sides(thread) or true_themes(thread))


def can_be_scored(thread: Thread) -> bool:
    return has_truth(thread) or has_insight(thread) or bool(true_parents(thread))


def why_no_labels(threads: Collection[Thread]) -> str:
    """What to say after the name of a source that holds no truth."""
    lacks = "has no labels from a corpus or a person"
    if by := next((post.by for thread in threads for post in thread.posts if post.polarity), None):
        return (
            f"{lacks}: its `by` says {by!r}, and predictions are not the truth; "
            f"write {PERSON} under `by` for each reply that you checked"
        )
    if any(thread.platform == pairs.PLATFORM for thread in threads):
        return f"{lacks}; write support, attack or neutral in a column called label"
    return f"{lacks}; draw a sheet to label with `rejoinder sample`"


def group_of(thread: Thread) -> str:
    """The conversation that a thread is part of. Threads of one group are not independent evidence."""
    group = getattr(thread, "group", None)
    return thread.id if group is None else str(group)


def blind(thread: Thread, keep: Collection[str] = ()) -> Thread:
    """A copy with no labels, not even a person's, except the truth of the layers in `keep`: polarity or units."""
    posts = [post.model_copy(update={"dismissed": []}) for post in thread.posts]
    for post in posts:
        if not ("polarity" in keep and is_truth(post)):
            set_verdict(post, Verdict())
    units = [unit.model_copy(update={"unlinked": False}) for unit in true_units(thread)] if "units" in keep else []
    return thread.model_copy(update={"posts": posts, "units": units, "links": [], "insight": None, "mined": None})


def as_question(thread: Thread, keep: Collection[str] = ()) -> Thread:
    """A blind copy that asks about the labelled statements, with the labelled replies back under the root."""
    copy, hidden = blind(thread, keep), true_parents(thread)
    root = next(post.id for post in thread.posts if post.parent is None)
    for post in copy.posts:
        if post.id in hidden:
            post.parent, post.parent_by = post.within or root, None
    copy.insight = Insight(statements=[Statement(text=statement.text) for statement in true_sides(thread)])
    return copy
