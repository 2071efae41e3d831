"""Copies of threads that do not say who wrote them."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from hashlib import sha256
from typing import Any, TypeVar

from rejoinder.export.anonymity.mentions import Mentions
from rejoinder.export.anonymity.names import Mention, name_of
from rejoinder.insight import refreshed
from rejoinder.insight.freshness import stamped
from rejoinder.thread import Post, Thread, Unit, unit_id
from rejoinder.thread.overview import Sentence, checksum
from rejoinder.thread.record import Record
from rejoinder.thread.statements import POSITIONS

R = TypeVar("R", bound=Record)

_BLANKS = {None: "[link]", "": "[name]"}
# Fields that hold Rejoinder's own words.
_OWN_WORDS = {"by", "parent_by", "llm", "model", "hash", "basis", "platform", "language", "time", "unjudged"}


def anonymized(threads: Iterable[Thread]) -> Iterator[Thread]:
    """The threads with user1, user2... for people. One person has one number in all of them."""
    numbers: dict[str, int] = {}

    def pseudonym(name: str) -> str:
        return f"user{numbers.setdefault(name, len(numbers) + 1)}"

    for thread in threads:
        yield stamped(_Disguise(refreshed(thread), pseudonym).thread())


class _Rewritten:
    """A text with its mentions replaced, which knows where each old offset went."""

    def __init__(self, text: str, mentions: Iterable[Mention], pseudonym: Callable[[str], str]) -> None:
        self._old_starts: list[int] = []
        self._ends: list[tuple[int, int]] = []
        pieces, old_end, new_end = [], 0, 0
        for mention in mentions:
            pieces += [
                text[old_end : mention.start],
                pseudonym(mention.name) if mention.name else _BLANKS[mention.name],
            ]
            old_end, new_end = mention.end, new_end + len(pieces[-2]) + len(pieces[-1])
            self._old_starts.append(mention.start)
            self._ends.append((old_end, new_end))
        self.text = "".join(pieces) + text[old_end:]

    def moved(self, offset: int) -> int:
        """An offset inside a mention moves to its end, so spans that did not overlap still do not."""
        before = bisect_right(self._old_starts, offset - 1)
        if not before:
            return offset
        old_end, new_end = self._ends[before - 1]
        return new_end + max(offset - old_end, 0)


class _Disguise:
    """One thread's new names, ids and texts. A platform's id leads to the author, so posts are numbered afresh."""

    def __init__(self, original: Thread, pseudonym: Callable[[str], str]) -> None:
        self._original = original
        self._pseudonym = pseudonym
        self._authors = {post.id: name_of(post.author) for post in original.posts if post.author}
        self._pseudonyms = {post: pseudonym(author) for post, author in self._authors.items()}
        self._people = {post.author: self._pseudonyms[post.id] for post in original.posts if post.author}
        self._mentions = Mentions(original)
        self._ids = {post.id: str(number) for number, post in enumerate(original.posts, 1)}
        self._texts = {post.id: self._rewrite(post.text, post.id, post.parent) for post in original.posts}
        moved = ((unit.id, self._unit(unit)) for unit in original.units)
        # A unit that was nothing but a piece of a name is gone with it.
        self._units = {id: unit for id, unit in moved if unit.start < unit.end}
        self._unit_ids = {unit.id: None for unit in original.units} | {id: it.id for id, it in self._units.items()}

    def thread(self) -> Thread:
        old, units = self._original, self._units
        root = next(post for post in old.posts if post.parent is None)
        group = (old.model_extra or {}).get("group")
        return self._copy(
            old,
            id="thread-" + _digest(*(rewritten.text for rewritten in self._texts.values())),
            title=old.title and self._rewrite(old.title, root.id).text,
            url=None,
            posts=[self._post(post) for post in old.posts],
            gaps=[self._copy(gap, post=self._ids.get(gap.post or "")) for gap in old.gaps],
            units=list(units.values()),
            links=[
                self._copy(link, source=units[link.source].id, target=units[link.target].id)
                for link in old.links
                if link.source in units and link.target in units
            ],
            # Training splits by group, so threads that shared one must still do so.
            **({} if group is None else {"group": _digest(str(group))}),
        )

    def _rewrite(self, text: str, *near: str | None) -> _Rewritten:
        authors = [self._authors[post] for post in near if post in self._authors]
        return _Rewritten(text, self._mentions.find(text, authors), self._pseudonym)

    def _post(self, post: Post) -> Post:
        text = self._texts[post.id]
        dismissed = ((text.moved(start), text.moved(end)) for start, end in post.dismissed)
        return self._copy(
            post,
            id=self._ids[post.id],
            parent=None if post.parent is None else self._ids[post.parent],
            within=self._ids.get(post.within or ""),
            author=self._pseudonyms.get(post.id),
            text=text.text,
            dismissed=[(start, end) for start, end in dismissed if start < end],
            url=None,
        )

    def _span(self, span: Any) -> dict[str, Any]:
        text = self._texts[span.post]
        return {"post": self._ids[span.post], "start": text.moved(span.start), "end": text.moved(span.end)}

    def _unit(self, unit: Unit) -> Unit:
        span = self._span(unit)
        return self._copy(unit, id=unit_id(**span), **span)

    def _copy(self, record: R, **changes: Any) -> R:
        """A changed copy. Its other fields are disguised by what they hold, so that a new field cannot leak.

        Fields that Rejoinder does not know are left out, since any of them may hold a name.
        """
        fields = vars(record)
        others = {name: self._disguised(fields[name], name) for name in _free_fields(type(record)) - changes.keys()}
        copy = record.model_copy(update=others | changes)
        for name in (record.model_extra or {}).keys() - changes.keys():
            delattr(copy, name)
        return copy

    def _disguised(self, value: Any, field: str) -> Any:
        if isinstance(value, Sentence):
            # With the old checksum, anyone could test a guess at a name.
            cited = [post for post in value.posts if post in self._texts]
            basis = checksum(self._texts[post].text for post in cited)
            return self._copy(value, text=self._rewrite(value.text, *cited).text, basis=basis)
        if isinstance(value, Record):
            is_span = {"post", "start", "end"} <= vars(value).keys()
            return self._copy(value, **(self._span(value) if is_span else {}))
        if isinstance(value, list | tuple):
            return type(value)(self._disguised(item, field) for item in value)
        if isinstance(value, dict):
            keys = (key if field == "settings" else self._disguised(key, field) for key in value)
            items = zip(keys, value.values(), strict=True)
            return {key: item if item in POSITIONS else self._disguised(item, field) for key, item in items if key}
        if not isinstance(value, str):
            return value
        # A post, a unit and a person may all be called "7", and then the field's name decides.
        if field in ("unit", "units", "strength"):
            return self._unit_ids.get(value)
        if field.startswith(("author", "people", "person")) and value in self._people:
            return self._people[value]
        return self._ids.get(value) or self._people.get(value) or self._rewrite(value).text


@cache
def _free_fields(kind: type[Record]) -> set[str]:
    """The fields that could hold a user's text or an id."""
    types = {name: repr(field.annotation) for name, field in kind.model_fields.items() if name not in _OWN_WORDS}
    return {
        name
        for name, written in types.items()
        if not re.match(r"[^ ]*Literal|(?:<class ')?(?:int|float|bool)", written)
    }


def _digest(*texts: str) -> str:
    return sha256("\0".join(texts).encode()).hexdigest()[:12]
