"""The words that best show each side, and the claims that would make good statements."""

from collections.abc import Sequence

from rejoinder.insight.debate import Debate, voice
from rejoinder.insight.embedding import normalised, shipped
from rejoinder.insight.passages import vectors_of
from rejoinder.thread.insight import Dispute
from rejoinder.thread.quote import Quote
from rejoinder.thread.statements import CAMPS, MAX_STATEMENT_CHARACTERS, Statement

QUOTES_A_SIDE = 3
OFFERS = 3
# A quote that wears FOR or AGAINST must show it, so words that only lie in a post of that side are not enough.
_LEAST_WORTH = 0.02
_CLEAR_CLAIM = 0.1


def with_quotes(debate: Debate, statement: Statement) -> Statement:
    """A copy with the clearest words about the statement from each side's sure posts, one quote to a person."""
    sides, posts = statement.sides, debate.tree.posts
    said = [one for post in statement.sure if posts[post].parent for one in debate.statements[post]]
    best: dict[tuple[bool, str], Quote] = {}
    if said:
        vectors = vectors_of(one.passage for one in said)
        worth = debate.quality(said, vectors) * (vectors @ normalised(shipped()(statement.text))).clip(0.05)
        for place in (-worth).argsort(kind="stable")[: (worth >= _LEAST_WORTH).sum()]:
            best.setdefault(voice(said[place].post), said[place].quote())
    ranked = list(best.values())
    shown = [quote for camp in CAMPS for quote in [it for it in ranked if sides[it.post] == camp][:QUOTES_A_SIDE]]
    return statement.model_copy(update={"quotes": sorted(shown, key=ranked.index)})


def divisive(debate: Debate, disputes: Sequence[Dispute]) -> list[Quote]:
    """The most disputed claims that can be read without the posts around them."""
    claims = [
        one
        for dispute in disputes
        for one in debate.statements[dispute.claim.post]
        if one.quote() == dispute.claim and len(one.text) <= MAX_STATEMENT_CHARACTERS / 2 and "?" not in one.text
    ]
    quality = debate.quality(claims) if claims else []
    return [claim.quote() for claim, clarity in zip(claims, quality, strict=True) if clarity >= _CLEAR_CLAIM][:OFFERS]
