"""What a summary says about a thread. The terminal and Markdown each lay this out in their own way."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from urllib.parse import quote as percent_encode

from rejoinder.insight import insight_of
from rejoinder.insight.themes import OURS
from rejoinder.thread import POLARITIES, Side, Thread, authors_in
from rejoinder.thread.insight import Camp, Dispute, Insight, KeyPoint, Quote, Theme

QUOTE_CHARACTERS = 320
NAME_CHARACTERS = 40
THEME_CHARACTERS = 100

# Control characters, and the marks that would reverse the direction of the words after a quote.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Said(NamedTuple):
    """A quote that is ready to show. `label` is how it bears on the quote that it stands under."""

    quote: Quote
    text: str
    author: str | None
    url: str | None
    label: str = ""
    tone: Side | None = None

    def repeats(self, other: "Said") -> bool:
        one, two = self.quote, other.quote
        return self.text == other.text or (one.post == two.post and one.start < two.end and two.start < one.end)


class Entry(NamedTuple):
    lead: Said
    under: list[Said]
    note: str = ""
    side: Camp | None = None
    name: str = ""


class Section(NamedTuple):
    kind: Literal["themes", "key_points", "contested", "unanswered", "concessions", "sides"]
    heading: str
    entries: list[Entry]
    lines: Sequence[str] = ()


class Lengths(NamedTuple):
    """How many to show of each kind of entry. Themes are all shown, and take the place of key points."""

    key_points: int
    premises: int
    contested: int
    unanswered: int
    concessions: int


@dataclass
class Counts:
    """The size of one or more threads."""

    sizes: Counter[str] = field(default_factory=Counter)
    polarities: Counter[str] = field(default_factory=Counter)

    def add(self, thread: Thread) -> None:
        self.sizes.update(post=len(thread.posts), link=len(thread.links))
        self.sizes.update("premise" if unit.role == "premise" else "claim" for unit in thread.units)
        self.polarities.update(post.polarity for post in thread.posts if post.parent is not None and post.polarity)

    def facts(self, people: int = 0) -> list[str]:
        size = counted(self.sizes["post"], "post") + (f" by {counted(people, 'person')}" if people else "")
        layers = [counted(self.sizes[noun], noun) for noun in ("claim", "premise", "link") if self.sizes[noun]]
        facts = [", ".join([size, *layers])]
        if self.polarities:
            facts.append("Replies: " + ", ".join(f"{self.polarities[name]:,} {name}" for name in POLARITIES))
        return facts


class Digest:
    """Every text that this gives out is one printable line, and every address is a web address."""

    def __init__(self, thread: Thread) -> None:
        self.thread = thread
        self.insight: Insight = insight_of(thread)
        self.posts = {post.id: post for post in thread.posts}
        subject = self.insight.subject
        untitled = "Comments with no opening post" if thread.flat else "Replies to a missing post"
        has_opening = any(post.parent is None and post.text.strip() for post in thread.posts)
        fallback = one_line(thread.id) if has_opening or len(thread.posts) == 1 else untitled
        self.title = one_line(thread.title or "") or (self.said(subject).text if subject else fallback)
        self.url = web_address(thread.url)
        counts = Counts()
        counts.add(thread)
        self.facts = counts.facts(len(authors_in(thread.posts)))

    def sections(self, lengths: Lengths) -> list[Section]:
        insight = self.insight
        themes = [self._theme(theme) for theme in insight.themes if self.posts.keys() & theme.posts]
        key_points = [] if themes else insight.key_points[: lengths.key_points]
        points = [self._key_point(point, lengths.premises) for point in key_points]
        shown = [said for point in themes + points for said in (point.lead, *point.under)]
        disputes = [self._dispute(dispute) for dispute in insight.contested]
        contested = unmet(disputes, shown, lengths.contested)
        skipped = contested != disputes[: len(contested)]
        unanswered = (
            Entry(self.said(attack.target), [self.said(attack.reply, "attack", "attack")])
            for attack in insight.unanswered
            if all(attack.target != dispute.lead.quote for dispute in contested)
        )
        concessions = [
            Entry(self.said(given.target), [self.said(given.reply, _GIVING[given.kind], "support")])
            for given in insight.concessions[: lengths.concessions]
        ]
        sections = [
            Section("themes", "What it is about", themes, [self._coverage()]),
            Section("key_points", "Key points", points),
            Section("contested", "Most contested" + (", besides those above" if skipped else ""), contested),
            Section("unanswered", "Attacks that nobody answered", unmet(unanswered, shown, lengths.unanswered)),
            Section("concessions", "Concessions", concessions),
        ]
        return [section for section in sections if section.entries]

    def said(self, quote: Quote, label: str = "", tone: Side | None = None) -> Said:
        post = self.posts[quote.post]
        author = one_line(post.author or "", NAME_CHARACTERS) or None
        return Said(quote, one_line(post.text[quote.start : quote.end]), author, web_address(post.url), label, tone)

    def _theme(self, theme: Theme) -> Entry:
        first = next(self.posts[post] for post in theme.posts if post in self.posts)
        quote = theme.quote or Quote(post=first.id, start=0, end=len(first.text))
        under = [self.said(theme.answer, "answer", "attack")] if theme.answer else []
        size = f"{counted(theme.people, 'person')} in " * bool(theme.people) + counted(len(theme.posts), "post")
        divided = f"; {theme.disputed_by:,} of them disagreed with another" * bool(theme.disputed_by)
        return Entry(self.said(quote), under, size + divided, name=one_line(theme.name, THEME_CHARACTERS))

    def _coverage(self) -> str:
        themes, replies = self.insight.themes, sum(bool(it.parent and it.text.strip()) for it in self.thread.posts)
        makers = sorted({one_line(theme.by) for theme in themes if theme.by and theme.by != OURS})
        covered = f"{sum(len(theme.posts) for theme in themes):,} of {counted(replies, 'reply')}"
        how = f"Named by {' and '.join(makers)}." if makers else "Names, groups and sizes are approximate."
        return f"{'This theme covers' if len(themes) == 1 else f'These {len(themes)} themes cover'} {covered}. {how}"

    def _key_point(self, point: KeyPoint, premises: int) -> Entry:
        under = [self.said(premise, "reason")._replace(author=None) for premise in point.premises[:premises]]
        under += [self.said(point.rebuttal, "rebuttal", "attack")] if point.rebuttal else []
        breadth = [f"raised by {counted(point.authors, 'person')}"] if point.authors > 1 else []
        return Entry(self.said(point.quote), under, ", ".join([*breadth, *_reactions(point)]), point.side)

    def _dispute(self, dispute: Dispute) -> Entry:
        under = [self.said(attack, "attack", "attack") for attack in dispute.attacks[:1]]
        under += [self.said(dispute.defence, "comeback", "support")] if dispute.defence else []
        if not dispute.defence:
            under += [self.said(support, "support", "support") for support in dispute.supports[:1]]
        length = [f"argued over {dispute.posts:,} replies"] if dispute.posts > dispute.attackers else []
        return Entry(self.said(dispute.claim), under, ", ".join([*_reactions(dispute), *length]))


_GIVING = {"delta": "delta", "words": "conceded"}
_PLURALS = {"person": "people", "reply": "replies"}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else _PLURALS.get(noun, noun + 's')}"


def one_line(text: str, length: int = QUOTE_CHARACTERS) -> str:
    """The text as one line of printable characters, cut at a word if it is long."""
    text = " ".join(_UNPRINTABLE.sub(" ", text).split())
    return text if len(text) <= length else text[:length].rsplit(" ", 1)[0] + "…"


def _reactions(point: KeyPoint | Dispute) -> Iterator[str]:
    counts = ((point.attackers, "disputed"), (point.supporters, "backed"))
    if reactions := [f"{verb} by {count:,}" for count, verb in counts if count]:
        # People answer a comment, which may say more than is quoted.
        yield "its comment was " + " and ".join(reactions)


def unmet(entries: Iterable[Entry], shown: list[Said], length: int) -> list[Entry]:
    """The first entries whose words the reader has not met yet, even in part. They are added to `shown`."""
    fresh: list[Entry] = []
    for entry in entries:
        own = [entry.lead, *entry.under]
        if len(fresh) < length and not any(said.repeats(other) for said in own for other in shown):
            fresh.append(entry)
            shown += own
    return fresh


def web_address(url: str | None) -> str | None:
    """The address in a form that is safe to link to, if it is on the web."""
    if url and url.lower().startswith(("https://", "http://")):
        return percent_encode(url, safe="%/:?#@&=+,;!$~", errors="replace")
    return None
