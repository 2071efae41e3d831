"""Finding the files to read, and recognising them again on a later run."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rejoinder.errors import InputError
from rejoinder.sources.formats import corpus_folder, file_format
from rejoinder.sources.options import Options
from rejoinder.sources.plumbing.inputs import Input
from rejoinder.sources.plumbing.streams import UnknownFormat
from rejoinder.sources.reader import members

CONVERSATIONS = "conversations"
_PACKAGE = "rejoinder.sources.formats."


class Dump(NamedTuple):
    path: Path
    format: str
    """The name of a module of `rejoinder.sources.formats`, or CONVERSATIONS for ConvoKit's file of titles."""

    @property
    def name(self) -> str:
        return os.fsencode(self.path).decode(errors="replace")

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    def digest(self) -> str:
        with self.path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()


def find_dumps(sources: Iterable[str | Path], output: Path, options: Options) -> list[Dump]:
    """The files of the sources, each once. A wrong source fails here, before any long work."""
    found: dict[Path, Dump] = {}
    for source in sources:
        path = Path(source)
        if corpus_folder.claims_folder(path):
            raise InputError(f"{path} is a corpus already; save its threads with `rejoinder convert`, and give those")
        if not source or not (path.is_dir() or path.is_file()):
            raise InputError(f"{source}: no such file or folder; a run may be repeated, so links and pipes will not do")
        for dump in _in_folder(path, output, options) if path.is_dir() else _of_file(path, options):
            found.setdefault(dump.path.resolve(), dump)
    if not found:
        raise InputError("no file is in a known format; give one file to see why")
    return list(found.values())


def _in_folder(folder: Path, output: Path, options: Options) -> Iterator[Dump]:
    stack = [folder]
    while stack:
        path = stack.pop()
        if not path.is_dir():
            try:
                yield from _of_file(path, options, in_folder=True)
            except UnknownFormat:
                options.on_note(f"Skipped, as in no known format: {path}")
        elif not corpus_folder.claims_folder(path):
            stack.extend(reversed(members(path)))
        elif path.resolve() != output.resolve():
            options.on_note(f"Skipped, as a corpus already: {path}")


def _ignore(_: object) -> None:
    pass


def _of_file(path: Path, options: Options, in_folder: bool = False) -> Iterator[Dump]:
    with path.open("rb") as stream:
        # The scan reads it again, and reports on it then.
        source = Input(stream, str(path), replace(options, on_note=_ignore, on_error=_ignore), path)
        source.in_folder = in_folder
        try:
            module = file_format(source)
            if hasattr(module, "gather"):
                # Only its cells show whether a table holds posts.
                module.gather(source)
        except InputError as error:
            raise type(error)(f"{path}: {error}") from None
    format = module.__name__.removeprefix(_PACKAGE)
    yield Dump(path, format)
    if format == "convokit" and (titles := path.with_name("conversations.json")).is_file():
        yield Dump(titles, CONVERSATIONS)
