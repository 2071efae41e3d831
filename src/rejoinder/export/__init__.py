"""Writing threads in the formats of the field."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from rejoinder.errors import InputError
from rejoinder.export.destinations import Destination, FileNames, OnReplace
from rejoinder.export.formats import FORMATS, LEVELS, Format, Level, checked_level, format_named
from rejoinder.extras import needs_extra
from rejoinder.thread import Thread

__all__ = ["FORMATS", "LEVELS", "Format", "Level", "file_name", "format_named", "table", "to_bytes", "write"]

_LACKING = {
    "units": "there are no claims or premises to write; find them with `rejoinder mine`, or use level post",
    "insight": "there are no themes, sides or key points to write; find them with `rejoinder mine`",
}


def write(
    threads: Thread | Iterable[Thread],
    path: str | Path | None,
    *,
    to: str | None = None,
    level: str = "post",
    table: str | None = None,
    anonymize: bool = False,
    on_replace: OnReplace | None = None,
) -> list[Path]:
    """Write threads, and return the files written. If anything fails, what was at `path` stays as it was.

    Args:
        path: A file, compressed if it ends in .gz, .bz2, .xz or .zst; a folder (one that exists, or a name that
            ends in a slash), which gets a file for each thread; or "-" or None for standard output.
        to: A name in `FORMATS`. By default the extension decides.
        level: What graphs and tables are made of: "post", or "unit" for claims and premises.
        table: The table to write as CSV or Parquet, such as "people". "all" fills a folder with a file for each.
        anonymize: Replace authors, and the mentions and links that name them.
        on_replace: Called with each existing file, just before the result takes its place.
    """
    destination = Destination(path, to, on_replace, table)
    prepared = _prepared(threads, destination.format, level, anonymize)
    return destination.write(_at_least_one(prepared), checked_level(level))


def to_bytes(
    threads: Thread | Iterable[Thread],
    to: str,
    *,
    level: str = "post",
    table: str | None = None,
    anonymize: bool = False,
) -> bytes:
    """What `write` would put in a file."""
    format = format_named(to).of_table(table) if table else format_named(to)
    return b"".join(format.pieces(_prepared(threads, format, level, anonymize), checked_level(level)))


def table(
    threads: Thread | Iterable[Thread],
    name: str = "posts",
    *,
    to: Literal["pandas", "polars", "arrow"] = "pandas",
    anonymize: bool = False,
) -> Any:
    """One table of the threads, as a pandas or Polars data frame or an Arrow table.

    A model's labels are often wrong for a single post. Do not use them to judge a person.

    Args:
        name: threads, posts, replies, units, links, themes, statements, sides, key_points, people, positions or
            network.
        anonymize: Replace authors, and the mentions and links that name them.
    """
    from rejoinder.export.tables.arrow import to_arrow
    from rejoinder.export.tables.catalogue import table_named

    if to not in ("pandas", "polars", "arrow"):
        raise InputError(f"{to!r} is not a kind of table; choose from pandas, polars, arrow")
    if isinstance(threads, str | Path):
        raise TypeError("this takes threads, not a path; pass `rejoinder.read(path)`")
    with needs_extra("polars" if to == "polars" else "tables"):
        library = import_module("pyarrow" if to == "arrow" else to)
    rows = to_arrow(_fit_to_show(threads, anonymize), table_named(name))
    return rows if to == "arrow" else rows.to_pandas() if to == "pandas" else library.from_arrow(rows)


def file_name(thread: Thread, to: str) -> str:
    """A name for a download of the thread. It is plain ASCII, and safe in a path or a header."""
    return FileNames().take(thread) + format_named(to).extension


def _prepared(threads: Thread | Iterable[Thread], format: Format, level: str, anonymize: bool) -> Iterable[Thread]:
    threads = _fit_to_show(threads, anonymize)
    if not format.tables:
        return _expecting(threads, "units") if level == "unit" and format.has_levels else threads

    from rejoinder.export.tables.catalogue import MADE_OF

    layer = MADE_OF.get(format.tables[checked_level(level)])
    return _expecting(threads, layer) if layer else threads


def _fit_to_show(threads: Thread | Iterable[Thread], anonymize: bool) -> Iterable[Thread]:
    threads = map(_refreshed, [threads] if isinstance(threads, Thread) else threads)
    if anonymize:
        from rejoinder.export.anonymity import anonymized

        threads = anonymized(threads)
    return threads


def _refreshed(thread: Thread) -> Thread:
    if thread.insight is None:
        return thread
    # Only now, since it loads numpy.
    from rejoinder.insight import refreshed

    return refreshed(thread)


def _at_least_one(threads: Iterable[Thread]) -> Iterator[Thread]:
    """A source that failed must not replace an earlier result with an empty one."""
    threads = iter(threads)
    if (first := next(threads, None)) is None:
        raise InputError("there are no threads, so nothing was written; check the source and any filters")
    yield first
    yield from threads


def _expecting(threads: Iterable[Thread], layer: str) -> Iterator[Thread]:
    found = False
    for thread in threads:
        found = found or bool(getattr(thread, layer))
        yield thread
    if not found:
        raise InputError(_LACKING[layer])
