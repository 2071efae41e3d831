"""The words that best show each side, and the claims that would make good statements."""

from collections.abc import Sequence
from heapq import nlargest

import numpy as np

from rejoinder.insight.debate import Debate
from rejoinder.insight.embedding import normalised, shipped
from rejoinder.mining.algebra import product
from rejoinder.thread import voice
from rejoinder.thread.insight import Dispute
from rejoinder.thread.quote import Quote
from rejoinder.thread.statements import CAMPS, MAX_STATEMENT_CHARACTERS, Statement

QUOTES_A_SIDE = 3
OFFERS = 3
# A quote that wears FOR or AGAINST must show it, so words that only lie in a post of that side are not enough.
_LEAST_WORTH = 0.02
_CLEAR_CLAIM = 0.35
_READ_POSTS = 20


def with_quotes(debate: Debate, statement: Statement) -> Statement:
    """A copy with the clearest words about the statement from each side's sure posts, one quote to a person."""
    sides, posts = statement.sides, debate.tree.posts
    excerpts, about = debate.excerpts, normalised(shipped()(statement.text))
    sure = [posts[post] for post in statement.sure if posts[post].parent]
    by_side = ([post for post in sure if sides[post.id] == camp] for camp in CAMPS)
    read = (nlargest(_READ_POSTS, own, key=lambda post: excerpts.direction([post]) @ about) for own in by_side)
    said = [one for own in read for post in own for one in excerpts.of(post)]
    best: dict[tuple[bool, str], Quote] = {}
    if said:
        likeness = product(np.array([one.vector for one in said]), about[:, None])[:, 0]
        worth = likeness.clip(0.05) * [one.clarity**2 for one in said]
        for place in (-worth).argsort(kind="stable")[: (worth >= _LEAST_WORTH).sum()]:
            best.setdefault(voice(said[place].post), excerpts.quote(said[place]))
    ranked = list(best.values())
    shown = [quote for camp in CAMPS for quote in [it for it in ranked if sides[it.post] == camp][:QUOTES_A_SIDE]]
    return statement.model_copy(update={"quotes": sorted(shown, key=ranked.index)})


def divisive(debate: Debate, disputes: Sequence[Dispute]) -> list[Quote]:
    """The most disputed claims that can be read without the posts around them."""
    claims = filter(None, (debate.excerpts.at(dispute.claim) for dispute in disputes))
    short = (one for one in claims if len(one.text) <= MAX_STATEMENT_CHARACTERS / 2 and "?" not in one.text)
    return [debate.excerpts.quote(one) for one in short if one.clarity >= _CLEAR_CLAIM][:OFFERS]
