"""What the miner asks of a model. It calls `read` and `reconsider` from several threads at once."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

from rejoinder.mining.obstacles import Obstacle
from rejoinder.thread import Link, Polarity, Post, Tree, Unit


class Verdict(NamedTuple):
    """A reply's polarity and who gave it, or the reason why it has none."""

    polarity: Polarity | None = None
    scores: dict[Polarity, float] | None = None
    by: str | None = None
    unjudged: str | None = None


class Reading(Protocol):
    """What a model made of one post. The miner asks only for the layers that it needs, in this order."""

    def polarity(self) -> Verdict:
        """The post's stance toward its parent. Asked only where the parent can be read."""

    def units(self) -> list[Unit]:
        """The post's claims and premises, in text order. The miner chooses the main claim among them."""

    def links(self, units: Mapping[str, Sequence[Unit]]) -> list[Link]:
        """The links that leave the post, given by post id the final units of it and of the posts above it."""


class Model(Protocol):
    """Reads posts one at a time, so that a post's labels never depend on its neighbours in a batch."""

    name: str
    hash: str
    reach: int
    """How many of a post's nearest ancestors, besides the root, can change its labels."""

    def obstacle(self, post: Post) -> Obstacle | None:
        """Why this model cannot read a post that has text, such as its language."""

    def read(self, tree: Tree, post: Post) -> Reading: ...


@runtime_checkable
class SideReader(Protocol):
    """What a model adds to read sides. For a model without it, the shipped one reads them."""

    name: str

    def obstacle(self, post: Post) -> Obstacle | None: ...

    def side(self, tree: Tree, post: Post, statement: str) -> tuple[float, float, float]:
        """The chances of for, against and neither. It is called right after `read`, by the same worker."""


class SecondOpinion(Protocol):
    """Another model's view of polarity, such as an LLM's. It is asked about replies in any language."""

    @property
    def settings(self) -> dict[str, Any]:
        """What a mined thread records about it. Never a key."""

    @property
    def exhausted(self) -> bool:
        """Whether its budget has run out, so that it left some replies unasked."""

    def reconsider(self, tree: Tree, replies: Sequence[Post]) -> dict[str, Verdict]:
        """Verdicts by post id. `replies` carry the model's labels, and those left out keep them."""
