"""Copies of threads that do not say who wrote them."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256
from typing import Any, TypeVar

from rejoinder.export.anonymity.mentions import Mention, Names, name_of
from rejoinder.insight import refreshed
from rejoinder.insight.freshness import stamped
from rejoinder.thread import Post, Thread, Unit, unit_id
from rejoinder.thread.insight import Insight, Quote
from rejoinder.thread.record import Record

R = TypeVar("R", bound=Record)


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
            pieces += [text[old_end : mention.start], "[link]" if mention.name is None else pseudonym(mention.name)]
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
        self._names = Names(self._authors.values())
        self._ids = {post.id: str(number) for number, post in enumerate(original.posts, 1)}
        self._texts = {post.id: self._rewrite(post.text, post) for post in original.posts}
        moved = ((unit.id, self._unit(unit)) for unit in original.units)
        # A unit that was nothing but a piece of a name is gone with it.
        self._units = {id: unit for id, unit in moved if unit.start < unit.end}

    def thread(self) -> Thread:
        old, units = self._original, self._units
        root = next(post for post in old.posts if post.parent is None)
        group = (old.model_extra or {}).get("group")
        return _copy(
            old,
            id="thread-" + _digest(*(rewritten.text for rewritten in self._texts.values())),
            title=old.title and self._rewrite(old.title, root).text,
            url=None,
            posts=[self._post(post) for post in old.posts],
            gaps=[
                _copy(gap, reason=self._rewrite(gap.reason, root).text, post=self._ids.get(gap.post or ""))
                for gap in old.gaps
            ],
            units=list(units.values()),
            links=[
                _copy(link, source=units[link.source].id, target=units[link.target].id)
                for link in old.links
                if link.source in units and link.target in units
            ],
            insight=old.insight and self._insight(old.insight),
            mined=old.mined and _copy(old.mined),
            # Training splits by group, so threads that shared one must still do so.
            **({} if group is None else {"group": _digest(str(group))}),
        )

    def _rewrite(self, text: str, post: Post) -> _Rewritten:
        near = [self._authors[id] for id in (post.id, post.parent) if id in self._authors]
        return _Rewritten(text, self._names.mentions(text, near), self._pseudonym)

    def _post(self, post: Post) -> Post:
        return _copy(
            post,
            id=self._ids[post.id],
            parent=None if post.parent is None else self._ids[post.parent],
            within=self._ids.get(post.within or ""),
            author=self._pseudonyms.get(post.id),
            text=self._texts[post.id].text,
            url=None,
        )

    def _span(self, span: Unit | Quote) -> dict[str, Any]:
        text = self._texts[span.post]
        return {"post": self._ids[span.post], "start": text.moved(span.start), "end": text.moved(span.end)}

    def _unit(self, unit: Unit) -> Unit:
        span = self._span(unit)
        return _copy(unit, id=unit_id(**span), **span)

    def _insight(self, insight: Insight) -> Insight | None:
        try:
            moved: Insight = self._with_moved_quotes(insight)
            moved.stance = {self._ids[post]: _copy(stance) for post, stance in insight.stance.items()}
        except KeyError:
            # It speaks of posts that were since removed from the document.
            return None
        moved.strength = {self._units[id].id: value for id, value in insight.strength.items() if id in self._units}
        return moved

    def _with_moved_quotes(self, part: Any) -> Any:
        if isinstance(part, Quote):
            unit = self._units.get(part.unit or "")
            return _copy(part, unit=unit and unit.id, **self._span(part))
        if isinstance(part, Record):
            return _copy(part, **{name: self._with_moved_quotes(value) for name, value in vars(part).items()})
        return [self._with_moved_quotes(item) for item in part] if isinstance(part, list) else part


def _copy(record: R, **changes: Any) -> R:
    """A changed copy without the fields that Rejoinder does not know, since any of them may hold a name."""
    return type(record)(**vars(record) | changes)


def _digest(*texts: str) -> str:
    return sha256("\0".join(texts).encode()).hexdigest()[:12]
