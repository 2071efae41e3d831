"""What the library says about a thread without opening it."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from pydantic import BaseModel, Field

from rejoinder.export.summary.digest import Digest, one_line
from rejoinder.thread import Polarity, Thread, authors_in

State = Literal["queued", "fetching", "mining", "updating", "ready", "failed"]

_THEMES = 3


def now(plus_seconds: float = 0) -> str:
    return (datetime.now(UTC) + timedelta(seconds=plus_seconds)).isoformat(timespec="seconds")


class Price(BaseModel):
    """In dollars."""

    per_post: float
    most: float = Field(description="What one refresh, or one spell of following, can cost.")


class Listing(BaseModel):
    """A thread of the library, and how far the work on it has come."""

    id: str = Field(description="The library's own id, made from the link or the content.")
    title: str
    link: str | None = Field(default=None, description="Where it is fetched from. An upload has none.")
    file: str | None = Field(default=None, description="The name of the file that it was uploaded in.")
    upload: str | None = Field(default=None, description="A hash of that file.")
    notes: list[str] = Field(default_factory=list, description="What was guessed or skipped in reading that file.")
    platform: str | None = None
    state: State = Field(default="queued", description="While `updating`, the last result can still be corrected.")
    problem: str | None = Field(default=None, description="Why the last fetch or mining failed.")
    note: str | None = Field(default=None, description="What a fetch is waiting for, or why the last one fell short.")
    retry_at: str | None = Field(default=None, description="While the polls of a followed thread fail: the next one.")
    price: Price | None = Field(default=None, description="Only where the platform charges.")
    spent: float = Field(default=0, description="The dollars that all fetches of it have cost, by list prices.")
    following: bool = False
    added: str = Field(default_factory=now)
    checked: str | None = Field(default=None, description="When it was last fetched.")
    posts: int = 0
    people: int = 0
    labelled: int = Field(default=0, description="How many posts the current mining has passed.")
    replies: dict[Polarity, int] = Field(default_factory=dict)
    key_point: str | None = None
    themes: list[str] = Field(default_factory=list, description="The names of the largest.")
    corrections: int = 0
    undone: int = Field(default=0, description="How many more corrections were undone, and can be redone.")
    revision: int = Field(default=0, description="Goes up with each changed fetch, correction and undo.")
    mined_revision: int = Field(default=0, description="The revision that the labels and the summary are for.")

    @property
    def is_busy(self) -> bool:
        return self.state not in ("ready", "failed")


def result_fields(mined: Thread) -> dict[str, Any]:
    """The fields of a listing that follow from a mined thread."""
    digest = Digest(mined)
    points = digest.insight.key_points
    return {
        "title": digest.title,
        "people": len(authors_in(mined.posts)),
        "themes": [one_line(theme.name) for theme in digest.insight.themes[:_THEMES]],
        "replies": dict(Counter(post.polarity for post in mined.posts if post.polarity and post.parent is not None)),
        "key_point": digest.said(points[0].quote).text if points else None,
    }
