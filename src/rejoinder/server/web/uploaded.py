"""Parting an uploaded thread from the corrections that it brings."""

from rejoinder.live.corrections import Correction, corrections_in, without_corrections
from rejoinder.thread import Thread

# There a person's labels are the authors' own, and so part of the source.
_LABELLED_BY_AUTHORS = ("kialo",)


def as_upload(thread: Thread) -> tuple[Thread, list[Correction]]:
    """The thread's source, and a person's labels in it as corrections, which can be listed and undone."""
    brought = [] if thread.platform in _LABELLED_BY_AUTHORS else corrections_in(thread)
    return (without_corrections(thread) if brought else thread), brought
