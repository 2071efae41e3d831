"""Threads side by side, a row each. The terminal and the report's index each lay these out in their own way."""

from collections import Counter
from typing import NamedTuple

from rejoinder.export.summary.digest import Digest, one_line
from rejoinder.export.summary.sides import brief_verdict
from rejoinder.thread import authors_in

NOTE = (
    "Support and attack are shares of the judged replies, each toward its own parent. "
    "A model's labels are often wrong, so a small gap between threads means little."
)
# A share of fewer replies than this would be mostly chance.
LEAST_JUDGED = 10


class Compared(NamedTuple):
    posts: int
    people: int | None
    support: int | None
    attack: int | None
    """Both in percent."""
    sides: list[tuple[str, str]]
    """Each statement, and its count in a few words."""


def compared(digest: Digest) -> Compared:
    posts = digest.thread.posts
    judged = Counter(post.polarity for post in posts if post.polarity and post.parent is not None)
    support, attack = (
        round(100 * judged[name] / judged.total()) if judged.total() >= LEAST_JUDGED else None
        for name in ("support", "attack")
    )
    sides = [(one_line(it.text), brief_verdict(it.count)) for it in digest.insight.statements if it.count]
    return Compared(len(posts), len(authors_in(posts)) or None, support, attack, sides)
