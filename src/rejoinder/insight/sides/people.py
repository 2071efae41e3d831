"""The people of a thread, and the side that each takes."""

from collections.abc import Mapping, Sequence

from rejoinder.mining.obstacles import obstacles
from rejoinder.thread import Post, Tree, voice
from rejoinder.thread.statements import Position


def people_of(tree: Tree) -> list[list[Post]]:
    """Each person's posts, in the document's order. A post without an author counts as another person."""
    silent = obstacles(tree, lambda _: None)
    people: dict[tuple[bool, str], list[Post]] = {}
    for post in tree.thread.posts:
        if post.id not in silent:
            people.setdefault(voice(post), []).append(post)
    return list(people.values())


def side_of(person: Sequence[Post], sides: Mapping[str, Position]) -> Position:
    """A person is on the side of most of their posts."""
    taken = [sides.get(post.id) for post in person]
    lead = taken.count("for") - taken.count("against")
    return "for" if lead > 0 else "against" if lead < 0 else "neither"
