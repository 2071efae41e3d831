"""Where exports go: standard output, a file, or a folder with a file for each thread."""

import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Literal

from xopen import xopen

from rejoinder.errors import InputError
from rejoinder.export.formats import Format, Level, format_named, format_of_file
from rejoinder.files import replacing, standard
from rejoinder.thread import Thread

COMPRESSIONS: dict[str, Literal["gz", "bz2", "xz", "zst"]] = {".gz": "gz", ".bz2": "bz2", ".xz": "xz", ".zst": "zst"}
OnReplace = Callable[[Path], None]


class Destination:
    """A path and the format to write there. A format that is unknown or unavailable is refused at once."""

    def __init__(self, path: str | Path | None, to: str | None, on_replace: OnReplace | None = None) -> None:
        if path == "":
            raise InputError("the output path is empty; name a file, or - for standard output")
        self.path = None if path is None or path == "-" else Path(path)
        self._on_replace = on_replace
        with _refusing(self.path):
            self.is_folder = self.path is not None and (self.path.is_dir() or str(path).endswith(("/", os.sep)))
        self.compression = COMPRESSIONS.get(self.path.suffix.lower()) if self.path else None
        self.format = format_named(to) if to else self._implied_format()

    def write(self, threads: Iterable[Thread], level: Level) -> list[Path]:
        """Return the files written. No thread is asked for until the destination has proved writable."""
        if self.path and self.is_folder:
            return self._fill_folder(self.path, threads, level)
        with self._open() as out:
            for piece in self.format.pieces(threads, level):
                out.write(piece)
                if self.path is None:
                    out.flush()
        return [self.path] if self.path else []

    def _implied_format(self) -> Format:
        if self.is_folder:
            return format_named("json")
        if self.path is None or self.path.is_char_device() or self.path.is_fifo():
            return format_named("jsonl")
        return format_of_file(self.path.stem if self.compression else self.path.name)

    @contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        if self.path is None:
            stdout = standard("output")
            if self.format.name == "pdf" and stdout.isatty():
                raise InputError("a PDF cannot be shown in a terminal; name a file with -o")
            stdout.flush()
            yield stdout.buffer
            return
        with ExitStack() as stack:
            with _refusing(self.path):
                if self.path.is_file():
                    # Replacing a file takes no permission on it, but one made read-only is meant to stay.
                    self.path.open("ab").close()
                out: IO[bytes] = stack.enter_context(stack.enter_context(replacing(self.path)).open("wb"))
            if self.compression:
                # With no threads, the bytes do not depend on which compression programs are installed.
                out = stack.enter_context(xopen(out, "wb", format=self.compression, threads=0))
            yield out
            self._announce(self.path)

    def _announce(self, path: Path) -> None:
        if self._on_replace and path.is_file():
            self._on_replace(path)

    def _fill_folder(self, folder: Path, threads: Iterable[Thread], level: Level) -> list[Path]:
        with _refusing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            staging = tempfile.TemporaryDirectory(prefix=".", dir=folder)
        # Files move in only at the end, since the threads may still be coming from this same folder.
        with staging:
            names = FileNames()
            drafts = []
            for thread in threads:
                drafts.append(Path(staging.name, names.take(thread) + self.format.extension))
                with drafts[-1].open("wb") as out:
                    out.writelines(self.format.pieces([thread], level))
            for draft in drafts:
                self._announce(folder / draft.name)
            return [draft.replace(folder / draft.name) for draft in drafts]


class FileNames:
    """Names files after their threads, safely for any file system and never twice the same."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def take(self, thread: Thread) -> str:
        name = re.sub(r"[^A-Za-z0-9_-]+", "-", thread.id).strip("-")[-100:] or "thread"
        uses = self._uses[name.lower()] = self._uses.get(name.lower(), 0) + 1
        return name if uses == 1 else f"{name}.{uses}"


@contextmanager
def _refusing(path: Path | None) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = "a file stands where a folder is needed" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"cannot write to {str(path)!r}: {cause}; choose another output path") from None
