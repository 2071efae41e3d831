"""The words that best show a theme."""

from collections import Counter
from collections.abc import Sequence
from heapq import nlargest
from math import log, log1p

import numpy as np

from rejoinder.insight.debate import Debate
from rejoinder.insight.embedding import Vectors, normalised
from rejoinder.insight.excerpts import Excerpt, Excerpts
from rejoinder.insight.network import network
from rejoinder.insight.passages import passages
from rejoinder.insight.responses import Responses
from rejoinder.insight.terms import directions, vector_of
from rejoinder.mining.algebra import product
from rejoinder.thread import Post
from rejoinder.thread.insight import Quote

READ_POSTS = 12
# A quote that someone answered shows both sides, which is worth this much more.
ANSWERED = 1.08


def quoted(debate: Debate, responses: Responses, name: str, posts: Sequence[Post]) -> tuple[Quote | None, Quote | None]:
    """The words likeliest to stand alone and to be about the theme, and the best reply against them."""
    excerpts = debate.excerpts
    said, features = quotable(excerpts, name, posts)
    if not said:
        return None, None
    worth = network("quotes")(features)
    close = nlargest(READ_POSTS, np.flatnonzero(worth * ANSWERED >= worth.max()), key=worth.__getitem__)
    against = {row: responses.to(said[row], "attack") for row in close}
    best = max(close, key=lambda row: worth[row] * (ANSWERED if against[row] else 1))
    return excerpts.quote(said[best]), next((excerpts.quote(it.reply) for it in against[best]), None)


def quotable(excerpts: Excerpts, name: str, posts: Sequence[Post]) -> tuple[list[Excerpt], Vectors]:
    """The excerpts of a theme's most typical posts, with a row of features for each. The posts' order has no effect."""
    posts, tree = sorted(posts, key=lambda post: post.id), excerpts.tree
    gists = directions(posts, excerpts.language)
    centre, named = gists.mean(0), normalised(vector_of(name, excerpts.language))
    toward = normalised(np.array([centre - excerpts.topic / 2, centre - excerpts.topic, named, excerpts.topic])).T
    likeness = product(gists, toward)
    ids, answered = {post.id for post in posts}, Counter(post.parent for post in posts)
    said, rows = [], []
    for rank, row in enumerate(np.argsort(-2 * likeness[:, 0] - likeness[:, 2], kind="stable")[:READ_POSTS]):
        post = posts[row]
        standing = log1p(rank), log1p(answered[post.id]), post.parent in ids, tree.depth[post.id] == 1, log(len(posts))
        for it, shape in zip(
            excerpts.in_any_language(post), passages(post.text, excerpts.language).shapes, strict=False
        ):
            said.append(it)
            rows.append(
                [it.clarity, log(it.clarity + 0.01), len(it.text) / len(post.text), *standing, *likeness[row], *shape]
            )
    # Words with a link or code are quoted only where there are no others.
    kept = [place for place, it in enumerate(said) if it.is_presentable] or range(len(said))
    said, table = [said[place] for place in kept], np.array([rows[place] for place in kept], np.float32)
    if not said:
        return said, table
    nearness = product(np.array([it.vector for it in said]), toward)
    return said, np.hstack([table, nearness, nearness - nearness.max(0)])
