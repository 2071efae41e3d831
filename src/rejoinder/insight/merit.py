"""Which claims could be key points, in what words, and how good each would be."""

import re
from collections.abc import Iterator, Sequence
from math import log1p

import numpy as np
from numpy.typing import NDArray

from rejoinder.insight.debate import Debate, Statement
from rejoinder.insight.embedding import Vectors
from rejoinder.insight.passages import wider
from rejoinder.thread import Post

MIN_SUBSTANCE = 0.15
# The power of a quote's clarity in its rank: high, so that a busy comment or a common theme seldom makes up for it.
CLARITY = 8
# A live thread is analysed after every comment, so only the most promising claims are scored, and fewer are widened.
SCORED, WIDENED = 1500, 30
# A longer quote must be this much likelier to be clear.
WORTH_READING = 0.05

# An opening post's edits are about the discussion, not the view.
_EDIT = re.compile(r"^\W{0,4}(?:edit|update)\b.*", re.IGNORECASE | re.MULTILINE)


def candidates(debate: Debate) -> Iterator[Statement]:
    root, subject = debate.tree.root, debate.subject
    statements = [said for post, own in debate.statements.items() if post != root.id for said in own]
    # A root that argues a view makes points of its own. A story, a question or a news item does not.
    if subject and debate.two_sided and not debate.judging:
        unedited = _EDIT.sub(lambda edit: " " * len(edit[0]), root.text)
        own = [said for said in debate.statements[root.id] if unedited[said.passage.start] != " "]
        statements += [said for said in own if not said.passage.sentence.overlap(subject.start, subject.end)]
    for statement in statements:
        # A passage that runs on past its sentence opens with one that says nothing, such as "Exactly."
        if statement.passage.substance >= MIN_SUBSTANCE and statement.passage.end == statement.passage.sentence.end:
            yield statement


def best_put(
    debate: Debate, claims: Sequence[Statement], vectors: Vectors
) -> tuple[list[Statement], NDArray[np.float64]]:
    """Each claim with as much of its paragraph as it needs, and how good a key point that would make."""
    posts = {claim.post.id: claim.post for claim in claims}
    weight = {post.id: _prominence(debate, post) for post in posts.values()}
    around = np.array([weight[claim.post.id] * debate.standing(claim) ** 0.5 * claim.fitness for claim in claims])
    scored = np.argsort(-around * np.exp([claim.passage.appeal for claim in claims]), kind="stable")[:SCORED]
    alone = np.zeros(len(claims))
    alone[scored] = debate.clarity([claims[row] for row in scored], vectors[scored])
    shown, clarity = list(claims), alone.copy()
    for row in np.argsort(-around * alone**CLARITY, kind="stable")[:WIDENED]:
        claim = claims[row]
        options = [claim, *(claim._replace(passage=passage) for passage in wider(claim.post.text, claim.passage))]
        options.sort(key=lambda option: len(option.text))
        chances = debate.clarity(options)
        shortest = int(np.argmax(chances >= chances.max() - WORTH_READING))
        shown[row], clarity[row] = options[shortest], chances[shortest]
    # Where two claims widen to the same quote, the one that carries the point must lead.
    return shown, around * alone**0.25 * clarity**CLARITY


def _prominence(debate: Debate, post: Post) -> float:
    if post.parent is None:
        return 1.0
    answers = debate.answers.get(post.id, ())
    replies = len(debate.tree.replies[post.id])
    attention = 1 + 0.2 * log1p(replies) + 0.3 * log1p(len(answers)) + 0.1 * log1p(max(post.votes or 0, 0))
    if debate.two_sided:
        pro, con = debate.stance[post.id]
        attention *= 0.5 + 0.5 * abs(pro - con) if debate.side(post) else 0.5
    elif any(answer.polarity == "attack" for answer in answers):
        attention *= 1.3
    return attention / (1 + 0.2 * min(debate.tree.depth[post.id] - 1, 5))
