"""The options for reading sources, and the stream of threads that they give."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from rejoinder.cli.bundles import Values, bundle
from rejoinder.errors import InputError, RejoinderError

if TYPE_CHECKING:
    from rejoinder.thread import Thread

_SHOWN_PROBLEMS = 20
_COLUMNS = ("id", "parent", "text", "author", "thread", "title", "time", "votes")


def _count(flag: str, text: str, least: int = 0, **more: Any) -> click.Option:
    return click.Option([flag], type=click.IntRange(least), metavar="N", help=text, **more)


FORMAT = click.Option(
    ["--from", "format"],
    metavar="FORMAT",
    help="The sources' format, if it is not recognised: document, hackernews, reddit, x, bluesky, mastodon, "
    "discourse, lobsters, github, youtube, slack, discord, mail, polis, convokit, arguebuf, aif, argdown, kialo, brat, "
    "pairs, table, text or corpus.",
)
ENCODING = click.Option(["--encoding"], metavar="NAME", help="The files' encoding, if not UTF-8, such as cp1252.")
THREADS = click.Option(["--thread", "threads"], multiple=True, metavar="ID", help="Take only this thread. Repeatable.")
OPENING = click.Option(
    ["--opening"], metavar="TEXT", help="The question or post that the comments answer, where the source lacks it."
)
COLUMNS = [
    click.Option([f"--{column}-column"], metavar="NAME", help=f"A table's {column} column, or none.")
    for column in _COLUMNS
]
FETCHING = [
    _count("--fetch-limit", "The most posts to fetch for a link.  [default: 500 on X, 50000 elsewhere]", 1),
    _count("--stories", "Stories to take from a Hacker News list.  [default: 30]", 1),
    click.Option(["--since"], metavar="DATE", help="The start of an X search, such as 2025-03-01."),
    click.Option(["--until"], metavar="DATE", help="The end of an X search, not included."),
]
# The values are `Filters`' arguments.
FILTERS = [
    _count("--min-chars", "Remove shorter replies, with theirs."),
    _count("--min-interactions", "Remove replies with fewer votes, replies and reposts, with theirs."),
    _count("--min-depth", "Remove branches that end sooner."),
    _count("--min-posts", "Skip threads that have fewer posts left."),
    _count("--max-posts", "Skip threads that have more posts left."),
    click.Option(["--min-score"], type=int, metavar="N", help="Skip threads whose opening post has fewer votes."),
    _count("--min-replies", "Skip threads that have fewer replies on their platform."),
    _count("--max-replies", "Skip threads that have more replies on their platform."),
    click.Option(["--language"], metavar="TAGS", help="Remove posts in other languages than these, such as en,de."),
]

reading_options = bundle("reading", FORMAT, ENCODING, THREADS, OPENING, *COLUMNS, *FETCHING, *FILTERS)


@contextmanager
def reading_threads(sources: Sequence[str], reading: Values) -> Iterator[Iterator[Thread]]:
    """Yield every thread of every source. Broken records are reported, and fail the command once the block ends.

    If there is no thread at all, the stream raises, so that no output is replaced by an empty one.
    """
    from rejoinder.sources import read
    from rejoinder.sources.filters import Filters

    filters = Filters(**{str(option.name): reading.get(str(option.name)) for option in FILTERS})
    problems = _Problems()

    def threads() -> Iterator[Thread]:
        count = 0
        for thread in filters.pipe(read(sources, **source_options(reading), on_error=problems.add)):
            count += 1
            yield thread
        for line in filters.report():
            say(line)
        if not count and filters.removed:
            raise InputError("the filters removed every thread; loosen them")
        if not count:
            raise problems.pop() or InputError("there are no posts in the source; check it")

    try:
        yield threads()
    except BaseException:
        problems.flush()
        raise
    if last := problems.pop():
        left_out = "This was" if problems.count == 1 else f"This and {problems.count - 1:,} more were"
        raise InputError(f"{last}. {left_out} left out, and the rest was read.")


def source_options(reading: Values) -> Values:
    """The keyword arguments for `read`, `read_url` or `Poller` that the options give."""
    options = (FORMAT, ENCODING, THREADS, OPENING, *FETCHING)
    named = {str(option.name): reading.get(str(option.name)) for option in options}
    columns = {column: name for column in _COLUMNS if (name := reading.get(f"{column}_column"))}
    return {name: value for name, value in named.items() if value is not None} | {"columns": columns, "on_note": say}


def say(line: str) -> None:
    """Print a line on standard error. It may quote files and servers, whose text must not steer the terminal."""
    click.echo(printable(line), err=True)


def printable(line: str) -> str:
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in line)


class _Problems:
    """Prints problems one behind, so that the last can be the command's own error."""

    def __init__(self) -> None:
        self.count = 0
        self._latest: RejoinderError | None = None

    def add(self, error: RejoinderError) -> None:
        self.flush()
        self.count += 1
        self._latest = type(error)(printable(str(error)))

    def pop(self) -> RejoinderError | None:
        latest, self._latest = self._latest, None
        return latest

    def flush(self) -> None:
        if (latest := self.pop()) and self.count <= _SHOWN_PROBLEMS + 1:
            say(f"Error: {latest}" if self.count <= _SHOWN_PROBLEMS else "Further errors are only counted.")
