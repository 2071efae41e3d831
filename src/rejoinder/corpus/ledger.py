"""Where every post of the dumps went."""

from collections import Counter
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field

REJECTS = "rejects.jsonl"

REPEATED = "repeated"
CONTEXT = "context"
BROKEN = "broken"
NO_POST = "no_post"

_REASONS = {
    REPEATED: "as repeats of another record",
    CONTEXT: "that only came along with a post of another thread",
    NO_POST: "as reposts or notices",
    BROKEN: "in rejected threads",
}


class Reject(BaseModel):
    """A line of the rejects file: a record, the rest of a file, or a thread."""

    source: str | None = None
    place: str | None = None
    thread: str | None = None
    reason: str
    text: str | None = None

    def to_line(self) -> bytes:
        return self.model_dump_json(exclude_none=True).encode() + b"\n"


class Ledger(BaseModel):
    """Once a run has finished, `read + placeholders == written + sum(left_out.values())`."""

    read: int = 0
    placeholders: int = 0
    """Posts that the dumps lack but that others reply to."""
    written: int = 0
    left_out: Counter[str] = Field(default_factory=Counter)
    """Posts, by the name of the filter or other reason."""
    threads: int = 0
    rejects: int = 0
    damaged: list[str] = Field(default_factory=list)
    """Files that could not be read to their end."""

    def add(self, other: Self) -> None:
        for name, value in other:
            setattr(self, name, getattr(self, name) + value)

    def removals(self) -> list[str]:
        return [
            f"{counted(count, 'post')} {_REASONS.get(reason) or 'by --' + reason.replace('_', '-')}"
            for reason, count in sorted(self.left_out.items())
        ]

    def report(self, folder: Path) -> list[str]:
        lines = [f"Read {counted(self.read, 'post')}"]
        if self.placeholders:
            lines.append(f"  added {counted(self.placeholders, 'placeholder')} for posts that the dumps lack")
        lines += (f"  left out {removal}" for removal in self.removals())
        lines.append(f"Wrote {counted(self.written, 'post')} in {counted(self.threads, 'thread')} to {folder}")
        if self.rejects:
            lines.append(
                f"Rejected {counted(self.rejects, 'part')} of the input; the reasons are in {folder / REJECTS}"
            )
        return lines


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
