"""The library's SQLite file. When a method returns, what it wrote is on the disk."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from rejoinder.live.corrections import Correction
from rejoinder.server.web.listing import Listing
from rejoinder.server.web.problems import StoreError
from rejoinder.thread import Thread

VERSION = 1
APPLICATION_ID = int.from_bytes(b"Rjdr")

# A source and its corrections are the record. A mined document can always be made again from the two.
_SCHEMA = f"""
BEGIN;
CREATE TABLE threads (id TEXT PRIMARY KEY, listing TEXT NOT NULL);
CREATE TABLE documents (
    thread TEXT NOT NULL REFERENCES threads ON DELETE CASCADE,
    stage TEXT NOT NULL CHECK (stage IN ('source', 'mined')),
    document BLOB NOT NULL,
    PRIMARY KEY (thread, stage)
);
CREATE TABLE corrections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    thread TEXT NOT NULL REFERENCES threads ON DELETE CASCADE,
    correction TEXT NOT NULL
);
CREATE INDEX corrections_by_thread ON corrections (thread);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
COMMIT;
"""
_CORRECTION: TypeAdapter[Correction] = TypeAdapter(Correction)

Stage = Literal["source", "mined"]


class Store:
    """One server holds the file at a time. Its threads share one connection."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            path.touch(0o600)
        with self._explaining():
            self._db = sqlite3.connect(path, timeout=0.2, check_same_thread=False)
        try:
            with self._explaining():
                self._prepare()
        except StoreError:
            self._db.close()
            raise

    def listings(self) -> list[Listing]:
        """Oldest first."""
        with self._transaction() as db:
            rows = db.execute("SELECT listing FROM threads ORDER BY rowid").fetchall()
        return [Listing.model_validate_json(listing) for (listing,) in rows]

    def document(self, thread: str, stage: Stage) -> Thread | None:
        with self._transaction() as db:
            row = db.execute(
                "SELECT document FROM documents WHERE thread = ? AND stage = ?", (thread, stage)
            ).fetchone()
        # pydantic's own parser stops at a lesser depth than a document's own fields may have.
        return Thread.model_validate(json.loads(row[0])) if row else None

    def corrections(self, thread: str) -> dict[int, Correction]:
        """By id, oldest first."""
        with self._transaction() as db:
            rows = db.execute(
                "SELECT id, correction FROM corrections WHERE thread = ? ORDER BY id", (thread,)
            ).fetchall()
        return {id: _CORRECTION.validate_json(correction) for id, correction in rows}

    def add(self, threads: Iterable[tuple[Listing, bytes | None]]) -> None:
        """Add listings, each with its source if that is known: all of them or none."""
        with self._transaction() as db:
            for listing, source in threads:
                db.execute("INSERT INTO threads VALUES (?, ?)", (listing.id, listing.model_dump_json()))
                if source:
                    db.execute("INSERT INTO documents VALUES (?, 'source', ?)", (listing.id, source))

    def save(self, listing: Listing, documents: dict[Stage, bytes]) -> None:
        with self._changing(listing) as db:
            rows = ((listing.id, stage, document) for stage, document in documents.items())
            db.executemany("INSERT OR REPLACE INTO documents VALUES (?, ?, ?)", rows)

    def add_correction(self, listing: Listing, correction: Correction) -> int:
        with self._changing(listing) as db:
            values = (listing.id, correction.model_dump_json())
            return db.execute("INSERT INTO corrections VALUES (NULL, ?, ?)", values).lastrowid or 0

    def remove_correction(self, listing: Listing, id: int) -> None:
        with self._changing(listing) as db:
            db.execute("DELETE FROM corrections WHERE id = ?", (id,))

    def delete(self, thread: str) -> None:
        with self._transaction() as db:
            db.execute("DELETE FROM threads WHERE id = ?", (thread,))
        # The log still holds the text, until it is emptied.
        with self._transaction() as db:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def _prepare(self) -> None:
        db = self._db
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
        [application], [version] = (db.execute(f"PRAGMA {it}").fetchone() for it in ("application_id", "user_version"))
        is_new = db.execute("SELECT 1 FROM sqlite_master").fetchone() is None
        if not is_new and application != APPLICATION_ID:
            raise StoreError(f"{self.path} is another program's database; name another file with --library")
        if not is_new and version != VERSION:
            raise StoreError(f"the library {self.path} has version {version}; upgrade Rejoinder to open it")
        settings = ("auto_vacuum = FULL", "journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON")
        for setting in (*settings, "secure_delete = ON"):
            db.execute(f"PRAGMA {setting}")
        db.executescript(_SCHEMA if is_new else "BEGIN EXCLUSIVE; COMMIT;")

    @contextmanager
    def _changing(self, listing: Listing) -> Iterator[sqlite3.Connection]:
        with self._transaction() as db:
            db.execute("UPDATE threads SET listing = ? WHERE id = ?", (listing.model_dump_json(), listing.id))
            yield db

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explaining(), self._db:
            yield self._db

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorname", None) == "SQLITE_BUSY":
                raise StoreError(f"another server has {self.path} open; use that one, or another --library") from None
            raise StoreError(f"the library {self.path} cannot be used ({error}); check the file and its disk") from None
