"""Where exports go: standard output, a file, or a folder with a file for each thread."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Literal

from xopen import xopen

from rejoinder.errors import InputError
from rejoinder.export.formats import Format, Level, format_named, format_of_file
from rejoinder.files import drafting, is_stream, replacing, standard
from rejoinder.thread import Thread

COMPRESSIONS: dict[str, Literal["gz", "bz2", "xz", "zst"]] = {".gz": "gz", ".bz2": "bz2", ".xz": "xz", ".zst": "zst"}
EVERY_TABLE = "all"
OnReplace = Callable[[Path], None]

# What could steer a terminal, in UTF-8.
_CONTROL = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]|\r(?!\n)|\xc2[\x80-\x9f]")


class Destination:
    """A path and the format to write there. A format that is unknown or unavailable is refused at once."""

    def __init__(
        self, path: str | Path | None, to: str | None, on_replace: OnReplace | None = None, table: str | None = None
    ) -> None:
        if path == "":
            raise InputError("the output path is empty; name a file, or - for standard output")
        self.path = None if path is None or path == "-" else Path(path)
        self._on_replace = on_replace
        with _refusing(self.path):
            self.is_folder = self.path is not None and (self.path.is_dir() or str(path).endswith(("/", os.sep)))
        self.compression = COMPRESSIONS.get(self.path.suffix.lower()) if self.path else None
        self.format = format_named(to) if to else self._implied_format(table)
        self._every_table = table is not None and table.lower() == EVERY_TABLE
        if self._every_table and not (self.is_folder and self.format.tables):
            raise InputError("each table is a .csv or .parquet file; to write them all, name a folder with -o FOLDER/")
        if table is not None and not self._every_table:
            self.format = self.format.of_table(table)

    @property
    def caution(self) -> str | None:
        """What to tell whoever writes a table or a graph of people."""
        if not (self.format.tables or self.format.name == "network"):
            return None
        from rejoinder.export.tables.catalogue import TABLES

        return TABLES["network" if self._every_table or not self.format.tables else self.format.tables["post"]].caution

    def write(self, threads: Iterable[Thread], level: Level) -> list[Path]:
        """Return the files written. No thread is asked for until the destination has proved writable."""
        if self.path and self.is_folder:
            return self._fill_folder(self.path, threads, level)
        with self._open() as out:
            is_terminal = not self.compression and out.isatty()
            if is_terminal and self.format.is_binary:
                raise InputError(f"{self.format.name.upper()} cannot be shown in a terminal; name a file with -o")
            for piece in self.format.pieces(threads, level):
                out.write(without_controls(piece) if is_terminal else piece)
                if self.path is None:
                    out.flush()
        return [self.path] if self.path else []

    def _implied_format(self, table: str | None) -> Format:
        if table and (self.is_folder or self.path is None or is_stream(self.path)):
            return format_named("csv")
        if self.is_folder:
            return format_named("json")
        if self.path is None or is_stream(self.path):
            return format_named("jsonl")
        return format_of_file(self.path.stem if self.compression else self.path.name)

    @contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        if self.path is None:
            stdout = standard("output")
            stdout.flush()
            yield stdout.buffer
            return
        with ExitStack() as stack:
            with _refusing(self.path):
                out: IO[bytes] = stack.enter_context(
                    self.path.open("ab") if is_stream(self.path) else self._draft(self.path)
                )
            if self.compression:
                # With no threads, the bytes do not depend on which compression programs are installed.
                out = stack.enter_context(xopen(out, "wb", format=self.compression, threads=0))
            yield out

    @contextmanager
    def _draft(self, path: Path) -> Iterator[IO[bytes]]:
        if path.is_file():
            # Replacing a file takes no permission on it, but one made read-only is meant to stay.
            path.open("ab").close()
        with replacing(path) as draft:
            with draft.open("wb") as out:
                yield out
            self._announce(path)

    def _announce(self, path: Path) -> None:
        if self._on_replace and path.is_file():
            self._on_replace(path)

    def _fill_folder(self, folder: Path, threads: Iterable[Thread], level: Level) -> list[Path]:
        # Files move in only at the end, since the threads may still be coming from this same folder.
        with ExitStack() as stack:
            with _refusing(folder):
                staging = stack.enter_context(drafting(folder))
            drafts = []
            for name, pieces in self._files(threads, level):
                drafts.append(Path(staging, name + self.format.extension))
                with drafts[-1].open("wb") as out:
                    out.writelines(pieces)
            for draft in drafts:
                self._announce(folder / draft.name)
            return [draft.replace(folder / draft.name) for draft in drafts]

    def _files(self, threads: Iterable[Thread], level: Level) -> Iterator[tuple[str, Iterator[bytes]]]:
        if self._every_table:
            from rejoinder.export.tables.catalogue import TABLES

            held = list(threads)
            return ((name, self.format.of_table(name).pieces(held, level)) for name in TABLES)
        names = FileNames()
        return ((names.take(thread), self.format.pieces([thread], level)) for thread in threads)


class FileNames:
    """Names files after their threads, safely for any file system and never twice the same."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def take(self, thread: Thread) -> str:
        name = re.sub(r"[^A-Za-z0-9_-]+", "-", thread.id).strip("-")[-100:] or "thread"
        uses = self._uses[name.lower()] = self._uses.get(name.lower(), 0) + 1
        return name if uses == 1 else f"{name}.{uses}"


def without_controls(content: bytes) -> bytes:
    """For a terminal: the UTF-8 with its control characters spelled out."""
    return _CONTROL.sub(lambda control: b"\\u%04x" % control[0][-1], content)


@contextmanager
def _refusing(path: Path | None) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = "a file stands where a folder is needed" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"cannot write to {str(path)!r}: {cause}; choose another output path") from None
