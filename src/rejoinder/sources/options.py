"""What a caller can say about reading."""

import logging
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from rejoinder.errors import RejoinderError


@dataclass(frozen=True)
class Layout:
    """A table's columns, its first rows, and the column that was taken for each meaning."""

    name: str
    columns: list[str]
    rows: list[list[str]]
    chosen: dict[str, str]


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keyword arguments of `read`, `read_stream`, `read_url` and `Poller`."""

    format: str | None = None
    """A name from `formats.NAMES`. By default the content or the link decides."""
    encoding: str | None = None
    """By default UTF-8, or what a byte-order mark says."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """A table's own names for its columns, such as {"text": "Kommentar"}. "none" says that it has no such column."""
    opening: str | None = None
    """The question or post that a thread answers, where the source lacks it."""
    threads: Collection[str] = ()
    """Give only the threads with these ids."""
    max_bytes: int | None = None
    """Refuse a file that is larger than this once it is decompressed."""
    max_posts: int | None = None
    """Refuse a file as soon as it has given more posts than this."""
    fetch_limit: int | None = None
    """The most posts to fetch for a thread or a search. By default 500 on X, which charges, and 50,000 elsewhere."""
    stories: int = 30
    """How many stories to take from a Hacker News list."""
    since: str | None = None
    until: str | None = None
    """The range of an X search, as ISO 8601 dates or times."""
    use_keys: bool = True
    """Whether platforms' keys are taken from the environment. A service for strangers should not spend them."""
    max_wait: float = 960
    """The most seconds to wait for a rate limit to end. Past it the thread is given with its gaps."""
    on_error: Callable[[RejoinderError], None] | None = None
    """Takes each broken record, file or link, and reading goes on. Without it the first one raises."""
    on_note: Callable[[str], None] = logging.getLogger("rejoinder.sources").info
    """Takes what the user should know but is no failure: a price, a wait, a skipped file."""
    on_table: Callable[[Layout], None] | None = None
    """Takes each table as it was understood, even one that is then refused."""

    def report(self, error: RejoinderError) -> None:
        if self.on_error is None:
            raise error from None
        self.on_error(error)
