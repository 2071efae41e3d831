"""Writing threads in the formats of the field."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from rejoinder.errors import InputError
from rejoinder.export.destinations import Destination, FileNames, OnReplace
from rejoinder.export.formats import FORMATS, LEVELS, Format, Level, checked_level, format_named
from rejoinder.thread import Thread

__all__ = ["FORMATS", "LEVELS", "Format", "Level", "file_name", "format_named", "to_bytes", "write"]


def write(
    threads: Thread | Iterable[Thread],
    path: str | Path | None,
    *,
    to: str | None = None,
    level: str = "post",
    anonymize: bool = False,
    on_replace: OnReplace | None = None,
) -> list[Path]:
    """Write threads, and return the files written. If anything fails, what was at `path` stays as it was.

    Args:
        path: A file, compressed if it ends in .gz, .bz2, .xz or .zst; a folder (one that exists, or a name that
            ends in a slash), which gets a file for each thread; or "-" or None for standard output.
        to: A name in `FORMATS`. By default the extension decides.
        level: What graphs and tables are made of: "post", or "unit" for claims and premises.
        anonymize: Replace authors, and the mentions and links that name them.
        on_replace: Called with each existing file, just before the result takes its place.
    """
    destination = Destination(path, to, on_replace)
    prepared = _prepared(threads, destination.format, level, anonymize)
    return destination.write(_at_least_one(prepared), checked_level(level))


def to_bytes(threads: Thread | Iterable[Thread], to: str, *, level: str = "post", anonymize: bool = False) -> bytes:
    """What `write` would put in a file."""
    format = format_named(to)
    return b"".join(format.pieces(_prepared(threads, format, level, anonymize), checked_level(level)))


def file_name(thread: Thread, to: str) -> str:
    """A name for a download of the thread. It is plain ASCII, and safe in a path or a header."""
    return FileNames().take(thread) + format_named(to).extension


def _prepared(threads: Thread | Iterable[Thread], format: Format, level: str, anonymize: bool) -> Iterable[Thread]:
    threads = map(_refreshed, [threads] if isinstance(threads, Thread) else threads)
    if level == "unit" and format.has_levels:
        threads = _expecting_units(threads)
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


def _expecting_units(threads: Iterable[Thread]) -> Iterator[Thread]:
    found = False
    for thread in threads:
        found = found or bool(thread.units)
        yield thread
    if not found:
        raise InputError("there are no claims or premises to write; find them with `rejoinder mine`, or use level post")
