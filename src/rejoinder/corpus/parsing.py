"""From the records of a dump to rows. This is the costly part of reading, so it runs on every core."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from rejoinder.corpus.dumps import Dump
from rejoinder.corpus.ledger import NO_POST, Ledger, Reject
from rejoinder.corpus.pieces import Row, module_of, to_row
from rejoinder.corpus.selection import Selection
from rejoinder.errors import InputError
from rejoinder.sources.assembly import LeftOut, Piece
from rejoinder.sources.formats import convokit
from rejoinder.sources.plumbing.inputs import expecting_shape
from rejoinder.sources.plumbing.records import Record, line_records
from rejoinder.thread import Thread

_QUOTED_CHARACTERS = 2_000


@dataclass
class Batch:
    """What a part of a dump holds."""

    dump: Dump
    stem: str
    selection: Selection
    rows: list[Row] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)
    ledger: Ledger = field(default_factory=Ledger)

    def add_lines(self, lines: list[str], first: int) -> "Batch":
        """Add a record from each line. The first has the number `first` in its file."""
        self.add_records(line_records(lines, first))
        for reject in self.rejects:
            number = int(str(reject.place).removeprefix("line ").partition(",")[0])
            reject.text = lines[number - first][:_QUOTED_CHARACTERS].rstrip().encode(errors="replace").decode()
        return self

    def add_records(self, records: Iterable[Record]) -> None:
        for record in records:
            for value in self._opened(record.value):
                try:
                    if not isinstance(value, dict):
                        raise record.error or InputError("this is not a JSON object; remove it")
                    with expecting_shape():
                        self._add_record(value)
                except InputError as error:
                    self.reject(record.place, str(error))

    def add(self, found: Iterable[Thread | Piece | LeftOut], subreddit: str | None = None) -> None:
        found = list(found)
        rows = [to_row(one, self.dump.format, subreddit) for one in found if not isinstance(one, LeftOut)]
        if others := len(found) - len(rows):
            self.ledger.read += others
            self.ledger.left_out[NO_POST] += others
        posts = sum(row.posts for row in rows)
        self.ledger.read += posts
        if self.selection.has_subreddit(subreddit):
            self.rows += rows
        else:
            self.ledger.left_out["subreddit"] += posts

    def reject(self, place: str | None, reason: str) -> None:
        self.rejects.append(Reject(source=self.dump.name, place=place, reason=reason.encode(errors="replace").decode()))

    def _opened(self, record: Any) -> list[Any]:
        # A page of an archive's search results holds comments from many subreddits.
        is_page = self.dump.format == "reddit" and isinstance(record, dict) and isinstance(record.get("data"), list)
        return record["data"] if is_page else [record]

    def _add_record(self, record: dict[str, Any]) -> None:
        format = self.dump.format
        named = ((record.get("meta") or {}) if format == "convokit" else record).get("subreddit")
        subreddit = named if isinstance(named, str) else None
        if format == "reddit" and subreddit and not self.selection.has_subreddit(subreddit):
            # Nearly all of a monthly dump goes this way, so it is spared the parsing.
            self.ledger.read += 1
            self.ledger.left_out["subreddit"] += 1
        elif format == "convokit":
            self.add([convokit.parse_utterance(record, {})], subreddit)
        else:
            self.add(module_of(format).parse(record, self.stem), subreddit)
