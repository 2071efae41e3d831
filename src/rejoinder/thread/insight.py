"""The part of a document that says what the thread argues about. Every list is ranked, best first."""

from typing import Literal

from pydantic import Field

from rejoinder.thread.overview import Overview
from rejoinder.thread.quote import Quote as Quote
from rejoinder.thread.record import Record
from rejoinder.thread.statements import Camp as Camp
from rejoinder.thread.statements import Statement


class Stance(Record):
    """The chances that a post is for and against the root. What is left is the chance that it is neither."""

    pro: float
    con: float


class Theme(Record):
    """One of the things that a discussion is about. A post is in one theme at most."""

    id: str | None = Field(default=None, description="Stays the same while the thread grows or is corrected.")
    name: str
    posts: list[str] = Field(description="In the thread's order.")
    people: int = Field(default=0, description="How many people wrote those posts.")
    quote: Quote | None = None
    answer: Quote | None = Field(default=None, description="The best reply against the words of `quote`.")
    disputed_by: int = Field(default=0, description="How many people replied against another's post in the theme.")
    by: str | None = Field(default=None, description="Who grouped and named it: 'rejoinder', an LLM, or 'person'.")


class KeyPoint(Record):
    """Claims that say the same thing, shown by the best of them."""

    quote: Quote
    side: Camp | None = Field(default=None, description="Toward the root. Set only where the thread is two-sided.")
    authors: int = Field(description="How many people made the point.")
    echoes: list[Quote] = Field(default_factory=list, description="The other claims of the group.")
    premises: list[Quote] = Field(default_factory=list, description="Reasons that the quoted author gave.")
    rebuttal: Quote | None = Field(default=None, description="The best reply against the words of `quote`.")
    supporters: int = Field(default=0, description="How many people replied in support of its comment.")
    attackers: int = Field(default=0, description="How many people replied against its comment.")


class Dispute(Record):
    """A contested claim, with the strongest replies on each side of it."""

    claim: Quote
    attacks: list[Quote]
    supports: list[Quote] = Field(default_factory=list)
    defence: Quote | None = Field(default=None, description="The strongest reply against the first attack.")
    attackers: int = Field(description="How many people replied against its comment.")
    supporters: int = Field(default=0, description="How many people replied in support of its comment.")
    posts: int = Field(description="How many posts the disagreement below the claim runs to.")


class Exchange(Record):
    """A reply and what it answers."""

    reply: Quote
    target: Quote


class Concession(Exchange):
    """`reply` gives ground to `target`: with a Change My View delta, or in words such as "you're right"."""

    kind: Literal["delta", "words"]


class Insight(Record):
    """What follows from a thread's labels."""

    basis: str | None = Field(default=None, description="A checksum of the posts and labels that this follows from.")
    subject: Quote | None = Field(default=None, description="The main claim or the headline.")
    two_sided: bool = Field(default=False, description="Whether the root takes a position to be for or against.")
    overview: Overview | None = None
    failures: list[str] = Field(default_factory=list, description="What an LLM was asked for and did not give.")
    statements: list[Statement] = Field(default_factory=list)
    divisive: list[Quote] = Field(default_factory=list, description="Claims that would make good statements.")
    themes: list[Theme] = Field(default_factory=list, description="Largest first, in people.")
    themes_from: int | None = Field(default=None, description="How many replies there were when those were grouped.")
    key_points: list[KeyPoint] = Field(default_factory=list)
    contested: list[Dispute] = Field(default_factory=list)
    unanswered: list[Exchange] = Field(
        default_factory=list, description="Attacks that drew no reply, or only agreement."
    )
    concessions: list[Concession] = Field(default_factory=list)
    stance: dict[str, Stance] = Field(
        default_factory=dict, description="By post id. A reply with no chance of being on either side is left out."
    )
    strength: dict[str, float] = Field(
        default_factory=dict,
        description="By unit id, from 0 to 1: standing within this thread, not truth. It is 0.5 until answered.",
    )
