"""Making sure that an output takes the place of nothing that cannot be made again."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

import click
from xopen import xopen

from rejoinder.errors import InputError
from rejoinder.export import file_name
from rejoinder.export.destinations import Destination
from rejoinder.export.formats import Format
from rejoinder.files import is_stream
from rejoinder.sources import read
from rejoinder.sources.formats import pairs
from rejoinder.sources.plumbing.inputs import Input
from rejoinder.thread import PERSON, Thread, Tree

_HOLD_LABELS = ("json", "jsonl", "arguebuf", "csv")
_SIGN_OF_LABELS = re.compile(rb'(?:"|,)person(?:\\?"|,)|"(?:argumentative|dismissed|unlinked|checks)')
_CHUNK = 2**20


class Guard:
    """Keeps a copy of a replaced file if it is a source, or holds a person's labels that the output lacks.

    A copy would undo `--anonymize`, so with that such a file is refused.
    """

    def __init__(self, destination: Destination, sources: Iterable[str], *, anonymize: bool) -> None:
        self._sources = list(sources)
        self._anonymize = anonymize
        self._writes_labels = _holds_labels(destination.format)
        self._written: set[tuple[object, ...]] = set()
        self._copies: list[tuple[str, Path]] = []
        if anonymize and destination.path and is_source(destination.path, self._sources):
            self._refuse(destination.path, "its source")

    def passing(self, threads: Iterable[Thread]) -> Iterator[Thread]:
        for thread in threads:
            if self._writes_labels:
                self._written.update(persons_labels(thread))
            yield thread

    def before_replacing(self, path: Path) -> None:
        if is_source(path, self._sources):
            loss = "its source"
        elif any(label not in self._written for thread in labelled_in(path) for label in persons_labels(thread)):
            loss = "a person's labels"
        elif _is_filled_sheet(path):
            loss = "a coder's labels"
        else:
            return
        if self._anonymize:
            self._refuse(path, loss)
        names = (Path(f"{path}{f'.{number}' if number > 1 else ''}.bak") for number in count(1))
        self._copies.append((loss, Path(shutil.copy2(path, next(it for it in names if not os.path.lexists(it))))))

    def report(self) -> None:
        if self._copies:
            loss, copy = self._copies[0]
            more = f", and {len(self._copies) - 1:,} more likewise" if len(self._copies) > 1 else ""
            click.echo(f"The output replaced {loss}. The original is kept as {copy}{more}", err=True)

    def _refuse(self, path: Path, loss: str) -> None:
        raise InputError(f"{path}: the anonymised output would replace {loss}; name another file or folder with -o")


def is_source(path: Path, sources: Iterable[str]) -> bool:
    """Whether a file or folder is one of the sources, or lies in one."""
    if not path.exists() or is_stream(path):
        return False
    real = path.resolve()
    given = {os.path.realpath("/dev/stdin" if source == "-" else source) for source in sources}
    return not given.isdisjoint(map(str, (real, *real.parents)))


def with_labels_at(destination: Destination, threads: Iterable[Thread]) -> Iterator[Thread]:
    """The threads, with the labels that a person gave them in the file that is about to be replaced.

    A thread that has labels of its own is left as it is.
    """
    from rejoinder.live.corrections import corrected, corrections_in

    def held_in(path: Path) -> dict[object, Thread]:
        return {key: thread for thread in labelled_in(path) for key in (_opening(thread), thread.id)}

    path, format = destination.path, destination.format.name
    if path is None or not _holds_labels(destination.format):
        yield from threads
        return
    held = held_in(path)
    for thread in threads:
        if destination.is_folder:
            held = held_in(path / file_name(thread, format))
        earlier = held and (held.get(thread.id) or held.get(_opening(thread)))
        if earlier and not (thread.units or any(post.polarity for post in thread.posts)):
            corrections = corrections_in(earlier)
            thread, lapsed = corrected(thread, corrections)
            click.echo(f"Keeping {len(corrections) - len(lapsed):,} of a person's labels from {path}", err=True)
        yield thread


def _holds_labels(format: Format) -> bool:
    return format.name in _HOLD_LABELS and (not format.tables or format.tables["post"] == "posts")


def _opening(thread: Thread) -> tuple[tuple[str, str], ...]:
    """What a table keeps as it grows, though its id changes."""
    return tuple((post.id, post.text) for post in thread.posts[:2])


def labelled_in(path: Path) -> Iterator[Thread]:
    """The threads of a file that have labels by a person."""
    if path.is_file() and not is_stream(path) and _may_hold_labels(path):
        yield from (thread for thread in read(path, on_error=lambda _: None) if any(persons_labels(thread)))


def persons_labels(thread: Thread) -> Iterator[tuple[object, ...]]:
    """Each names its words and not their offsets, which an edit above them moves."""
    for post in thread.posts:
        if post.by == PERSON and post.polarity:
            yield thread.id, post.id, post.polarity
        if post.parent_by == PERSON:
            yield thread.id, post.id, "parent", post.parent
        yield from ((thread.id, post.id, "dismissed", post.text[start:end]) for start, end in post.dismissed)
        if not post.argumentative:
            yield thread.id, post.id
    for statement in thread.insight.statements if thread.insight else ():
        yield from ((thread.id, statement.text, check.post, check.side) for check in statement.checks)
        if statement.by == PERSON:
            yield from ((thread.id, statement.text, *side) for side in statement.sides.items())
    for theme in thread.insight.themes if thread.insight else ():
        if theme.by == PERSON:
            yield thread.id, "theme", theme.name
    tree = Tree(thread)

    def words(unit: str) -> tuple[str, str]:
        return tree.units[unit].post, tree.text_of(tree.units[unit])

    yield from ((thread.id, words(unit.id), unit.role) for unit in thread.units if unit.by == PERSON)
    yield from ((thread.id, words(unit.id)) for unit in thread.units if unit.unlinked)
    yield from ((thread.id, words(it.source), words(it.target), it.polarity) for it in thread.links if it.by == PERSON)


def _is_filled_sheet(path: Path) -> bool:
    if path.suffix.lower() != ".csv":
        return False
    with path.open("rb") as stream, suppress(InputError):
        if pairs.claims(Input(stream, path.name)):
            return any(thread.posts[-1].polarity for thread in read(path, on_error=lambda _: None))
    return False


def _may_hold_labels(path: Path) -> bool:
    """A quick look, which spares parsing a large result."""
    tail = b""
    try:
        with xopen(path, "rb", threads=0) as stream:
            while chunk := stream.read(_CHUNK):
                if _SIGN_OF_LABELS.search(tail + chunk):
                    return True
                tail = chunk[-20:]
    except Exception:  # Each kind of compression has its own error for a damaged file.
        return False
    return False
