"""Putting a model's readings on a thread, around the labels that must stay."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import Any

from rejoinder.mining.consistency import follow_polarity, without_cycles
from rejoinder.mining.obstacles import LEFT_OUT, left_out, obstacles
from rejoinder.mining.protocols import Model, Reading, Verdict
from rejoinder.text.sentences import Span
from rejoinder.thread import PERSON, Link, Post, Thread, Tree, Unit, is_truth, unit_id

# Half of an emoji, as `json.loads` leaves it in a text that was cut. Tokenizers refuse it.
# It is repaired here and not in `Post`, whose validators never see text that is assigned or copied in later.
_SURROGATE = re.compile("[\ud800-\udfff]")


def given_labels(thread: Thread, keep: Collection[str]) -> Thread:
    """A copy of the thread with only a person's labels and the layers in `keep`."""
    posts = [post.model_copy() for post in thread.posts]
    for post in posts:
        post.text = _SURROGATE.sub("\ufffd", post.text)
        # A person's mark on a post that was left out says nothing once the post counts again.
        is_void = post.by == PERSON and post.polarity is None and post.argumentative
        if is_void or ("polarity" not in keep and post.by != PERSON):
            set_verdict(post, Verdict())
    links = [link for link in thread.links if "links" in keep or link.by == PERSON]
    linked = {end for link in links for end in (link.source, link.target)}
    units = [it for it in thread.units if "units" in keep or it.by == PERSON or it.unlinked or it.id in linked]
    return thread.model_copy(update={"posts": posts, "units": units, "links": links, "insight": None, "mined": None})


def without_left_out(thread: Thread) -> Thread:
    """The thread without any label, even a person's, in the branches that are not argumentative."""
    if all(post.argumentative for post in thread.posts):
        return thread
    excluded = left_out(Tree(thread))
    posts = [post.model_copy(update={"dismissed": []}) if post.id in excluded else post for post in thread.posts]
    for post in posts:
        if post.id in excluded and post.parent is not None:
            by = PERSON if post.by == PERSON and not post.argumentative else None
            set_verdict(post, Verdict(by=by, unjudged=LEFT_OUT.reason))
    units = {unit.id: unit for unit in thread.units if unit.post not in excluded}
    links = [link for link in thread.links if link.source in units and link.target in units]
    return thread.model_copy(update={"posts": posts, "units": list(units.values()), "links": links})


def set_verdict(post: Post, verdict: Verdict) -> None:
    post.polarity, post.scores, post.by, post.unjudged = verdict


class Labelling:
    """The labels of one thread while it is mined. Posts must be labelled in reading order."""

    def __init__(self, given: Thread, predict: Collection[str], model: Model) -> None:
        self.tree = Tree(without_left_out(given))
        self.predict = predict
        self.by = model.name
        self.obstacles = obstacles(self.tree, model.obstacle)
        self.units: dict[str, list[Unit]] = {}
        self.links: dict[str, list[Link]] = {}

    def wants_polarity(self, post: Post) -> bool:
        return "polarity" in self.predict and post.parent is not None and post.by != PERSON

    def can_judge(self, post: Post) -> bool:
        return self.wants_polarity(post) and post.id not in self.obstacles and post.parent not in self.obstacles

    def can_reconsider(self, post: Post) -> bool:
        """Whether another model could judge the reply, even if this one cannot."""
        found = (self.obstacles[id] for id in (post.id, post.parent) if id in self.obstacles)
        return self.wants_polarity(post) and not any(obstacle.stops_every_model for obstacle in found)

    def wants_reading(self, post: Post) -> bool:
        structure = "units" in self.predict or "links" in self.predict
        return self.can_judge(post) or (structure and post.id not in self.obstacles)

    def label(self, post: Post, reading: Reading | None) -> None:
        if reading and self.can_judge(post):
            set_verdict(post, reading.polarity())
        elif self.wants_polarity(post):
            own = self.obstacles.get(post.id)
            reason = own.reason if own else f"parent: {self.obstacles[post.parent or ''].reason}"
            set_verdict(post, Verdict(unjudged=reason))
        self.units[post.id] = self.units_of(post, reading)
        links = reading.links(self.units) if reading and "links" in self.predict else []
        self.links[post.id] = [link for link in links if not self._has_given_links(link.source)]

    def units_of(self, post: Post, reading: Reading | None) -> list[Unit]:
        if reading and "units" in self.predict:
            return self._around_given(post, reading.units())
        return self.tree.units_in[post.id]

    def copy(self, post: Post, earlier: Tree) -> None:
        """Take a post's labels from an earlier result in which it had the same inputs."""
        if self.wants_polarity(post):
            before = earlier.posts[post.id]
            set_verdict(post, Verdict(before.polarity, before.scores, before.by, before.unjudged))
        self.units[post.id] = earlier.units_in[post.id]
        predicted = (unit.id for unit in self.units[post.id] if not self._has_given_links(unit.id))
        self.links[post.id] = [link for unit in predicted for link in earlier.links_from.get(unit, [])]

    def finish(self) -> Thread:
        thread = self.tree.thread
        predicted = without_cycles(list(self._consistent_links()), thread.links)
        units = [unit for post in thread.posts for unit in self.units[post.id]]
        place = {unit.id: place for place, unit in enumerate(units)}
        links = sorted([*thread.links, *predicted], key=lambda link: place[link.source])
        return thread.model_copy(update={"units": units, "links": links})

    def _has_given_links(self, unit: str) -> bool:
        return unit in self.tree.links_from or (unit in self.tree.units and self.tree.units[unit].unlinked)

    def _consistent_links(self) -> Iterator[Link]:
        for parent, replies in self.tree.replies.items():
            parent_units = {unit.id for unit in self.units[parent]} if replies else set()
            for reply in replies:
                yield from follow_polarity(self.links[reply.id], reply.polarity, parent_units)
        yield from self.links[self.tree.root.id]

    def _around_given(self, post: Post, found: list[Unit]) -> list[Unit]:
        given = self.tree.units_in[post.id]
        if post.parent is None and not any(unit.role == "main_claim" for unit in given):
            found = self._with_main_claim(post, found)
            given = _with_main_role(given, found)
        taken = [*(Span(unit.start, unit.end) for unit in given), *(Span(*span) for span in post.dismissed)]
        free = [
            unit
            for unit in found
            if unit.id not in self.tree.units and not any(span.overlap(unit.start, unit.end) for span in taken)
        ]
        return sorted([*given, *free], key=lambda unit: unit.start)

    def _with_main_claim(self, root: Post, found: list[Unit]) -> list[Unit]:
        title = (self.tree.thread.title or "").strip()
        if title and root.text.startswith(title):
            end = len(title)
            main = Unit(id=unit_id(root.id, 0, end), post=root.id, start=0, end=end, role="main_claim", by=self.by)
            return [main, *(unit for unit in found if unit.start >= end)]
        best = max(found, key=_claim_likeness, default=None)
        return [unit.model_copy(update={"role": "main_claim"}) if unit is best else unit for unit in found]


def _with_main_role(given: list[Unit], found: list[Unit]) -> list[Unit]:
    """A unit that is given only as the end of a person's link is still the main claim where the model puts that."""
    mains = [Span(unit.start, unit.end) for unit in found if unit.role == "main_claim"]
    there = (it for it in given if not is_truth(it) and any(main.overlap(it.start, it.end) for main in mains))
    heir = next(there, None)
    return [unit.model_copy(update={"role": "main_claim"}) if unit is heir else unit for unit in given]


def _claim_likeness(unit: Unit) -> float:
    sure = 1.0 if unit.score is None else unit.score
    return sure if unit.role == "claim" else -sure


def unchanged_posts(now: Tree, before: Tree, reach: int, keeps_units: Callable[[Post], bool]) -> set[str]:
    """The posts whose labels cannot differ between two versions of a thread, each with only its given labels.

    `keeps_units` says whether a post whose given units differ still ends up with the same ones, as when a person's
    link pins the main claim. Without asking, that link would make every post be read again.
    """

    def passes_down_the_same(post: Post, old: Post) -> bool:
        if (post.text, post.parent, post.author, post.language) != (old.text, old.parent, old.author, old.language):
            return False
        is_same = now.units_in[post.id] == before.units_in[post.id] and post.dismissed == old.dismissed
        return is_same or keeps_units(post)

    def own(tree: Tree, post: Post) -> tuple[Any, ...]:
        units = tree.units_in[post.id]
        return post.polarity, post.by, [(it, tree.links_from.get(it.id), tree.links_to.get(it.id)) for it in units]

    # How many levels, from each post down, a change at it or above it still affects.
    affected: dict[str | None, int] = {None: 0 if now.thread.title == before.thread.title else len(now.posts) + 1}
    same = set()
    for post in now.walk():
        old = before.posts.get(post.id)
        levels = max(affected[post.parent] - 1, 0)
        if old is None or not passes_down_the_same(post, old):
            levels = max(levels, len(now.posts) if post.parent is None else reach + 1)
        if old and post.argumentative != old.argumentative:
            levels = len(now.posts)
        affected[post.id] = levels
        if old and not levels and own(now, post) == own(before, old):
            same.add(post.id)
    return same
