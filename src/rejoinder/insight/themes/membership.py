"""Which posts are on which theme, in a thread of any size."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from rejoinder.insight.embedding import normalised
from rejoinder.insight.excerpts import Excerpts
from rejoinder.insight.terms import directions
from rejoinder.insight.themes.affinity import Affinity
from rejoinder.insight.themes.grouping import grouped
from rejoinder.mining.algebra import product
from rejoinder.thread import Post, Tree

# Comparing every pair costs the cube of this. The other posts of a larger thread join the themes that these make.
COMPARED = 240
# What a theme gains for holding a post's parent, and the likeness that a post then needs to join it.
FOLLOWING, JOINING = 0.25, 0.3


def compared(tree: Tree, excerpts: Excerpts) -> list[Post]:
    """The replies with the most below them, then the longest, in reading order. So each comes with those above it."""
    replies = list(tree.walk())[1:]
    below: Counter[str | None] = Counter()
    for post in reversed(replies):
        below[post.id] += post.id in excerpts.spoken
        below[post.parent] += below[post.id]
    ranked = sorted(replies, key=lambda post: (-below[post.id], tree.depth[post.id], -len(post.text)))
    chosen = {post.id for post in ranked[:COMPARED] if below[post.id]}
    return [post for post in replies if post.id in chosen]


def groups_of(posts: Sequence[Post], excerpts: Excerpts) -> list[list[Post]]:
    """Each group has its most typical post first."""
    chances = Affinity(excerpts.tree.root, posts, excerpts.language).chances()
    rows = [row for row, post in enumerate(posts) if post.id in excerpts.spoken]
    return [[posts[rows[row]] for row in group] for group in grouped(chances[np.ix_(rows, rows)])]


def join(groups: Sequence[list[Post]], newcomers: Iterable[Post], excerpts: Excerpts) -> None:
    """Add each newcomer to the group that it is most like, if any. Parents must come before their replies."""
    if not groups or not (newcomers := list(newcomers)):
        return
    home = {post.id: number for number, group in enumerate(groups) for post in group}
    centres = normalised(np.array([excerpts.direction(group[:COMPARED]) for group in groups]) - excerpts.topic)
    said = directions(newcomers, excerpts.language)
    for post, likeness in zip(newcomers, product(normalised(said - excerpts.topic), centres.T), strict=True):
        if post.parent in home:
            likeness[home[post.parent]] += FOLLOWING
        if likeness.max() >= JOINING:
            home[post.id] = int(likeness.argmax())
            groups[home[post.id]].append(post)
