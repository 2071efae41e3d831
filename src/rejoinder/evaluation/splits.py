"""Dividing and sampling threads by conversation. Neither depends on the order of the input."""

import hashlib
import heapq
from collections.abc import Iterable

from rejoinder.errors import InputError
from rejoinder.evaluation.truth import can_be_scored, group_of
from rejoinder.thread import Thread

HELD_OUT = 0.2


def split(threads: Iterable[Thread]) -> dict[str, list[Thread]]:
    """A fifth of the groups are "test", a fifth of the rest "dev", and the others "train"."""
    threads = list(threads)
    groups = sorted(set(map(group_of, threads)), key=_lot)
    if len(groups) < 3:
        raise InputError(f"a split needs at least 3 conversations and there are {len(groups)}; label more threads")
    test = max(round(HELD_OUT * len(groups)), 1)
    dev = max(round(HELD_OUT * (len(groups) - test)), 1)
    part = dict.fromkeys(groups[:test], "test") | dict.fromkeys(groups[test : test + dev], "dev")
    parts: dict[str, list[Thread]] = {"train": [], "dev": [], "test": []}
    for thread in threads:
        parts[part.get(group_of(thread), "train")].append(thread)
    return parts


def sample(threads: Iterable[Thread], size: int) -> list[Thread]:
    """At most `size` of the labelled threads, the same on every run."""
    return heapq.nsmallest(size, filter(can_be_scored, threads), key=lambda thread: _lot(thread.id))


def _lot(name: str) -> bytes:
    return hashlib.sha256(name.encode()).digest()
