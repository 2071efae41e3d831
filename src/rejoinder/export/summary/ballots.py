"""What participants' own votes say, where a platform has them agree or disagree with each statement."""

from collections.abc import Callable
from heapq import nlargest
from math import sqrt
from typing import NamedTuple

from rejoinder.export.summary.digest import Digest, Entry, Section
from rejoinder.thread import Post
from rejoinder.thread.insight import Quote

MIN_VOTES = 10
SPLIT_SHARE = 0.4


class _Ballot(NamedTuple):
    post: Post
    agrees: int
    disagrees: int


def ballots(digest: Digest, length: int) -> list[Section]:
    """The statements with the clearest majority each way, and those with the largest even split."""
    counted = (_Ballot(post, post.agrees or 0, post.disagrees or 0) for post in digest.thread.posts)
    voted = [it for it in counted if it.post.argumentative and it.post.text and it.agrees + it.disagrees >= MIN_VOTES]
    kinds: dict[str, Callable[[_Ballot], float]] = {
        "Voters agreed most": lambda it: _lead(it.agrees, it.disagrees),
        "Voters disagreed most": lambda it: _lead(it.disagrees, it.agrees),
        "Voters were split": _split,
    }
    sections = []
    for heading, merit in kinds.items():
        best = [ballot for ballot in nlargest(length, voted, key=merit) if merit(ballot) > 0]
        sections += [Section("sides", heading, [_entry(digest, ballot) for ballot in best])] * bool(best)
    return sections


def _lead(ahead: int, behind: int) -> float:
    """By how much a share is above an even split, less a margin that keeps a few votes from topping the list."""
    votes = ahead + behind
    return ahead / votes - max(0.5 + 1 / sqrt(votes), 1 - SPLIT_SHARE)


def _split(ballot: _Ballot) -> float:
    fewer = min(ballot.agrees, ballot.disagrees)
    return fewer * (fewer >= SPLIT_SHARE * (ballot.agrees + ballot.disagrees))


def _entry(digest: Digest, ballot: _Ballot) -> Entry:
    said = digest.said(Quote(post=ballot.post.id, start=0, end=len(ballot.post.text)))
    return Entry(said, [], f"{ballot.agrees:,} agreed, {ballot.disagrees:,} disagreed")
