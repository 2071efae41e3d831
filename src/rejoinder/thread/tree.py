"""Walks over a thread. None recurses, so depth is no limit."""

from collections.abc import Iterator
from functools import cached_property

from rejoinder.thread.document import Link, Post, Thread, Unit


class _Links(dict[str, list[Link]]):
    """Gives no links for a unit that is not a key, and does not make it one."""

    def __missing__(self, unit: str) -> list[Link]:
        return []


class Tree:
    """An index of a checked thread. Make a new one after changing the thread."""

    def __init__(self, thread: Thread) -> None:
        self.thread = thread
        self.posts = {post.id: post for post in thread.posts}
        self.replies: dict[str, list[Post]] = {post.id: [] for post in thread.posts}
        for post in thread.posts:
            if post.parent is None:
                self.root = post
            else:
                self.replies[post.parent].append(post)

    def parent(self, post: Post) -> Post | None:
        return None if post.parent is None else self.posts[post.parent]

    def ancestors(self, post: Post) -> Iterator[Post]:
        """The posts above `post`, nearest first."""
        while post.parent is not None:
            post = self.posts[post.parent]
            yield post

    def walk(self, top: Post | None = None) -> Iterator[Post]:
        """`top` (by default the root) and every post below it, in reading order."""
        stack = [top or self.root]
        while stack:
            post = stack.pop()
            yield post
            stack.extend(reversed(self.replies[post.id]))

    @cached_property
    def depth(self) -> dict[str, int]:
        """Each post's distance from the root."""
        depth: dict[str, int] = {}
        for post in self.walk():
            depth[post.id] = 0 if post.parent is None else depth[post.parent] + 1
        return depth

    @cached_property
    def units(self) -> dict[str, Unit]:
        return {unit.id: unit for unit in self.thread.units}

    @cached_property
    def units_in(self) -> dict[str, list[Unit]]:
        """Each post's units, in text order."""
        units: dict[str, list[Unit]] = {post: [] for post in self.posts}
        for unit in sorted(self.thread.units, key=lambda unit: unit.start):
            units[unit.post].append(unit)
        return units

    @cached_property
    def links_from(self) -> dict[str, list[Link]]:
        """The links that leave each unit."""
        return self._links_by("source")

    @cached_property
    def links_to(self) -> dict[str, list[Link]]:
        """The links that arrive at each unit."""
        return self._links_by("target")

    def text_of(self, unit: Unit) -> str:
        return self.posts[unit.post].text[unit.start : unit.end]

    def _links_by(self, end: str) -> dict[str, list[Link]]:
        links = _Links()
        for link in self.thread.links:
            links.setdefault(getattr(link, end), []).append(link)
        return links
