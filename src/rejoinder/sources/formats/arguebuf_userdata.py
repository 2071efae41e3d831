"""What an arguebuf file carries in its userdata, so that it reads back as the documents that it was written from.

Texts and relations are not taken from here but from the graph, where a person may have edited them. The rest is one
JSON string for each thread, since protobuf would turn every integer into a double and shuffle the keys.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from zlib import crc32

from pydantic import BaseModel
from pydantic_core import to_json

from rejoinder.errors import InputError
from rejoinder.sources.formats.argument_graph import Relation
from rejoinder.thread import PERSON, Link, Post, Thread, Unit, unit_id


class Carried(BaseModel):
    document: Thread
    """With a checksum in place of each post's text."""
    posts: list[str]
    """Each post's node, or its resource in a graph of units."""
    units: list[str]
    """Each unit's node, in a graph of units."""


class Passage(NamedTuple):
    """Where an atom says that its text comes from."""

    resource: str
    start: int
    end: int


def carry(thread: Thread, post_keys: Mapping[str, str], unit_keys: Mapping[str, str]) -> str:
    document = thread.to_dict()
    for post in document["posts"]:
        post["text"] = _checksum(post["text"])
    return to_json({"document": document, "posts": [*post_keys.values()], "units": [*unit_keys.values()]}).decode()


def from_post_graph(parts: list[Thread], carried: list[Carried]) -> Iterator[Thread]:
    """The parts of a graph of posts, with what the graph could not hold put back."""
    places = {
        key: (number, place, post)
        for number, one in enumerate(carried)
        for place, (key, post) in enumerate(zip(one.posts, one.document.posts, strict=False))
    }
    unknown = (len(carried), 0, None)

    def root_place(part: Thread) -> tuple[int, int, Post | None]:
        return places.get(next(post.id for post in part.posts if post.parent is None), unknown)

    for part in sorted(parts, key=lambda part: root_place(part)[:2]):
        number, _, root = root_place(part)
        if root is None:
            yield part
            continue
        part.posts.sort(key=lambda post: places.get(post.id, unknown)[:2])
        known = {post.id: places[post.id][2] for post in part.posts if places.get(post.id, unknown)[0] == number}
        document = carried[number].document
        if root.parent is not None:
            # A person cut this branch loose.
            document = document.model_copy(update={"id": f"{document.id}-{root.id}", "title": None, "gaps": []})
        posts = [_restored_post(post, known) for post in part.posts]
        yield _rebuilt(document, posts, document.units, document.links)


def _restored_post(drawn: Post, known: Mapping[str, Post]) -> Post:
    old = known.get(drawn.id, drawn)
    parent = known[drawn.parent].id if drawn.parent is not None and drawn.parent in known else drawn.parent
    changes: dict[str, Any] = {"text": drawn.text, "parent": parent, **(drawn.model_extra or {})}
    if old is drawn or parent != old.parent or (parent is not None and drawn.polarity != old.polarity):
        changes |= {"polarity": drawn.polarity, "by": drawn.polarity and PERSON, "scores": None, "unjudged": None}
    return old.model_copy(update=changes)


def from_unit_graph(
    texts: Mapping[str, str], atoms: Mapping[str, Passage | None], related: list[Relation], carried: list[Carried]
) -> Iterator[Thread]:
    """The documents behind a graph of units, with the units and links that the graph now has."""
    posts = {
        key: (number, post)
        for number, one in enumerate(carried)
        for key, post in zip(one.posts, one.document.posts, strict=False)
    }
    if lost := posts.keys() - texts.keys():
        raise InputError(f"the resource {min(lost)!r} has been removed, and a post's text with it; put it back")
    placed = {
        key: (number, unit)
        for number, one in enumerate(carried)
        for key, unit in zip(one.units, one.document.units, strict=False)
        if key in atoms
    }
    for key in sorted(atoms.keys() - placed.keys()):
        passage = atoms[key]
        if passage is None or passage.resource not in posts:
            raise InputError(f"node {key!r} is not a passage of any post; make it from a selection, or remove it")
        number, post = posts[passage.resource]
        span: dict[str, Any] = {"post": post.id, "start": passage.start, "end": passage.end}
        placed[key] = number, Unit(id=unit_id(**span), **span, role="claim", by=PERSON)
    units: list[list[Unit]] = [[] for _ in carried]
    for number, unit in placed.values():
        units[number].append(unit)
    drawn: list[list[Link]] = [[] for _ in carried]
    for relation in related:
        (number, source), (target_number, target) = placed[relation.source], placed[relation.target]
        polarity = relation.scheme.polarity
        if number != target_number or polarity is None or polarity == "neutral":
            raise InputError(f"the link from {relation.source!r} is not a support or attack in its thread; change it")
        drawn[number].append(Link(source=source.id, target=target.id, polarity=polarity, by=PERSON))
    for one, its_units, links in zip(carried, units, drawn, strict=True):
        keyed = zip(one.posts, one.document.posts, strict=False)
        with_text = [post.model_copy(update={"text": texts[key]}) for key, post in keyed]
        yield _rebuilt(one.document, with_text, its_units, _keeping_labels(links, one.document.links))


def _keeping_labels(drawn: list[Link], old: list[Link]) -> list[Link]:
    """The drawn links, each as the document had it if it did."""

    def ends(link: Link) -> tuple[str, str, str]:
        return link.source, link.target, link.polarity

    now, before = {ends(link): link for link in drawn}, set(map(ends, old))
    return [link for link in old if ends(link) in now] + [now[key] for key in sorted(now.keys() - before)]


def _rebuilt(document: Thread, posts: list[Post], units: list[Unit], links: list[Link]) -> Thread:
    """The document with these parts, less whatever an edit has made untrue."""
    sealed = [post.model_copy(update={"text": _checksum(post.text)}) for post in posts]
    checksums = {post.id: post.text for post in document.posts}
    intact = {post.id for post in sealed if post.text == checksums.get(post.id)}
    units = [unit for unit in units if unit.post in intact]
    kept = {unit.id for unit in units}
    links = [link for link in links if link.source in kept and link.target in kept]
    same = (sealed, units, links) == (document.posts, document.units, document.links)
    insight = document.insight if same else None
    return document.model_copy(update={"posts": posts, "units": units, "links": links, "insight": insight})


def _checksum(text: str) -> str:
    return f"{crc32(text.encode()):08x}"
