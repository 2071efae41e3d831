"""The clearest points of a thread, each in the words of whoever put it best."""

from heapq import nlargest
from math import log1p

import numpy as np

from rejoinder.insight.debate import Debate, people
from rejoinder.insight.echoes import SAME_POINT, coverage, is_negated, without_topic
from rejoinder.insight.excerpts import Excerpt
from rejoinder.insight.responses import Responses
from rejoinder.mining.algebra import product
from rejoinder.thread import Post, voice
from rejoinder.thread.insight import KeyPoint, Quote

KEY_POINTS = 10
PREMISES = 2
READ_POSTS = 50
# A short list is better than one filled up with quotes that may well be unclear.
LEAST_CLARITY = 0.2
# The power of a quote's clarity in its rank: high, so that a busy comment seldom makes up for it.
CLARITY = 4


def key_points(debate: Debate, responses: Responses) -> list[KeyPoint]:
    """One from a post at most. A point loses rank for being like an earlier one, or by the same person."""
    root, subject = debate.tree.root, debate.subject
    # A root that argues a view makes points of its own. A story, a question or a news item does not.
    posts = [post for post in debate.excerpts.spoken.values() if post is not root or debate.two_sided]
    claims = [
        claim
        for post in nlargest(READ_POSTS, posts, key=lambda post: _prominence(debate, post))
        for claim in debate.excerpts.of(post)
        if not (subject and subject.post == post.id and claim.span.overlap(subject.start, subject.end))
    ]
    if not claims:
        return []
    vectors = without_topic(np.array([claim.vector for claim in claims]))
    prominence = {post: _prominence(debate, debate.tree.posts[post]) for post in {it.post.id for it in claims}}
    worth = np.array([it.clarity**CLARITY * prominence[it.post.id] * (it.clarity >= LEAST_CLARITY) for it in claims])
    said_already: set[str] = set()
    points: list[KeyPoint] = []
    while len(points) < KEY_POINTS and worth.any():
        best = int(worth.argmax())
        leader, likeness = claims[best], product(vectors, vectors[best][:, None])[:, 0]
        said = {leader.post.id: leader}
        for row in sorted(np.flatnonzero(likeness >= SAME_POINT), key=lambda row: -likeness[row]):
            if claims[row].post.id not in said.keys() | said_already and _is_echo(debate, leader, claims[row]):
                said[claims[row].post.id] = claims[row]
        points.append(_key_point(debate, responses, list(said.values())))
        said_already.update(said)
        heard = [0 if it.post.id in said else 0.5 if voice(it.post) == voice(leader.post) else 1 for it in claims]
        worth *= (1 - likeness.clip(0, 0.9)) ** 2 * heard
    return points


def _prominence(debate: Debate, post: Post) -> float:
    attention = (
        len(debate.tree.replies[post.id]) + len(debate.answers.get(post.id, ())) + log1p(max(post.votes or 0, 0))
    )
    return (
        1.0
        if post.parent is None
        else log1p(2 + attention) * log1p(min(len(post.text), 200) / debate.tree.depth[post.id]) / 5
    )


def _is_echo(debate: Debate, leader: Excerpt, claim: Excerpt) -> bool:
    """Word vectors cannot tell a claim from its denial, so the labels and the word "not" must."""
    one, other = leader.post, claim.post
    at_odds = any(a.parent == b.id and a.polarity == "attack" for a, b in ((one, other), (other, one)))
    opposed = {debate.side(one), debate.side(other)} == {"for", "against"} or (
        one.parent == other.parent and {one.polarity, other.polarity} == {"support", "attack"}
    )
    alike = is_negated(leader.text) == is_negated(claim.text) and coverage(leader.text, claim.text) >= SAME_POINT
    return alike and not at_odds and not opposed


def _key_point(debate: Debate, responses: Responses, said: list[Excerpt]) -> KeyPoint:
    leader, quote = said[0], debate.excerpts.quote
    # Everything answers the root, which says nothing of one point in it.
    answers = debate.answers.get(leader.post.id, []) if leader.post.parent else []
    return KeyPoint(
        quote=quote(leader),
        side=debate.side(leader.post),
        authors=len({voice(claim.post) for claim in said}),
        echoes=list(map(quote, said[1:])),
        premises=_premises(debate, leader),
        rebuttal=next((quote(response.reply) for response in responses.to(leader, "attack")), None),
        supporters=people(answers, "support"),
        attackers=people(answers, "attack"),
    )


def _premises(debate: Debate, claim: Excerpt) -> list[Quote]:
    """The clearest sentences, outside the quote, that its author gave as reasons for it."""
    tree, shown = debate.tree, debate.excerpts.quote(claim).unit
    sources = (tree.units[link.source] for link in tree.links_to[shown or ""] if link.polarity == "support")
    reasons = [unit for unit in sources if unit.post == claim.post.id]
    said = [
        it
        for it in debate.excerpts.of(claim.post)
        if it.sentences == 1
        and not it.span.overlap(*claim.span)
        and any(it.span.overlap(u.start, u.end) for u in reasons)
    ]
    return sorted(
        map(debate.excerpts.quote, nlargest(PREMISES, said, key=lambda it: it.clarity)), key=lambda it: it.start
    )
