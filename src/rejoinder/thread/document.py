"""The nouns of a thread document."""

from collections.abc import Iterable
from importlib import import_module
from typing import Annotated, Any, Literal

from pydantic import Field
from pydantic_core import to_json

from rejoinder.thread.insight import Insight
from rejoinder.thread.record import Record

VERSION = 1

Side = Literal["support", "attack"]
Polarity = Literal["support", "attack", "neutral"]
Role = Literal["main_claim", "claim", "premise"]
Kind = Literal["support", "agreement", "partial_agreement", "rebuttal", "undercutter", "partial_attack"]
Probability = Annotated[float, Field(ge=0, le=1)]

POLARITIES: tuple[Polarity, ...] = ("support", "attack", "neutral")
KIND_POLARITY: dict[Kind, Side] = {
    "support": "support",
    "agreement": "support",
    "partial_agreement": "support",
    "rebuttal": "attack",
    "undercutter": "attack",
    "partial_attack": "attack",
}
PERSON = "person"
SOURCE = "source"


class Post(Record):
    """A submission or a reply."""

    id: str
    parent: str | None
    parent_by: str | None = Field(default=None, description="Who chose the parent: a model, 'person' or 'source'.")
    within: str | None = Field(default=None, description="The source says only that it is somewhere below this post.")
    author: str | None = None
    text: str
    time: str | None = Field(default=None, description="When it was posted, in ISO 8601 and UTC.")
    votes: int | None = None
    agrees: int | None = Field(default=None, description="How many voted that they agree, where the platform asks.")
    disagrees: int | None = None
    url: str | None = None
    language: str | None = Field(default=None, description="The platform's language tag.")
    missing: str | None = Field(default=None, description="Why this is a placeholder, such as 'deleted'.")
    argumentative: bool = Field(default=True, description="False leaves this post and its replies out of mining.")
    polarity: Polarity | None = Field(default=None, description="The stance toward the parent.")
    scores: dict[Polarity, Probability] | None = None
    unjudged: str | None = Field(default=None, description="Why there is no polarity.")
    by: str | None = Field(default=None, description="Who judged it or left it out: a model's name, or 'person'.")
    dismissed: list[tuple[int, int]] = Field(
        default_factory=list, description="The `start` and `end` of words that a person said are no claim or premise."
    )


class Unit(Record):
    """A claim or a premise: the code points `start` to `end` of a post's text."""

    id: str
    post: str
    start: int
    end: int
    role: Role
    score: Probability | None = None
    by: str | None = None
    unlinked: bool = Field(default=False, description="A person said that it links to nothing.")


class Link(Record):
    """The unit `source` supports or attacks the unit `target`."""

    source: str
    target: str
    polarity: Side
    kind: Kind | None = None
    score: Probability | None = None
    by: str | None = None


class Gap(Record):
    """Posts of the discussion that the document does not hold."""

    reason: str
    count: int | None = Field(default=None, description="How many posts, where the platform says.")
    post: str | None = Field(default=None, description="The post that they are under, where that is known.")


class Provenance(Record):
    """What mined a thread."""

    model: str
    hash: str
    settings: dict[str, Any] = Field(default_factory=dict)
    unfinished: bool = Field(default=False, description="An LLM's token cap was reached, so some replies went unasked.")


class Thread(Record):
    """One discussion, with the layers that mining has added to it."""

    version: int = VERSION
    id: str
    title: str | None = None
    url: str | None = None
    platform: str | None = None
    flat: bool = Field(default=False, description="The source gave no reply links, so posts are in time order.")
    posts: list[Post]
    gaps: list[Gap] = Field(default_factory=list)
    units: list[Unit] = Field(default_factory=list)
    links: list[Link] = Field(default_factory=list)
    insight: Insight | None = None
    mined: Provenance | None = None

    def to_dict(self) -> dict[str, Any]:
        """The document as plain data, without the fields that are not in use."""
        return {"version": self.version} | self.model_dump(exclude_defaults=True)

    def to_json(self) -> bytes:
        """The document as one line of UTF-8."""
        return to_json(self.to_dict())

    def _repr_html_(self) -> str:
        # Notebooks look for this on the object; going by name keeps the document free of the exporters.
        return str(import_module("rejoinder.export.report").notebook_html(self))


def unit_id(post: str, start: int, end: int) -> str:
    """The id of the unit at these offsets, the same on every run."""
    return f"{post}:{start}-{end}"


def is_truth(label: Post | Unit | Link) -> bool:
    """Whether a label came with a corpus or from a person, and so may be trained on and scored against."""
    return label.by in (None, PERSON)


def voice(post: Post) -> tuple[bool, str]:
    """Who speaks. Each post without an author counts as another person."""
    return (True, post.author) if post.author else (False, post.id)


def authors_in(posts: Iterable[Post]) -> set[str]:
    return {post.author for post in posts if post.author}


def has_inferred_parent(post: Post) -> bool:
    """Whether a model worked out whom the post answers."""
    return post.parent_by not in (None, PERSON, SOURCE)
