"""Answers on disk, one per pair, so that they outlive the batch that they came in. No post's text is stored."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from rejoinder.errors import ModelError
from rejoinder.files import home

# Part of the file's name. Raise it when the table or the way of reading answers changes.
VERSION = 1


def default_path() -> Path:
    return home("cache") / f"llm-answers-v{VERSION}.sqlite"


def key_of(*question: object) -> str:
    return hashlib.sha256(json.dumps(question).encode()).hexdigest()[:32]


class Stored(NamedTuple):
    """An answer as plain data, and the tokens that it cost."""

    value: Any
    tokens: int


class AnswerCache:
    """Safe to share between threads and processes. With no path, it holds nothing."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None

    def get(self, key: str) -> Stored | None:
        with self._opened() as database:
            row = database and database.execute("SELECT verdict, tokens FROM answers WHERE key = ?", [key]).fetchone()
        return Stored(json.loads(row[0]), row[1]) if row else None

    def put(self, key: str, value: object, tokens: int) -> None:
        with self._opened() as database:
            if database:
                database.execute("REPLACE INTO answers VALUES (?, ?, ?)", [key, json.dumps(value), tokens])

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection | None]:
        try:
            with self._lock:
                if self.path and not self._database:
                    self.path.parent.mkdir(parents=True, exist_ok=True)
                    database = sqlite3.connect(self.path, timeout=60, isolation_level=None, check_same_thread=False)
                    database.executescript(
                        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                        "CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, verdict TEXT, tokens INTEGER)"
                    )
                    self._database = database
                yield self._database
        except (sqlite3.Error, OSError) as error:
            raise ModelError(
                f"the answer cache {self.path} cannot be used ({error}); delete it, or set REJOINDER_HOME to move it"
            ) from None
