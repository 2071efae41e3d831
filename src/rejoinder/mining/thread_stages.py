"""What the miner asks of a reader of whole threads, such as an LLM. It gives labels and words, and never counts."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from rejoinder.mining.obstacles import obstacles
from rejoinder.thread import Post, Tree
from rejoinder.thread.overview import Overview
from rejoinder.thread.statements import Position


class Question(NamedTuple):
    """A thread with its local insight, the statements to find sides on, and whether to propose more."""

    tree: Tree
    statements: Sequence[str]
    propose: bool


class Outline(NamedTuple):
    """The names of the themes, and the statements: first those that were given, then any proposed."""

    themes: list[str]
    statements: list[str]


class Placing(NamedTuple):
    """A post's theme, as a place in the outline, and its side on each statement."""

    theme: int | None
    sides: list[Position]


class StageFailed(Exception):
    """A stage has no result. The message says why, and is fit to publish."""


class Stages(Protocol):
    """The reading of one thread, in this order. Each stage can raise `StageFailed`."""

    def outline(self) -> Outline: ...

    def sort(self, outline: Outline) -> dict[str, Placing]:
        """By post id. A few posts may be missing, such as one that was refused."""

    def overview(self, outline: Outline, placings: Mapping[str, Placing]) -> Overview: ...


@runtime_checkable
class ThreadReader(Protocol):
    name: str

    def stages(self, question: Question) -> Stages | None:
        """None if this thread is not to be read."""


def readable_posts(tree: Tree) -> list[Post]:
    """The posts that have text and were not left out, in any language, in reading order."""
    silent = obstacles(tree, lambda _: None)
    return [post for post in (tree.thread.posts if tree.thread.flat else tree.walk()) if post.id not in silent]
