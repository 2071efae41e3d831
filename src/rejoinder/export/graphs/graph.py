"""A thread seen as a graph of posts or of units. Every graph format is written from this view."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from rejoinder.export.formats import Level
from rejoinder.sources.times import moment
from rejoinder.thread import Kind, Polarity, Post, Thread, Unit

_UNSAFE = re.compile(r"[^A-Za-z0-9_.:-]+")


class Node(NamedTuple):
    """A post, or one of its units."""

    key: str
    """Its id, made safe for any format and unique in the file."""
    text: str
    post: Post
    unit: Unit | None = None

    @property
    def id(self) -> str:
        return (self.unit or self.post).id

    @property
    def time(self) -> datetime | None:
        """When it was posted, in UTC. Documents may hold any text here, and the formats want a real date."""
        time = moment(self.post.time)
        return time and time.replace(tzinfo=None)


class Edge(NamedTuple):
    """From a reply to its parent, or along a link."""

    key: str
    source: Node
    target: Node
    polarity: Polarity | None
    kind: Kind | None
    score: float | None
    by: str | None

    @property
    def labels(self) -> dict[str, str | float | None]:
        return {"polarity": self.polarity, "kind": self.kind, "score": self.score, "by": self.by}


@dataclass
class Graph:
    thread: Thread
    nodes: list[Node]
    edges: list[Edge]
    main: Node | None
    """The root, or the main claim."""
    post_keys: dict[str, str]


class Keys:
    """Turns ids into keys. Keys hold no comma, so formats can join them with one to name what lies between."""

    def __init__(self, prefix: str = "") -> None:
        self._prefix = prefix
        self._uses: dict[str, int] = {}

    def take(self, id: str) -> str:
        # No Argdown title may open with a hyphen, and JavaScript objects cannot hold the key __proto__.
        return self.unique(self._prefix + (_UNSAFE.sub("_", id).lstrip("_-") or "node"))

    def unique(self, key: str) -> str:
        uses = self._uses[key] = self._uses.get(key, 0) + 1
        return key if uses == 1 else f"{key}~{uses}"


def graphs(threads: Iterable[Thread], level: Level) -> Iterator[Graph]:
    """A graph for each thread. From the second on, keys start with the thread's number, so all can share a file."""
    for number, thread in enumerate(threads, 1):
        keys = Keys(f"{number}/" if number > 1 else "")
        posts = {post.id: Node(keys.take(post.id), post.text, post) for post in thread.posts}
        nodes, edges, main = _of_posts(posts) if level == "post" else _of_units(thread, posts, keys)
        yield Graph(thread, nodes, edges, main, {id: node.key for id, node in posts.items()})


def _of_posts(posts: dict[str, Node]) -> tuple[list[Node], list[Edge], Node | None]:
    edges, root = [], None
    for node in posts.values():
        post = node.post
        if post.parent is None:
            root = node
        else:
            parent = posts[post.parent]
            score = post.scores.get(post.polarity) if post.scores and post.polarity else None
            edges.append(Edge(f"{node.key},{parent.key}", node, parent, post.polarity, None, score, post.by))
    return list(posts.values()), edges, root


def _of_units(thread: Thread, posts: dict[str, Node], keys: Keys) -> tuple[list[Node], list[Edge], Node | None]:
    units = {}
    for unit in thread.units:
        post = posts[unit.post].post
        units[unit.id] = Node(keys.take(unit.id), post.text[unit.start : unit.end], post, unit)
    edges = []
    for link in thread.links:
        source, target = units[link.source], units[link.target]
        key = keys.unique(f"{source.key},{target.key}")
        edges.append(Edge(key, source, target, link.polarity, link.kind, link.score, link.by))
    main = next((units[unit.id] for unit in thread.units if unit.role == "main_claim"), None)
    return list(units.values()), edges, main


def present(fields: Mapping[str, object]) -> dict[str, object]:
    """The fields that have a value."""
    return {name: value for name, value in fields.items() if value is not None}
