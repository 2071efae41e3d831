"""Bringing a library that an earlier release wrote up to this one's version."""

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from rejoinder.insight import refreshed
from rejoinder.live.corrections import Words, words_of
from rejoinder.mining.labelling import without_left_out
from rejoinder.server.web.listing import Listing, result_fields
from rejoinder.server.web.uploaded import as_upload, signed
from rejoinder.thread import Thread, Tree

_COST_NOTE = re.compile(r"^Read .* from X, about \$([\d,.]+\d)")


def to_version_2(db: sqlite3.Connection) -> None:
    """Undone corrections are kept, an upload's own labels are corrections, and a link names the links that stay."""
    db.execute("ALTER TABLE corrections ADD COLUMN undone INTEGER NOT NULL DEFAULT 0")
    for id, stored in db.execute("SELECT id, listing FROM threads").fetchall():
        listing = Listing.model_validate_json(stored)
        if paid := _COST_NOTE.search(listing.note or ""):
            listing.spent = float(paid[1].replace(",", ""))
        if source := _document(db, id, "source"):
            _renew_corrections(db, listing, source)
        if (mined := _document(db, id, "mined")) and not all(post.argumentative for post in mined.posts):
            _replace(db, id, "mined", pruned := refreshed(without_left_out(signed(mined))))
            listing = listing.model_copy(update=result_fields(pruned))
        db.execute("UPDATE threads SET listing = ? WHERE id = ?", (listing.model_dump_json(), id))


STEPS: dict[int, Callable[[sqlite3.Connection], None]] = {1: to_version_2}
"""By the version that each starts from."""


def _renew_corrections(db: sqlite3.Connection, listing: Listing, source: Thread) -> None:
    rows = db.execute("SELECT id, correction FROM corrections WHERE thread = ? ORDER BY id", (listing.id,)).fetchall()
    old = {id: json.loads(correction) for id, correction in rows}
    _name_staying_links(list(old.values()), Tree(source))
    plain, brought = as_upload(signed(source))
    renewed: list[tuple[int | None, str]] = [(id, json.dumps(correction)) for id, correction in old.items()]
    if brought:
        # These were made first, and ids give the order, so all get new ones.
        renewed = [(None, it) for it in [*(it.model_dump_json() for it in brought), *(it for _, it in renewed)]]
        _replace(db, listing.id, "source", plain)
    db.execute("DELETE FROM corrections WHERE thread = ?", (listing.id,))
    db.executemany("INSERT INTO corrections VALUES (?, ?, ?, 0)", ((id, listing.id, it) for id, it in renewed))
    listing.corrections = len(renewed)


def _name_staying_links(corrections: list[dict[str, Any]], source: Tree) -> None:
    """Version 1 named the one link that went."""
    targets: defaultdict[str, dict[str, Words]] = defaultdict(dict)
    for link in source.thread.links:
        targets[link.source][link.target] = words_of(source, source.units[link.target])
    for it in corrections:
        if it["kind"] == "link":
            held, target = targets[it["source"]["unit"]["id"]], Words.model_validate(it["target"])
            held.pop(target.unit.id, None)
            if replaced := it.pop("replaces", None):
                held.pop(replaced["unit"]["id"], None)
            it["beside"] = [words.model_dump() for words in held.values()]
            held[target.unit.id] = target


def _document(db: sqlite3.Connection, thread: str, stage: str) -> Thread | None:
    row = db.execute("SELECT document FROM documents WHERE thread = ? AND stage = ?", (thread, stage)).fetchone()
    return Thread.model_validate(json.loads(row[0])) if row else None


def _replace(db: sqlite3.Connection, thread: str, stage: str, document: Thread) -> None:
    db.execute("UPDATE documents SET document = ? WHERE thread = ? AND stage = ?", (document.to_json(), thread, stage))
