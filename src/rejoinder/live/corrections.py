"""A person's corrections. Each remembers the words that it is about, so it can be put on any later state of a thread.

A correction lapses while those words are gone: a label must not claim that a person checked text they never saw.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, Field

from rejoinder.text.sentences import Span
from rejoinder.thread import PERSON, Kind, Link, Polarity, Post, Role, Side, Thread, Tree, Unit, unit_id

SAME_WORDS = 0.9
"""An edit that keeps this share of a post's words is taken as tidying, and keeps a person's polarity."""


class Words(BaseModel):
    """A unit as the model gave it, and its text."""

    unit: Unit
    text: str


class PolarityCorrection(BaseModel):
    """A reply's polarity, changed or confirmed."""

    kind: Literal["polarity"] = "polarity"
    post: str
    parent: str | None
    text: str
    polarity: Polarity
    predicted: Polarity | None = Field(default=None, description="What the model had said.")
    model: str | None = Field(default=None, description="What identifies that model and its settings.")
    sampled: bool = Field(default=False, description="Whether the reply came up in the random sample.")


class BranchCorrection(BaseModel):
    """A post and its replies, left out of mining or taken back in."""

    kind: Literal["branch"] = "branch"
    post: str
    argumentative: bool


class RoleCorrection(BaseModel):
    """A unit's role."""

    kind: Literal["role"] = "role"
    words: Words
    role: Role


class LinkCorrection(BaseModel):
    """A link. It takes the place of `replaces`, and of the links that the model would draw from its source."""

    kind: Literal["link"] = "link"
    source: Words
    target: Words
    polarity: Side
    link_kind: Kind | None = None
    replaces: Words | None = None


Correction = Annotated[
    PolarityCorrection | BranchCorrection | RoleCorrection | LinkCorrection, Field(discriminator="kind")
]


class Corrected(NamedTuple):
    thread: Thread
    lapsed: list[int]
    """The places, in the given list, of the corrections that do not fit the thread."""


def corrected(thread: Thread, corrections: Sequence[Correction]) -> Corrected:
    """A copy of a thread that has no predictions, with the corrections on it. Later ones overrule earlier ones."""
    draft = _Draft(thread)
    lapsed = [place for place, correction in enumerate(corrections) if not draft.take(correction)]
    return Corrected(draft.finish(), lapsed)


def corrections_in(thread: Thread) -> list[Correction]:
    """The corrections that would put a document's labels by a person on another state of it."""
    tree = Tree(thread)
    found: list[Correction] = []
    for post in thread.posts:
        if post.by == PERSON and post.polarity:
            found.append(PolarityCorrection(post=post.id, parent=post.parent, text=post.text, polarity=post.polarity))
        if not post.argumentative:
            found.append(BranchCorrection(post=post.id, argumentative=False))
    found += [RoleCorrection(words=words_of(tree, unit), role=unit.role) for unit in thread.units if unit.by == PERSON]
    for link in thread.links:
        if link.by == PERSON:
            source, target = (words_of(tree, tree.units[end]) for end in (link.source, link.target))
            found.append(LinkCorrection(source=source, target=target, polarity=link.polarity, link_kind=link.kind))
    return found


def words_of(tree: Tree, unit: Unit) -> Words:
    return Words(unit=unit, text=tree.text_of(unit))


def still_fits(correction: PolarityCorrection, post: Post) -> bool:
    """Whether the post is the one that was judged, but for tidying or a paragraph added at its end."""
    if post.parent != correction.parent:
        return False
    if post.text == correction.text or post.text.startswith(f"{correction.text}\n"):
        return True
    before, after = Counter(correction.text.casefold().split()), Counter(post.text.casefold().split())
    return (before & after).total() >= SAME_WORDS * max(before.total(), after.total())


class _Draft:
    def __init__(self, thread: Thread) -> None:
        self._thread = thread
        self._posts = {post.id: post for post in thread.posts}
        self._units: defaultdict[str, dict[str, Unit]] = defaultdict(dict)
        self._links: defaultdict[str, dict[str, Link]] = defaultdict(dict)
        for unit in thread.units:
            self._units[unit.post][unit.id] = unit
        for link in thread.links:
            self._links[link.source][link.target] = link

    def take(self, correction: Correction) -> bool:
        if isinstance(correction, RoleCorrection):
            return self._take_role(correction)
        if isinstance(correction, LinkCorrection):
            return self._take_link(correction)
        if (post := self._posts.get(correction.post)) is None:
            return False
        if isinstance(correction, BranchCorrection):
            self._posts[post.id] = post.model_copy(update={"argumentative": correction.argumentative})
            return True
        if fits := still_fits(correction, post):
            label = {"polarity": correction.polarity, "scores": None, "unjudged": None, "by": PERSON}
            self._posts[post.id] = post.model_copy(update=label)
        return fits

    def finish(self) -> Thread:
        units = {id: unit for post in self._units.values() for id, unit in post.items()}
        links = [link for source in units for link in self._links[source].values() if link.target in units]
        layers = {"posts": list(self._posts.values()), "units": list(units.values()), "links": links}
        return self._thread.model_copy(update=layers)

    def _take_role(self, correction: RoleCorrection) -> bool:
        if (unit := self._find(correction.words)) is None:
            return False
        units = self._units[unit.post]
        if correction.role == "main_claim":
            mains = [other for other in units.values() if other.role == "main_claim"]
            units |= {main.id: main.model_copy(update={"role": "claim"}) for main in mains}
        self._pin(unit.model_copy(update={"role": correction.role, "score": None, "by": PERSON}))
        return True

    def _take_link(self, correction: LinkCorrection) -> bool:
        source, target = self._find(correction.source), self._find(correction.target)
        if source is None or target is None or self._leads(target.id, source.id):
            return False
        self._pin(source)
        self._pin(target)
        if replaced := correction.replaces and self._find(correction.replaces):
            self._links[source.id].pop(replaced.id, None)
        self._links[source.id][target.id] = Link(
            source=source.id, target=target.id, polarity=correction.polarity, kind=correction.link_kind, by=PERSON
        )
        return True

    def _find(self, words: Words) -> Unit | None:
        """The unit for these words, where they stand now."""
        unit = words.unit
        text = self._posts[unit.post].text if unit.post in self._posts else ""
        if text[unit.start : unit.end] != words.text:
            if text.count(words.text) != 1:
                return None
            start = text.index(words.text)
            end = start + len(words.text)
            unit = unit.model_copy(update={"id": unit_id(unit.post, start, end), "start": start, "end": end})
        pinned = self._units[unit.post].values()
        return next((other for other in pinned if (other.start, other.end) == (unit.start, unit.end)), unit)

    def _pin(self, unit: Unit) -> None:
        span, units = Span(unit.start, unit.end), self._units[unit.post]
        clear = {id: other for id, other in units.items() if not span.overlap(other.start, other.end)}
        self._units[unit.post] = clear | {unit.id: unit}

    def _leads(self, start: str, goal: str) -> bool:
        reached, stack = {start}, [start]
        while stack:
            further = self._links[stack.pop()].keys() - reached
            reached |= further
            stack.extend(further)
        return goal in reached
