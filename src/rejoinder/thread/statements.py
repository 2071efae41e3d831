"""Who is on which side of a statement, and how many."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field, SerializerFunctionWrapHandler, model_serializer

from rejoinder.thread.quote import Quote
from rejoinder.thread.record import Record

Camp = Literal["for", "against"]
Position = Literal["for", "against", "neither"]
Basis = Literal["model", "llm", "checks", "votes", "labels"]
Chance = Annotated[float, Field(ge=0, le=1)]

MAX_STATEMENT_CHARACTERS = 300
MAX_STATEMENTS = 20

CAMPS: tuple[Camp, ...] = ("for", "against")
POSITIONS: tuple[Position, ...] = (*CAMPS, "neither")


class _Sided(Record):
    """Has a field `for_`, which is `for` in the document."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)


class Estimate(Record):
    """A figure and its 90% interval."""

    value: float
    low: float
    high: float


class Count(_Sided):
    """How many people are on each side."""

    people: int = Field(description="How many people wrote something. The rest of them take neither side.")
    for_: Estimate = Field(validation_alias="for", serialization_alias="for")
    against: Estimate
    share: Estimate = Field(description="From 0 to 1: those who are for, among those on a side.")
    leader: Camp | None = Field(default=None, description="Set only where the share's interval leaves out a half.")
    rests_on: Basis
    checks: int = Field(default=0, description="How many people a person has checked.")
    declared: int = Field(default=0, description="How many people cast a vote in so many words.")
    declared_for: int = Field(default=0, description="How many of those voted for.")
    unnamed: int = Field(default=0, description="How many of the people are single posts with no author.")
    unread: int = Field(default=0, description="How many people wrote nothing that the model could read.")


class Check(Record):
    """A person's answer about one participant of the random sample."""

    post: str = Field(description="A post of that participant.")
    side: Position


class Statement(_Sided):
    """A sentence to be for or against. `chances`, `llm_sides` and `checks` are evidence, and the rest follows."""

    text: str
    for_: list[str] = Field(default_factory=list, validation_alias="for", serialization_alias="for")
    against: list[str] = Field(default_factory=list)
    neither: list[str] = Field(default_factory=list, description="Only in true labels.")
    by: str | None = Field(default=None, description="The model that read the posts, or 'person'. None in a corpus.")
    opening: bool = Field(default=False, description="Nobody asked for it: it is the opening post's position.")
    proposed: bool = Field(default=False, description="Nobody asked for it: the LLM wrote it.")
    count: Count | None = None
    sure: list[str] = Field(default_factory=list, description="The posts whose side is right nine times in ten.")
    quotes: list[Quote] = Field(default_factory=list, description="The best words of sure posts, best first.")
    chances: dict[str, tuple[Chance, Chance]] = Field(
        default_factory=dict, description="By post id, the model's chances of for and against, from that post alone."
    )
    llm: str | None = Field(default=None, description="The LLM that gave `llm_sides`.")
    llm_sides: dict[str, Position] = Field(default_factory=dict, description="By post id. They outrank `chances`.")
    checks: list[Check] = Field(default_factory=list)

    @property
    def sides(self) -> dict[str, Position]:
        """By post id, the side of each post that is on a list."""
        lists = self.for_, self.against, self.neither
        return {post: side for side, posts in zip(POSITIONS, lists, strict=True) for post in posts}

    @property
    def is_labelled(self) -> bool:
        """Whether its lists came with a corpus or from a person, and so are the truth."""
        return self.by == "person" or (self.by is None and bool(self.for_ or self.against or self.neither))

    @model_serializer(mode="wrap")
    def _with_both_sides(self, dump: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        # A return type would replace the fields in the JSON schema.
        return {"text": self.text, "for": [], "against": []} | dump(self)
