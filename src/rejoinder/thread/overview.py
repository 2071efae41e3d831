"""The few sentences that an LLM wrote about a thread."""

from collections.abc import Iterable, Mapping
from hashlib import sha256

from pydantic import Field
from pydantic_core import to_json

from rejoinder.thread.quote import Quote
from rejoinder.thread.record import Record


class Sentence(Record):
    """One written sentence, and the posts that it rests on."""

    text: str
    posts: list[str] = Field(description="The posts that it cites.")
    quote: Quote | None = Field(default=None, description="Words of one of them that the writer gave as evidence.")
    basis: str | None = Field(default=None, description="A checksum of those posts' texts.")


class Overview(Record):
    """About 150 words. They are an LLM's own, and no participant's."""

    by: str = Field(description="The LLM that wrote it.")
    sentences: list[Sentence]
    dropped: int = Field(
        default=0, description="How many more sentences failed a check, or lost a post that they cite."
    )
    read: int = Field(default=0, description="How many posts with text the thread had when it was written.")

    def within(self, texts: Mapping[str, str]) -> "Overview | None":
        """The sentences whose posts are all among these, by id, and unchanged."""
        kept = [it for it in self.sentences if it.basis == checksum(texts.get(post, "") for post in it.posts)]
        dropped = self.dropped + len(self.sentences) - len(kept)
        return self.model_copy(update={"sentences": kept, "dropped": dropped}) if kept else None


def checksum(texts: Iterable[str]) -> str:
    return sha256(to_json(list(texts))).hexdigest()[:8]
