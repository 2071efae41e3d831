"""Which replies a person should judge next, and what a random sample of their judgements says about the model.

Each thread has one fixed random order. The sample is every judged reply up to the last one that was judged in that
order. That takes in replies which had been corrected for other reasons, since leaving them out would flatter the model.
"""

from hashlib import sha256
from math import sqrt
from statistics import NormalDist
from typing import Literal

from pydantic import BaseModel, Field

from rejoinder.live.corrections import PolarityCorrection, still_fits
from rejoinder.server.web.editing import Shown, labeller
from rejoinder.server.web.item import Item
from rejoinder.thread import PERSON, Polarity, Post, has_inferred_parent

Order = Literal["unsure", "random"]

_Z = NormalDist().inv_cdf(0.975)


class Said(BaseModel):
    id: str
    author: str | None
    text: str


class Question(BaseModel):
    """A reply to judge."""

    post: Said
    parent: Said
    inferred: bool = Field(description="Whether a model chose that parent.")
    polarity: Polarity | None = Field(description="The model's label.")
    confidence: float | None
    before_edit: Polarity | None = Field(description="A person's label from before the reply was edited.")


class Accuracy(BaseModel):
    """How often the model's polarity is a person's, in the random sample."""

    judged: int
    agreed: int
    earlier: int = Field(description="Of `judged`, those that were judged outside the sample before their turn came.")
    skipped: int = Field(description="Replies of the sample that have no judgement. Skipping hard ones biases it.")
    estimate: float | None
    interval: tuple[float, float] | None = Field(description="Wilson's, at 95%.")


class Queue(BaseModel):
    questions: list[Question]
    left: int = Field(description="How many replies no person has judged.")
    accuracy: Accuracy


class Review:
    def __init__(self, item: Item) -> None:
        shown = Shown(item)
        mined, corrections = shown.tree.thread, shown.corrections
        self._seed = item.listing.id
        self._tree = tree = shown.tree
        # The result may be a few corrections behind, so what a person has decided comes from the corrections.
        decided = shown.decided
        included = decided.posts.keys() - shown.left_out
        self._replies = [it for it in mined.posts if it.parent is not None and it.polarity and it.id in included]
        self._open = [it for it in self._replies if PERSON not in (it.by, decided.posts[it.id].by)]
        latest = {it.post: it for it in corrections if isinstance(it, PolarityCorrection) and it.post in tree.posts}
        fitting = {post: it for post, it in latest.items() if still_fits(it, tree.posts[post])}
        self._lapsed = {post: it.polarity for post, it in latest.items() if post not in fitting}
        model = labeller(mined)
        self._judged = {post: it for post, it in fitting.items() if it.predicted and it.model == model}

    def queue(self, order: Order, limit: int) -> Queue:
        def doubt(post: Post) -> tuple[bool, float]:
            return post.id not in self._lapsed, _confidence(post) or 1

        first = sorted(self._open, key=self._rank) if order == "random" else sorted(self._open, key=doubt)
        questions = list(map(self._question, first[:limit]))
        return Queue(questions=questions, left=len(self._open), accuracy=self.accuracy())

    def accuracy(self) -> Accuracy:
        judged = [(self._rank(post), self._judged[post.id]) for post in self._replies if post.id in self._judged]
        last = max((rank for rank, it in judged if it.sampled), default=b"")
        reached = [it for rank, it in judged if rank <= last]
        sample = [it.predicted == it.polarity for it in reached]
        return Accuracy(
            judged=len(sample),
            agreed=sum(sample),
            earlier=sum(not it.sampled for it in reached),
            skipped=sum(self._rank(post) < last for post in self._open),
            estimate=sum(sample) / len(sample) if sample else None,
            interval=wilson(sum(sample), len(sample)) if sample else None,
        )

    def _rank(self, post: Post) -> bytes:
        return sha256(f"{self._seed} {post.id}".encode()).digest()

    def _question(self, post: Post) -> Question:
        reply, parent = (Said(id=it.id, author=it.author, text=it.text) for it in (post, self._tree.parent(post)) if it)
        return Question(
            post=reply,
            parent=parent,
            inferred=has_inferred_parent(post),
            polarity=post.polarity,
            confidence=_confidence(post),
            before_edit=self._lapsed.get(post.id),
        )


def wilson(agreed: int, judged: int) -> tuple[float, float]:
    middle = (agreed + _Z**2 / 2) / (judged + _Z**2)
    half = _Z / (judged + _Z**2) * sqrt(agreed * (judged - agreed) / judged + _Z**2 / 4)
    return max(middle - half, 0), min(middle + half, 1)


def _confidence(post: Post) -> float | None:
    return post.scores.get(post.polarity) if post.scores and post.polarity else None
