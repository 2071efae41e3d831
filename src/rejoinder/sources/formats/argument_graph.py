"""Argument graphs as threads. Each statement is a post, and replies to the statement that it bears on."""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from itertools import product
from typing import NamedTuple

from rejoinder.errors import InputError
from rejoinder.sources.assembly import told_apart
from rejoinder.sources.times import iso_time
from rejoinder.thread import Polarity, Post, Thread

MAX_PAIRS_PER_SCHEME = 10_000


class Scheme(NamedTuple):
    """What a scheme node says. Rephrases, preferences and schemes without a label have no polarity."""

    polarity: Polarity | None
    by: str | None = None


class Relation(NamedTuple):
    source: str
    target: str
    scheme: Scheme


class Arrows:
    """The edges of a graph, by the nodes at their ends."""

    def __init__(self, edges: Iterable[tuple[str, str]], nodes: Mapping[str, object]) -> None:
        self.into: dict[str, list[str]] = defaultdict(list)
        self.out_of: dict[str, list[str]] = defaultdict(list)
        for source, target in edges:
            for end in (source, target):
                if end not in nodes:
                    raise InputError(f"an edge names node {end!r}, which is not there; add the node or remove the edge")
            self.into[target].append(source)
            self.out_of[source].append(target)


def relations(statements: Mapping[str, Post], schemes: Mapping[str, Scheme], arrows: Arrows) -> list[Relation]:
    """A relation for each premise and conclusion of each scheme. One aimed at a scheme goes to its first premise."""
    premises = {key: [node for node in arrows.into[key] if node in statements] for key in schemes}
    found = []
    for key, scheme in schemes.items():
        aims = (premises[node][0] if premises.get(node) else node for node in arrows.out_of[key])
        targets = [node for node in aims if node in statements]
        if len(premises[key]) * len(targets) > MAX_PAIRS_PER_SCHEME:
            raise InputError(f"node {key!r} joins more than {MAX_PAIRS_PER_SCHEME:,} pairs of statements; split it")
        found += [Relation(source, target, scheme) for source, target in product(premises[key], targets)]
    direct = ((source, target) for source in statements for target in arrows.out_of[source] if target in statements)
    return found + [Relation(source, target, Scheme(None)) for source, target in direct]


def as_threads(
    name: str,
    statements: Mapping[str, Post],
    related: list[Relation],
    *,
    main: str | None = None,
    answers: Mapping[str, str] | None = None,
) -> list[Thread]:
    """A thread for each part of the graph, made by giving the statements their parents.

    Args:
        main: The major claim. Its thread comes first.
        answers: For a dialogue, what each statement was said in reply to. It joins parts that no argument joins.
    """
    if not statements:
        raise InputError("the graph has no statements; add an atom node or an I-node")
    roots = _grow_trees(statements, related, main)
    for reply, parent in (answers or {}).items():
        if statements[reply].parent is None and _root(roots, parent) != reply:
            statements[reply].parent = roots[reply] = parent
    parts: dict[str, list[Post]] = {_root(roots, main): []} if main in roots else {}
    for key, post in statements.items():
        parts.setdefault(_root(roots, key), []).append(post)
    return [
        told_apart(Thread(id=name if number == 1 else f"{name}-{number}", posts=posts))
        for number, posts in enumerate(parts.values(), 1)
    ]


def _grow_trees(statements: Mapping[str, Post], related: list[Relation], main: str | None) -> dict[str, str]:
    """Give each statement the parent on its shortest way to a root, and return each one's root."""
    aimed_at = defaultdict(list)
    for relation in related:
        aimed_at[relation.target].append(relation)
    premises = {relation.source for relation in related}
    roots: dict[str, str] = {}
    spare = defaultdict(list)
    # Conclusions come first. A premise is still unreached after them only if it leads to a cycle.
    for root in sorted(statements, key=lambda key: (key != main, key in premises, key not in aimed_at)):
        queue = deque([] if root in roots else [root])
        roots.setdefault(root, root)
        while queue:
            for source, target, scheme in aimed_at[queue.popleft()]:
                if source in roots:
                    spare[source].append({"target": target, "polarity": scheme.polarity})
                else:
                    post = statements[source]
                    post.parent, post.polarity, post.by = target, scheme.polarity, scheme.by
                    roots[source] = root
                    queue.append(source)
    for source, others in spare.items():
        statements[source].other_relations = others  # type: ignore[attr-defined]
    return roots


def _root(roots: dict[str, str], key: str) -> str:
    while roots[key] != key:
        roots[key] = key = roots[roots[key]]
    return key


def node_time(stamp: object) -> str | None:
    """A node's timestamp as a post's time. Graph tools write the year 1970 for a time that they do not know."""
    time = iso_time(stamp)
    return time if time and time >= "1971" else None
