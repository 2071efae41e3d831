"""The main points of a thread, each in the words of whoever put it best."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np

from rejoinder.insight.debate import Answer, Debate, Retort, Statement, people, voice
from rejoinder.insight.embedding import Vectors
from rejoinder.insight.grouping import Group, Rows, coverage, groups, without_topic
from rejoinder.insight.merit import MIN_SUBSTANCE, best_put, candidates
from rejoinder.insight.passages import vectors_of
from rejoinder.text.sentences import Span
from rejoinder.thread.insight import KeyPoint, Quote

KEY_POINTS = 10
PREMISES = 2
MIN_REBUTTAL = 0.05
# After the first few, a short list is better than one filled up with quotes that may well be unclear.
ALWAYS_SHOWN = 3
MIN_CLARITY = 0.6
# What being on one side adds to the likeness of two quotes.
SAME_SIDE = 0.15

_SIGNS = {"for": 1, "against": -1, None: 0}


def key_points(debate: Debate) -> list[KeyPoint]:
    claims = list(candidates(debate))
    if not claims:
        return []
    vectors = vectors_of(claim.passage for claim in claims)
    numbers: dict[tuple[bool, str], int] = {}
    authors = np.array([numbers.setdefault(voice(claim.post), len(numbers)) for claim in claims])
    shown, merit = best_put(debate, claims, vectors)
    found = groups(
        without_topic(vectors),
        merit,
        authors,
        compatible=_compatibility(debate, claims),
        second_look=lambda leader, row: coverage(claims[leader].text, claims[row].text),
        variety=2,
        gists=lambda rows: _gists(debate, [shown[row] for row in rows]),
    )
    points: list[KeyPoint] = []
    for group in _varied(debate, claims, list(islice(found, 3 * KEY_POINTS))):
        leader = shown[group.leader]
        # A lone voice that the reader has just met as a rebuttal is not a point of its own as well.
        met = [point.rebuttal for point in points if len(group.members) == 1]
        met += [quote for point in points for quote in (point.quote, *point.echoes)]
        clear = len(points) < ALWAYS_SHOWN or debate.clarity([leader])[0] >= MIN_CLARITY
        if clear and not any(quote and _overlaps(leader, quote) for quote in met):
            points.append(_key_point(debate, leader, [claims[row] for row in group.members], points))
        if len(points) == KEY_POINTS:
            break
    return points


def _gists(debate: Debate, shown: Sequence[Statement]) -> Vectors:
    """Two quotes feel like repeats if they are alike, if their comments are, and if they are on one side."""
    quotes = vectors_of(statement.passage for statement in shown)
    posts = {statement.post.id: statement.post for statement in shown}
    whole = {id: debate.drift(post) for id, post in posts.items()}
    sign = {id: _SIGNS[debate.side(post)] * debate.two_sided for id, post in posts.items()}
    around = np.array([whole[s.post.id] if s.post.parent else quote for s, quote in zip(shown, quotes, strict=True)])
    sides = [SAME_SIDE**0.5 * sign[statement.post.id] for statement in shown]
    return np.column_stack([without_topic(quotes) / 2**0.5, without_topic(around) / 2**0.5, sides]).astype(np.float32)


def _overlaps(statement: Statement, quote: Quote) -> bool:
    shown = Span(statement.passage.start, statement.passage.end)
    return statement.post.id == quote.post and shown.overlap(quote.start, quote.end) > 0


def _compatibility(debate: Debate, claims: Sequence[Statement]) -> Callable[[int, Rows], Rows]:
    """Word vectors cannot tell a claim from its denial, so the labels and the word "not" must."""
    number = {post: place for place, post in enumerate(debate.tree.posts)}
    by_post = np.array(
        [
            (_SIGNS[debate.side(post)], number[post.parent] if post.parent and post.polarity == "attack" else -1)
            for post in debate.tree.posts.values()
        ]
    )
    post = np.array([number[claim.post.id] for claim in claims])
    side, attacks = by_post[post].T
    negated = np.array([claim.passage.negated for claim in claims])

    def compatible(leader: int, rows: Rows) -> Rows:
        together = side[rows] * side[leader]
        agree = (together > 0) | ((together == 0) & (negated[rows] == negated[leader]))
        kept: Rows = rows[agree & (attacks[rows] != post[leader]) & (post[rows] != attacks[leader])]
        return kept

    return compatible


def _varied(debate: Debate, claims: Sequence[Statement], found: list[Group]) -> Iterator[Group]:
    """The groups, best first, with room made for other people and for the other side."""
    heard: Counter[object] = Counter()

    def worth(group: Group) -> float:
        post = claims[group.leader].post
        crowding = heard[debate.side(post)] if debate.two_sided else 0
        return group.worth * 0.5 ** heard[voice(post)] * 0.8**crowding

    while found:
        best = max(found, key=worth)
        post = claims[best.leader].post
        yield best
        heard.update([voice(post), debate.side(post)])
        # One point is enough from a reply. The root may make several.
        spent = post if post.parent is not None else None
        found = [group for group in found if group is not best and claims[group.leader].post is not spent]


def _key_point(debate: Debate, leader: Statement, members: list[Statement], earlier: list[KeyPoint]) -> KeyPoint:
    by_post = {leader.post.id: leader}
    for row in np.argsort(-debate.quality(members), kind="stable"):
        by_post.setdefault(members[row].post.id, members[row])
    said = list(by_post.values())
    authors = {voice(statement.post) for statement in said}
    answers = [answer for statement in said for answer in debate.answers_to(statement)]
    answers = [answer for answer in answers if voice(answer.post) not in authors]
    return KeyPoint(
        quote=leader.quote(),
        side=debate.side(leader.post) if debate.two_sided else None,
        authors=len(authors),
        echoes=[statement.quote() for statement in said[1:]],
        premises=_premises(debate, leader),
        rebuttal=_rebuttal(debate, leader, answers, earlier),
        supporters=people(answers, "support"),
        attackers=people(answers, "attack"),
    )


def _rebuttal(debate: Debate, claim: Statement, answers: list[Answer], earlier: list[KeyPoint]) -> Quote | None:
    def worth(retort: Retort) -> float:
        direct = 1.0 if retort.answer.to is claim.post else 0.5
        fresh = 0.5 if any(retort.answer.post.id == point.quote.post for point in earlier) else 1.0
        return retort.worth * debate.aim(retort.answer, claim) ** 2 * direct * fresh

    best = max(debate.retorts(claim, answers, "attack")[:5], key=worth, default=None)
    return best.statement.quote() if best and worth(best) >= MIN_REBUTTAL else None


def _premises(debate: Debate, claim: Statement) -> list[Quote]:
    if claim.unit is None:
        return []
    links = (link for unit in debate.tree.units_in[claim.post.id] for link in debate.tree.links_from.get(unit.id, ()))
    reasons = {link.source for link in links if link.target == claim.unit.id and link.polarity == "support"}
    found = [s for s in debate.statements[claim.post.id] if s.unit and s.unit.id in reasons]
    shown = [claim.passage]
    quotes = []
    for premise in sorted(found, key=lambda premise: -premise.passage.substance):
        # The claim gives the context, so a premise needs no more than its own sentence.
        start, end = sentence = premise.passage.sentence
        if premise.passage.substance >= MIN_SUBSTANCE and not any(sentence.overlap(p.start, p.end) for p in shown):
            quotes.append(premise.quote().model_copy(update={"start": start, "end": end}))
    return sorted(quotes[:PREMISES], key=lambda quote: quote.start)
