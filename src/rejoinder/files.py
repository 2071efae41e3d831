"""Where files go, and writing them so that a failure leaves the old one whole."""

import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Literal, TextIO

import platformdirs

from rejoinder.errors import InputError

_DRAFTS, _IN_USE = ".rejoinder-draft-", ".in-use"
_DESCRIPTOR = re.compile(r"/dev/std(?:out|err)|/(?:dev|proc/\w+)/fd/\d+")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only if the block succeeds.

    The draft keeps the extension, so a writer can choose its compression from it.
    """
    if path.exists() and not path.is_file():
        # A device or a pipe, such as /dev/null, must be written to and not replaced.
        yield path
        return
    path = path.resolve()
    with drafting(path.parent) as drafts:
        draft = drafts / path.name
        yield draft
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """Yield a hidden folder within `folder`, and remove it afterwards, along with any that a killed run left."""
    folder.mkdir(parents=True, exist_ok=True)
    for left in folder.glob(f"{_DRAFTS}*/{_IN_USE}"):
        with suppress(OSError):
            with left.open("r+b") as mark:
                _lock(mark)
                was_locked = bool(mark.read())
            if was_locked:
                # Windows has no such lock, but refuses to remove a file that is open.
                left.unlink()
                shutil.rmtree(left.parent)
    drafts = folder / f"{_DRAFTS}{secrets.token_hex(4)}"
    drafts.mkdir()
    try:
        with (drafts / _IN_USE).open("wb", buffering=0) as mark:
            with suppress(OSError):  # Some network drives cannot lock, and there nothing is swept.
                _lock(mark, wait=True)
                mark.write(b"locked")
            yield drafts
    finally:
        shutil.rmtree(drafts, ignore_errors=True)


def _lock(file: IO[bytes], *, wait: bool = False) -> None:
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))


def is_stream(path: Path) -> bool:
    """Whether a path is a device, a pipe, or a name such as /dev/stdout for a file that the shell has opened."""
    named = Path(os.path.abspath(path))  # noqa: PTH100, since resolving would lead to the file itself.
    return bool(_DESCRIPTOR.fullmatch(named.as_posix())) or path.is_char_device() or path.is_fifo()


def standard(side: Literal["input", "output"]) -> TextIO:
    """Standard input or output, unless the program was started with it closed."""
    stream = sys.stdin if side == "input" else sys.stdout
    if stream is None:
        raise InputError(f"standard {side} is closed; leave it open, or name a file")
    return stream


def home(kind: Literal["data", "cache"]) -> Path:
    """The user's folder for this kind of state. The variable REJOINDER_HOME moves both."""
    if moved := os.environ.get("REJOINDER_HOME"):
        return Path(moved) / kind
    return platformdirs.user_data_path("rejoinder") if kind == "data" else platformdirs.user_cache_path("rejoinder")
