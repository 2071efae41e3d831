"""Parting an uploaded thread from the corrections that it brings."""

from typing import Any

from rejoinder.live.corrections import BranchCorrection, Correction, corrections_in, without_corrections
from rejoinder.live.draft import NO_VERDICT
from rejoinder.thread import PERSON, Post, Thread

# There a person's labels are the authors' own, and so part of the source.
_LABELLED_BY_AUTHORS = ("kialo",)


def as_upload(thread: Thread) -> tuple[Thread, list[Correction]]:
    """The thread's source, and a person's labels in it as corrections, which can be listed and undone."""
    if thread.platform in _LABELLED_BY_AUTHORS:
        return thread, []
    # Of the results, only the first release's have no checksum.
    if thread.mined and thread.insight and not thread.insight.basis:
        thread = signed(thread)
    brought = [it for it in corrections_in(thread) if not isinstance(it, BranchCorrection) or it.by_person]
    return (without_corrections(thread) if brought else thread), brought


def signed(thread: Thread) -> Thread:
    """A document of the first release, where only a person could leave a post out, and no `by` said so."""
    posts = [it if it.argumentative else it.model_copy(update=_signature(it)) for it in thread.posts]
    return thread.model_copy(update={"posts": posts})


def _signature(post: Post) -> dict[str, Any]:
    return {} if post.by == PERSON else NO_VERDICT | {"by": PERSON}
