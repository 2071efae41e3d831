"""A thread while a person's corrections are put on it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel

from rejoinder.mining.siding import stored
from rejoinder.text.sentences import Span
from rejoinder.thread import PERSON, Link, Post, Thread, Unit, unit_id
from rejoinder.thread.insight import Insight
from rejoinder.thread.statements import Statement

NO_VERDICT: dict[str, Any] = {"polarity": None, "scores": None, "unjudged": None, "by": None}


class Words(BaseModel):
    """A unit as it was before any correction, and its text. A unit that a person added is by that person."""

    unit: Unit
    text: str


class Draft:
    """It is sound after every step: one tree, no units that overlap, and no cycle of links."""

    def __init__(self, thread: Thread) -> None:
        self.thread = thread
        self.posts = {post.id: post for post in thread.posts}
        self.units: defaultdict[str, dict[str, Unit]] = defaultdict(dict)
        """By post id, then unit id."""
        self.links: defaultdict[str, dict[str, Link]] = defaultdict(dict)
        """By source, then target."""
        self.statements = {statement.text: statement for statement in stored(thread)}
        self.dropped: set[str] = set()
        """The statements that are not to be counted. They keep their checks, in case they come back."""
        self.left_out: set[str] = set()
        """The posts that a person left out at some step."""
        self._sources: defaultdict[str, set[str]] = defaultdict(set)
        for unit in thread.units:
            self.units[unit.post][unit.id] = unit
        for link in thread.links:
            self.link(link)

    def finish(self) -> Thread:
        # Not before now, since a later correction can take a post back in, with the label that it had.
        for post in self.left_out:
            if not self.posts[post].argumentative:
                self.change(post, **NO_VERDICT | {"by": PERSON})
        units = {id: unit for post in self.units.values() for id, unit in post.items()}
        links = [link for source in units for link in self.links[source].values()]
        layers = {"posts": list(self.posts.values()), "units": list(units.values()), "links": links}
        statements = [statement for text, statement in self.statements.items() if text not in self.dropped]
        insight = self.thread.insight
        if statements != stored(self.thread):
            insight = (insight or Insight()).model_copy(update={"statements": statements})
        return self.thread.model_copy(update={**layers, "insight": insight})

    def statement(self, text: str) -> Statement:
        return self.statements.setdefault(text, Statement(text=text))

    def change(self, post: str, **fields: Any) -> None:
        self.posts[post] = self.posts[post].model_copy(update=fields)

    def move(self, post: str, parent: str, by: str) -> bool:
        """Hang a reply from another post, unless that is gone or below it. Its labels about the old one go."""
        above: Post | None = self.posts.get(parent)
        while above and above.id != post and above.parent is not None:
            above = self.posts[above.parent]
        if post not in self.posts or above is None or above.id == post:
            return False
        if self.posts[post].parent != parent:
            self.change(post, **NO_VERDICT)
            left = self.posts[self.posts[post].parent or ""]
            for source in self.units[post] if left.parent is not None else ():
                self.links[source] = {to: it for to, it in self.links[source].items() if to not in self.units[left.id]}
        self.change(post, parent=parent, parent_by=by)
        return True

    def answers(self, post: str, parent: str | None, parent_by: str | None) -> bool:
        """Whether a post answers the one that it was judged under. An inferred parent is put back for that."""
        if parent is not None and parent_by not in (None, PERSON) and self.posts[post].parent_by != PERSON:
            self.move(post, parent, parent_by or "")
        return self.posts[post].parent == parent

    def find(self, words: Words) -> Unit | None:
        """The unit for these words, where they stand now."""
        unit = words.unit
        text = self.posts[unit.post].text if unit.post in self.posts else ""
        if text[unit.start : unit.end] != words.text:
            if text.count(words.text) != 1:
                return None
            start = text.index(words.text)
            end = start + len(words.text)
            unit = unit.model_copy(update={"id": unit_id(unit.post, start, end), "start": start, "end": end})
        same = (it for it in self.units[unit.post].values() if (it.start, it.end) == (unit.start, unit.end))
        return next(same, unit.model_copy(update={"unlinked": False}))

    def end_for(self, words: Words) -> Unit | None:
        """The unit that a link to these words ends at. One that a person added must still be there."""
        unit = self.find(words)
        if unit and (there := self._overlapped(unit)):
            return there[0]
        return unit if unit and unit.by != PERSON else None

    def pin(self, unit: Unit) -> None:
        """Put a unit in the place of those that it overlaps. It takes over the links of the one that it covers most."""
        overlapped = self._overlapped(unit)
        if [it.id for it in overlapped] != [unit.id]:
            for other in overlapped[1:]:
                self._remove(other)
            for old in overlapped[:1]:
                unit = unit.model_copy(update={"unlinked": old.unlinked})
                for link in self._remove(old):
                    self.link(link.model_copy(update={"source" if link.source == old.id else "target": unit.id}))
        self.units[unit.post][unit.id] = unit
        self._set_dismissed(unit, [])

    def dismiss(self, unit: Unit) -> None:
        for other in self._overlapped(unit):
            self._remove(other)
        self._set_dismissed(unit, [(unit.start, unit.end)])

    def link(self, link: Link) -> None:
        self.links[link.source][link.target] = link
        self._sources[link.target].add(link.source)

    def leads(self, start: str, goal: str) -> bool:
        reached, stack = {start}, [start]
        while stack:
            further = self.links[stack.pop()].keys() - reached
            reached |= further
            stack.extend(further)
        return goal in reached

    def _overlapped(self, unit: Unit) -> list[Unit]:
        """Most covered first."""
        span = Span(unit.start, unit.end)
        found = (it for it in self.units[unit.post].values() if span.overlap(it.start, it.end))
        return sorted(found, key=lambda it: -span.overlap(it.start, it.end))

    def _remove(self, unit: Unit) -> list[Link]:
        """Take a unit away, and return the links that it had."""
        del self.units[unit.post][unit.id]
        arriving = (self.links[source].pop(unit.id, None) for source in sorted(self._sources.pop(unit.id, ())))
        return [*self.links.pop(unit.id, {}).values(), *filter(None, arriving)]

    def _set_dismissed(self, where: Unit, spans: Iterable[tuple[int, int]]) -> None:
        before, span = self.posts[where.post].dismissed, Span(where.start, where.end)
        if (after := sorted([*(it for it in before if not span.overlap(*it)), *spans])) != before:
            self.change(where.post, dismissed=after)
