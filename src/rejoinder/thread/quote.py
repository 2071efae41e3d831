"""Words of a post that an insight shows."""

from pydantic import Field

from rejoinder.thread.record import Record


class Quote(Record):
    """The code points `start` to `end` of a post's text. They are whole sentences, so may differ from the unit's."""

    post: str
    start: int
    end: int
    unit: str | None = Field(default=None, description="The unit that it shows, where the thread has units.")
