"""Reading threads from links, files, folders and standard input."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from rejoinder.sources.options import Options
from rejoinder.sources.reader import Reader
from rejoinder.thread import Thread

__all__ = ["Options", "read", "read_stream"]


def read(source: str | Path | Iterable[str | Path], **options: Any) -> Iterator[Thread]:
    """Yield the checked threads of a link, a file, a folder, "-" for standard input, or a list of these.

    Files of one platform that are given together are joined, such as Pushshift's comments and submissions.
    The keyword arguments are the fields of `Options`. Without `on_error`, a broken record raises `InputError`.
    """
    return Reader(Options(**options)).sources([source] if isinstance(source, str | Path) else source)


def read_stream(stream: IO[bytes], name: str = "upload", **options: Any) -> Iterator[Thread]:
    """Like `read`, for an open binary file, compressed or not. It touches no path and no link.

    `name` is for messages, and its extension is a hint. The option `max_bytes` holds after decompression.
    """
    return Reader(Options(**options)).streams([(stream, name)])
