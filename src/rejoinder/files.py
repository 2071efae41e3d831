"""Where files go, and writing them so that a failure leaves the old one whole."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TextIO

import platformdirs

from rejoinder.errors import InputError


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
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    try:
        yield draft
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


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
