"""Posts paired with statements: those that have a side, and more for a teacher to answer."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from rejoinder.evaluation.truth import given_statements, true_replies
from rejoinder.mining.default.passes import OPENS_LINE, SEP, SIDE_TOKENS, side_pass
from rejoinder.mining.default.tokens import Lexer
from rejoinder.text.sentences import sentences
from rejoinder.thread import POLARITIES, Post, Thread, Tree
from rejoinder.thread.statements import POSITIONS
from rejoinder.training.default.examples import Example

NEITHER = POSITIONS.index("neither")
_SWAPPED = [1, 0, 2]
_PLAIN_CLAIM = re.compile(r"(?!(?:It|This|That|They|He|She|You|I|And|But)\b)[A-Z](?:[\w',%$-]* ){4,17}\w+\.")


class Question(NamedTuple):
    tree: Tree
    post: Post
    statement: str
    opposite: str = ""
    side: int | None = None


def asked_in(threads: Iterable[Thread]) -> Iterator[Question]:
    """The posts that the threads' statements list."""
    for tree in map(Tree, filter(given_statements, threads)):
        for statement in given_statements(thread := tree.thread):
            opposite = getattr(statement, "opposite", "")
            sides = {post: POSITIONS.index(side) for post, side in statement.sides.items()}
            for post in thread.posts:
                if post.text.strip() and post.id in sides:
                    yield Question(tree, post, statement.text, opposite, sides[post.id])


def thinned(questions: Sequence[Question], neither_per_side: float) -> list[Question]:
    """Most posts of a thread take no side. This keeps a sample of those, and all the others."""
    sided = sum(question.side != NEITHER for question in questions)
    share = neither_per_side * sided / max(sum(question.side == NEITHER for question in questions), 1)
    chance = random.Random(0)
    return [question for question in questions if question.side != NEITHER or chance.random() < share]


def motions(threads: Iterable[Thread]) -> Iterator[Question]:
    """From a corpus of debate topics with arguments for and against: the topic as the statement."""
    for tree in map(Tree, threads):
        for reply in true_replies(tree.thread):
            if reply.parent == tree.root.id and reply.polarity:
                alone = Post(id=reply.id, parent=None, text=reply.text)
                side = POLARITIES.index(reply.polarity)
                yield Question(Tree(Thread(id=reply.id, posts=[alone])), alone, tree.root.text, side=side)


def unrelated(questions: Sequence[Question], count: int) -> list[Question]:
    """Posts with the statement of another thread, on which they take no side."""
    chance = random.Random(0)
    pairs = [(chance.choice(questions), chance.choice(questions)) for _ in range(min(count, len(questions) // 8))]
    return [
        other._replace(tree=one.tree, post=one.post, side=NEITHER) for one, other in pairs if one.tree is not other.tree
    ]


def nearest(threads: Iterable[Thread], questions: Iterable[Question], count: int) -> list[Question]:
    """The posts that come closest in their words to some known statement, each asked about that one."""
    known = list({question.statement: question.opposite for question in questions}.items())
    posts = [(tree, post) for tree in map(Tree, threads) for post in tree.thread.posts if post.text.strip()]
    if not known or not posts:
        return []
    words = TfidfVectorizer(sublinear_tf=True, stop_words="english")
    vectors = words.fit_transform([post.text for _, post in posts])
    likeness = (vectors @ words.transform([statement for statement, _ in known]).T).tocsr()
    best = np.sort(np.argsort(-likeness.max(1).toarray()[:, 0], kind="stable")[:count])
    chosen = np.asarray(likeness[best].argmax(1))[:, 0]
    return [Question(*posts[post], *known[statement]) for post, statement in zip(best, chosen, strict=True)]


def claims_nearby(threads: Iterable[Thread]) -> Iterator[Question]:
    """Each reply with a plain sentence of a post above it as the statement, as when a reader picks a claim."""
    chance = random.Random(0)
    for tree in map(Tree, threads):
        claims = {
            post.id: [
                said for start, end in sentences(post.text) if _PLAIN_CLAIM.fullmatch(said := post.text[start:end])
            ]
            for post in tree.thread.posts
            if tree.replies[post.id]
        }
        for post in tree.thread.posts:
            above = [
                claim
                for _, ancestor in zip(range(2), tree.ancestors(post), strict=False)
                for claim in claims[ancestor.id]
            ]
            if above and post.text.strip():
                yield Question(tree, post, chance.choice(above))


def example_of(lexer: Lexer, question: Question) -> Example:
    one = side_pass(lexer, question.post, question.statement)
    example = Example(one.ids, one.marks, True, opposite=lexer.tokens(question.opposite).ids[:SIDE_TOKENS])
    if question.side is not None:
        example.polarity, example.weight = tuple(float(side == question.side) for side in range(len(POSITIONS))), 1.0
    return example


def mirrored(example: Example) -> Example:
    """The example with the opposite statement, and its sides swapped."""
    if example.opposite is None or not len(example.opposite):
        return example
    end, lines = np.argmax(example.ids == SEP), OPENS_LINE * (np.arange(len(example.opposite)) == 0)
    return replace(
        example,
        ids=np.concatenate([example.ids[:1], example.opposite, example.ids[end:]], dtype=np.int32),
        marks=np.concatenate([example.marks[:1], lines, example.marks[end:]], dtype=np.int32),
        polarity=example.polarity and tuple(example.polarity[side] for side in _SWAPPED),
        lesson=example.lesson and (example.lesson[0][_SWAPPED], example.lesson[1]),
    )
