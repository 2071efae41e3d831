"""Which posts cannot be read, and why."""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from rejoinder.text.language import foreign_language
from rejoinder.thread import Post, Tree


class Obstacle(NamedTuple):
    kind: Literal["no_text", "left_out", "language"]
    reason: str
    """In words for a reader. Programs go by `kind`."""

    @property
    def stops_every_model(self) -> bool:
        return self.kind != "language"


NO_TEXT = Obstacle("no_text", "no text")
LEFT_OUT = Obstacle("left_out", "marked as not argumentative")


class EnglishOnly:
    """The base of a model that reads no other language."""

    @staticmethod
    def obstacle(post: Post) -> Obstacle | None:
        language = foreign_language(post)
        return Obstacle("language", f"not in English ({language})") if language else None


def left_out(tree: Tree, marks: Mapping[str, Post] | None = None) -> set[str]:
    """The posts that are not argumentative and those below them, going by the posts in `marks` if that is given."""
    marks = marks or tree.posts
    found: set[str] = set()
    for post in tree.walk():
        if post.parent in found or not marks.get(post.id, post).argumentative:
            found.add(post.id)
    return found


def obstacles(tree: Tree, of_model: Callable[[Post], Obstacle | None] = EnglishOnly.obstacle) -> dict[str, Obstacle]:
    """By post id, what stops a model from reading a post."""
    found: dict[str, Obstacle] = {}
    excluded = left_out(tree)
    for post in tree.walk():
        if post.id in excluded:
            found[post.id] = LEFT_OUT
        elif obstacle := of_model(post) if post.text.strip() else NO_TEXT:
            found[post.id] = obstacle
    return found
