"""One pass over some sources."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from types import ModuleType
from typing import IO, Any

from rejoinder.errors import InputError, RejoinderError
from rejoinder.files import standard
from rejoinder.sources.assembly import LeftOut, Piece, assemble, group
from rejoinder.sources.formats import file_format, folder_format, format_name, read_as, reddit
from rejoinder.sources.links import is_link
from rejoinder.sources.opening import opened
from rejoinder.sources.options import Options
from rejoinder.sources.plumbing.inputs import STDIN, Input
from rejoinder.sources.plumbing.streams import UnknownFormat
from rejoinder.thread import Thread

MAX_WAITING_POSTS = 1_000_000


class Reader:
    """Reads sources in turn.

    Platforms spread a thread over files (comments and submissions, pages, expanded stubs), so their posts wait until
    the files of that platform end. Formats that hold whole threads are streamed.
    """

    def __init__(self, options: Options) -> None:
        if options.format:
            format_name(options.format)
        self.options = options
        self._waiting: dict[ModuleType, list[Piece]] = {}
        self._left_out: Counter[str] = Counter()
        self._rows: list[Any] = []

    def sources(self, sources: Iterable[str | Path]) -> Iterator[Thread]:
        return self._chosen(self._sources(sources))

    def streams(self, streams: Iterable[tuple[IO[bytes], str]]) -> Iterator[Thread]:
        files = chain.from_iterable(self._file(stream, name) for stream, name in streams)
        return self._chosen(chain(files, self._release()))

    def _chosen(self, threads: Iterable[Thread]) -> Iterator[Thread]:
        return opened(self._named(threads), self.options)

    def _named(self, threads: Iterable[Thread]) -> Iterator[Thread]:
        wanted = {self.options.threads} if isinstance(self.options.threads, str) else set(self.options.threads)
        unseen = set(wanted)
        for thread in threads:
            if not wanted or thread.id in wanted:
                unseen.discard(thread.id)
                yield thread
        for kind, count in self._left_out.items():
            self.options.on_note(f"Left out {kind}: {count:,}")
        for name in sorted(unseen):
            self.options.report(InputError(f"no thread has the id {name!r}; check it"))

    def _sources(self, sources: Iterable[str | Path]) -> Iterator[Thread]:
        for source in sources:
            if source == "-":
                yield from self._file(standard("input").buffer, STDIN)
            elif source == "":
                # As a path this would be the current folder, and it is more likely a variable that was not set.
                self.options.report(InputError("a source's name is empty; give a link, a file, a folder or -"))
            elif isinstance(source, str) and is_link(source):
                yield from self._release()
                yield from self._link(source)
            elif Path(source).is_dir():
                yield from self._folder(Path(source))
            else:
                yield from self._path(Path(source))
        yield from self._release()

    def _link(self, link: str) -> Iterator[Thread]:
        # The HTTP client is slow to import, and files do not need it.
        from rejoinder.sources.fetch import fetch

        yield from fetch(link, self.options)

    def _path(self, path: Path, skipped: list[str] | None = None) -> Iterator[Thread]:
        try:
            stream = path.open("rb")
        except OSError as error:
            self.options.report(InputError(f"{path}: {error.strerror}; give a link, a file, a folder or -"))
            return
        with stream:
            yield from self._file(stream, str(path), path, skipped)

    def _file(
        self, stream: IO[bytes], name: str, path: Path | None = None, skipped: list[str] | None = None
    ) -> Iterator[Thread]:
        """Read a file. Within a folder, one of no known format is added to `skipped` instead of being an error."""
        source = Input(stream, name, self.options, path)
        source.in_folder = skipped is not None
        with self._naming(name):
            try:
                module = file_format(source)
                rows = module.gather(source) if hasattr(module, "gather") else None
            except UnknownFormat:
                if skipped is None:
                    raise
                skipped.append(name)
                return
            # A scraper may have saved the posts as Reddit gave them, and the comments as a table.
            is_scraped = (rows is not None or module is reddit) and (self._rows or reddit in self._waiting)
            is_continued = is_scraped or module in self._waiting
            if (skipped is None and not is_continued) or len(self._rows) > MAX_WAITING_POSTS:
                yield from self._release()
            if rows is not None:
                self._rows += rows
                return
            for found in read_as(module, source):
                if isinstance(found, Thread):
                    yield found
                elif isinstance(found, LeftOut):
                    self._left_out[found.kind] += 1
                else:
                    self._hold(module, found)

    def _folder(self, folder: Path) -> Iterator[Thread]:
        skipped: list[str] = []
        files = 0
        stack = [folder]
        while stack:
            path = stack.pop()
            if not path.is_dir():
                files += 1
                yield from self._path(path, skipped)
            elif module := folder_format(path, self.options.format):
                files += 1
                with self._naming(str(path)):
                    yield from module.read_folder(path, self.options)
            else:
                stack.extend(reversed(members(path)))
        if files == len(skipped):
            self.options.report(InputError(f"{folder}: no file in it is in a known format; give one file to see why"))
        elif skipped:
            more = f" and {len(skipped) - 3:,} more" if len(skipped) > 3 else ""
            self.options.on_note(f"Skipped, as in no known format: {', '.join(skipped[:3])}{more}")

    def _hold(self, module: ModuleType, piece: Piece) -> None:
        pieces = self._waiting.setdefault(module, [])
        if len(pieces) >= MAX_WAITING_POSTS:
            self._waiting.clear()
            raise InputError(f"more than {MAX_WAITING_POSTS:,} posts would be held in memory; use `rejoinder corpus`")
        pieces.append(piece)

    def _release(self) -> Iterator[Thread]:
        if self._rows:
            from rejoinder.sources.formats.tables import join

            rows, self._rows = self._rows, []
            yield from join(rows, self.options, self._waiting.get(reddit))
        for module in list(self._waiting):
            for pieces in group(self._waiting.pop(module), module.PREFIX):
                with self._naming(module.PLATFORM):
                    yield assemble(pieces, module.PLATFORM)

    @contextmanager
    def _naming(self, name: str) -> Iterator[None]:
        """Report a failure that ends the reading of `name`."""
        try:
            yield
        except RejoinderError as error:
            named = str(error).startswith(f"{name}: ")
            self.options.report(error if named else type(error)(f"{name}: {error}"))


def members(folder: Path) -> list[Path]:
    """What to read in a folder, in a fixed order."""
    if (folder / "utterances.jsonl").is_file():
        # ConvoKit: the other files describe this one.
        return [folder / "utterances.jsonl"]
    return [
        path
        for path in sorted(folder.iterdir())
        if not path.name.startswith(".")
        and path.suffix != ".bak"
        # Links to folders could loop, and pipes would block.
        and (path.is_file() or (path.is_dir() and not path.is_symlink()))
        and not (path.suffix == ".txt" and _is_annotated(path))
    ]


def _is_annotated(text: Path) -> bool:
    """Whether brat's annotations or AIFdb's map lie beside a text, and stand for it."""
    with suppress(OSError):
        if (graph := text.with_suffix(".json")).is_file():
            with graph.open("rb") as stream:
                if b'"nodeID"' in stream.read(1 << 16):
                    return True
    return text.with_suffix(".ann").is_file()
