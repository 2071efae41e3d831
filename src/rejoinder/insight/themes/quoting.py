"""The words that best show a theme."""

from collections.abc import Sequence
from heapq import nlargest

import numpy as np

from rejoinder.insight.debate import Debate
from rejoinder.insight.embedding import normalised
from rejoinder.insight.responses import Responses
from rejoinder.insight.terms import gist, vector_of
from rejoinder.mining.algebra import product
from rejoinder.thread import Post
from rejoinder.thread.insight import Quote

READ_POSTS = 10
# A quote that someone answered shows both sides, which is worth this much more.
ANSWERED = 1.3


def quoted(debate: Debate, responses: Responses, name: str, posts: Sequence[Post]) -> tuple[Quote | None, Quote | None]:
    """The clearest words that are about the theme and its name, and the best reply against them."""
    excerpts, posts = debate.excerpts, sorted(posts, key=lambda post: post.id)
    own = normalised(excerpts.direction(posts) - excerpts.topic / np.float32(2))
    about = normalised(own + normalised(vector_of(name, excerpts.language)) / np.float32(2))[:, None]
    likeness = product(normalised(np.array([gist(post.text, excerpts.language) for post in posts])), about)[:, 0]
    read = np.argsort(-likeness, kind="stable")[:READ_POSTS]
    typical = {posts[row].id: max(float(likeness[row]), 0.01) for row in read}
    said = [excerpt for row in read for excerpt in excerpts.in_any_language(posts[row])]
    if not said:
        return None, None
    worth = product(np.array([it.vector for it in said]), about)[:, 0].clip(0.01)
    worth *= [(it.clarity * typical[it.post.id]) ** 2 for it in said]
    close = nlargest(READ_POSTS, np.flatnonzero(worth * ANSWERED >= worth.max()), key=worth.__getitem__)
    against = {row: responses.to(said[row], "attack") for row in close}
    best = max(close, key=lambda row: worth[row] * (ANSWERED if against[row] else 1))
    return excerpts.quote(said[best]), next((excerpts.quote(it.reply) for it in against[best]), None)
