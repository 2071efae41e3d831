"""From bytes, compressed or not, to lines of text."""

import io
import json
import lzma
import re
import sys
import zlib
from collections.abc import Generator
from typing import IO, Any

from xopen import xopen

from rejoinder.errors import InputError

MAX_RECORD_CHARACTERS = 256_000_000

_UNDECODED = re.compile("[\udc80-\udcff]")
ZIP, OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_NOT_TEXT = {
    b"PAR1": "a Parquet file; save it as CSV, or give the folder that `rejoinder corpus` wrote",
    b"%PDF-": "a PDF; save its text as a .txt file",
}


class UnknownFormat(InputError):
    """The file is whole, but of no kind that can be read. In a folder it is skipped."""


class SheetStart(str):
    """The blank line that opens a sheet of a workbook."""

    sheet: str


def text_lines(
    stream: IO[bytes], encoding: str | None = None, max_bytes: int | None = None
) -> Generator[str, int | None, None]:
    """The lines of a stream, with their ends as they are. Pass each to `check_decoded` before using it.

    A workbook gives its rows as lines of CSV. Sending a number asks for at least that many characters of lines at once.
    """
    first = True
    try:
        # The wrapper hides the file's name, so that the content decides on decompression and not the extension.
        unpacked = xopen(io.BufferedReader(_Metered(stream)), "rb", threads=0)
        data = io.BufferedReader(_Metered(unpacked, max_bytes), 1 << 16)
        opening = data.peek(8)[:8]
        if opening.startswith((ZIP, OLD_OFFICE)):
            from rejoinder.sources.plumbing.workbooks import workbook_lines

            yield from workbook_lines(data.read(), max_bytes)
            return
        for magic, kind in _NOT_TEXT.items():
            if opening.startswith(magic):
                raise UnknownFormat(f"this is {kind}")
        # Bad bytes are let through, so that they spoil one line and not the rest of the file.
        text = io.TextIOWrapper(data, encoding or json.detect_encoding(opening), "surrogateescape", newline="")
        size = None
        while line := (text.read(size) if size else "") + text.readline(MAX_RECORD_CHARACTERS):
            if len(line) >= MAX_RECORD_CHARACTERS:
                raise InputError(f"a line is past the limit of {MAX_RECORD_CHARACTERS:,} characters; split it")
            size = yield line.removeprefix("\ufeff") if first else line
            first = False
    except LookupError:
        raise InputError(f"{encoding!r} is not an encoding; try utf-8, cp1252 or utf-16") from None
    except UnicodeError as error:
        problem = UnknownFormat if first else InputError
        raise problem(f"the text cannot be decoded ({error}); save it as UTF-8") from None
    except _damage() as error:
        raise InputError(f"the data is cut short or damaged ({error}); get the file again") from None


def check_decoded(line: str) -> str:
    """Return the line, unless some of its bytes were not in the file's encoding."""
    if not line.isascii() and (found := _UNDECODED.search(line)):
        raise InputError(
            f"byte 0x{ord(found[0]) & 0xFF:02X} is not UTF-8; "
            "save the file as UTF-8, or name its encoding, as in --encoding cp1252"
        )
    return line


def _damage() -> tuple[type[Exception], ...]:
    # xopen loads whichever of these it finds, and their errors share no base class.
    optional = {"compression.zstd": "ZstdError", "backports.zstd": "ZstdError", "isal.isal_zlib": "error"}
    loaded = [getattr(sys.modules[name], error) for name, error in optional.items() if name in sys.modules]
    return (EOFError, OSError, zlib.error, lzma.LZMAError, *loaded)


class _Metered(io.RawIOBase):
    """Reads from a stream, which it leaves open, and refuses to pass a limit."""

    def __init__(self, stream: IO[bytes], limit: int | None = None) -> None:
        # `read1` hands over what a damaged archive still gives before it fails.
        self._read = getattr(stream, "read1", stream.read)
        self._limit = limit
        self._count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._read(len(buffer))
        self._count += len(data)
        if self._limit is not None and self._count > self._limit:
            raise InputError(f"the content is past the limit of {self._limit:,} bytes; split the file")
        buffer[: len(data)] = data
        return len(data)
