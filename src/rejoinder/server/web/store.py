"""The library's SQLite file. When a method returns, what it wrote is on the disk."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import TypeAdapter

from rejoinder.live.corrections import Correction
from rejoinder.server.web.listing import Listing
from rejoinder.server.web.migrations import STEPS
from rejoinder.server.web.problems import StoreError
from rejoinder.thread import Thread

VERSION = 2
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
    correction TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX corrections_by_thread ON corrections (thread);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
COMMIT;
"""
_ADD_CORRECTION = "INSERT INTO corrections (thread, correction) VALUES (?, ?)"
_CORRECTION: TypeAdapter[Correction] = TypeAdapter(Correction)

Stage = Literal["source", "mined"]


class New(NamedTuple):
    """A thread to add. A link has no source yet."""

    listing: Listing
    source: bytes | None = None
    corrections: Sequence[Correction] = ()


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

    def corrections(self, thread: str, *, undone: bool = False) -> dict[int, Correction]:
        """By id, oldest first."""
        with self._transaction() as db:
            rows = db.execute(
                "SELECT id, correction FROM corrections WHERE thread = ? AND undone = ? ORDER BY id", (thread, undone)
            ).fetchall()
        return {id: _CORRECTION.validate_json(correction) for id, correction in rows}

    def add(self, threads: Iterable[New]) -> None:
        """Add all of them or none."""
        with self._transaction() as db:
            for listing, source, corrections in threads:
                db.execute("INSERT INTO threads VALUES (?, ?)", (listing.id, listing.model_dump_json()))
                if source:
                    db.execute("INSERT INTO documents VALUES (?, 'source', ?)", (listing.id, source))
                db.executemany(_ADD_CORRECTION, ((listing.id, it.model_dump_json()) for it in corrections))

    def save(self, listing: Listing, documents: dict[Stage, bytes]) -> None:
        with self._changing(listing) as db:
            rows = ((listing.id, stage, document) for stage, document in documents.items())
            db.executemany("INSERT OR REPLACE INTO documents VALUES (?, ?, ?)", rows)

    def add_correction(self, listing: Listing, correction: Correction) -> int:
        with self._changing(listing) as db:
            return db.execute(_ADD_CORRECTION, (listing.id, correction.model_dump_json())).lastrowid or 0

    def set_undone(self, listing: Listing, id: int, undone: bool) -> None:
        with self._changing(listing) as db:
            db.execute("UPDATE corrections SET undone = ? WHERE id = ?", (undone, id))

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
        if not is_new and version not in (*STEPS, VERSION):
            raise StoreError(f"the library {self.path} has version {version}; upgrade Rejoinder to open it")
        settings = ("auto_vacuum = FULL", "journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON")
        for setting in (*settings, "secure_delete = ON"):
            db.execute(f"PRAGMA {setting}")
        db.executescript(_SCHEMA if is_new else "BEGIN EXCLUSIVE; COMMIT;")
        for older in range(VERSION if is_new else version, VERSION):
            with db:
                db.execute("BEGIN")
                STEPS[older](db)
                db.execute(f"PRAGMA user_version = {older + 1}")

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
