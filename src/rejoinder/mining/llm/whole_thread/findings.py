"""Reading what an LLM answered about a thread."""

import json
from collections.abc import Mapping, Sequence

from pydantic import BaseModel, Field

from rejoinder.mining.llm.answers import Answer
from rejoinder.mining.thread_stages import Placing
from rejoinder.thread import Post
from rejoinder.thread.statements import Position


class Named(BaseModel):
    name: str
    posts: list[int] = []


class Camps(BaseModel):
    text: str = ""
    for_: set[int] = Field(default=set(), alias="for")
    against: set[int] = set()

    def side_of(self, post: int) -> Position:
        pro, con = post in self.for_, post in self.against
        return "neither" if pro == con else "for" if pro else "against"


class Draft(BaseModel):
    """A sentence that has not been checked."""

    text: str = ""
    posts: list[int] = []
    quote: str = ""


class Findings(BaseModel):
    """Every field that any stage asks for."""

    themes: list[Named] = []
    proposed: list[Camps] = []
    sorted: dict[str, list[int]] = {}
    sides: dict[str, Camps] = {}
    overview: list[Draft] = []


def findings_in(answer: Answer) -> Findings | None:
    try:
        data, _ = json.JSONDecoder(strict=False).raw_decode(answer.text, answer.text.index("{", answer.start))
        return Findings.model_validate(data)
    except (ValueError, RecursionError):
        return None


def placings(asked: Mapping[int, Post], themes: Sequence[Sequence[int]], sides: Sequence[Camps]) -> dict[str, Placing]:
    """By post id. A number that was not asked about is ignored, and a post in two themes stays in the first."""
    theme_of = {number: place for place, numbers in reversed(list(enumerate(themes))) for number in numbers}
    return {
        post.id: Placing(theme_of.get(number), [camps.side_of(number) for camps in sides])
        for number, post in asked.items()
    }
