"""The first step: one pass over a dump, which leaves its rows in a Parquet file."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import IO

import ijson
import pyarrow as pa
from pyarrow.parquet import ParquetWriter
from pydantic import TypeAdapter

from rejoinder.corpus.arrow import SCHEMA, gathered, to_batch
from rejoinder.corpus.dumps import CONVERSATIONS, Dump
from rejoinder.corpus.folder import Folder
from rejoinder.corpus.ledger import Ledger
from rejoinder.corpus.parsing import Batch
from rejoinder.corpus.pieces import Row, module_of
from rejoinder.corpus.processes import process_pool
from rejoinder.corpus.progress import Progress
from rejoinder.corpus.selection import Selection
from rejoinder.errors import InputError, RejoinderError
from rejoinder.parallel import cores, ordered_map
from rejoinder.sources.formats import convokit, read_as
from rejoinder.sources.options import Options
from rejoinder.sources.plumbing.inputs import Input, expecting_shape
from rejoinder.sources.plumbing.records import decode
from rejoinder.sources.plumbing.streams import text_lines

_CHUNK_CHARACTERS = 2_000_000
_CHUNK_RECORDS = 200
# Below this size a file is read before worker processes would have started.
_PARALLEL_BYTES = 4_000_000
# One process unpacks and hands out the lines, and cannot keep more than this busy.
_MOST_WORKERS = 12
# ConvoKit's titles up to this size are read whole, which also takes the NaN that Python writes in JSON.
_STREAMED_BYTES = 32_000_000
_ABOUT = TypeAdapter(tuple[str | None, int | None])


def scan(steps: dict[str, Dump], folder: Folder, selection: Selection, options: Options, shown: bool) -> None:
    """Read each dump that an earlier run has not."""
    waiting = {step: dump for step, dump in steps.items() if not folder.is_done(step)}
    workers = min(cores(), _MOST_WORKERS)
    size = sum(dump.size for dump in waiting.values())
    with process_pool(workers) as pool, Progress("Reading", size, "B", shown) as bar:
        for step, dump in waiting.items():
            with dump.path.open("rb") as stream:
                reading = _Reading(dump, stream, selection, options)
                batches = reading.batches(pool if workers > 1 and dump.size > _PARALLEL_BYTES else None, workers)
                _store(step, _watched(batches, stream, bar), folder)


def _watched(batches: Iterable[Batch], stream: IO[bytes], bar: Progress) -> Iterator[Batch]:
    before = int(bar.n)
    for batch in batches:
        bar.reach(before + stream.tell())
        yield batch


def _store(step: str, batches: Iterable[Batch], folder: Folder) -> None:
    ledger = Ledger()

    def rows(rejects: IO[bytes]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            ledger.add(batch.ledger)
            ledger.rejects += len(batch.rejects)
            rejects.writelines(reject.to_line() for reject in batch.rejects)
            if batch.rows:
                yield to_batch(batch.rows)

    with (
        folder.writing(folder.file(step, "rejects")) as rejects,
        folder.writing(folder.file(step, "rows")) as out,
        ParquetWriter(out, SCHEMA, compression="zstd", use_dictionary=False, write_statistics=False) as writer,
    ):
        for table in gathered(rows(rejects)):
            writer.write_table(table)
    folder.finish_step(step, ledger)


class _Reading:
    """The batches of one dump. A failure that ends the file keeps what came before it."""

    def __init__(self, dump: Dump, stream: IO[bytes], selection: Selection, options: Options) -> None:
        self.dump = dump
        self.stream = stream
        self.options = options
        self.source = Input(stream, dump.name, replace(options, on_error=self._reject), dump.path)
        self.new_batch = partial(Batch, dump, self.source.stem, selection)
        self.batch = self.new_batch()

    def batches(self, pool: Executor | None, workers: int) -> Iterator[Batch]:
        module = None if self.dump.format == CONVERSATIONS else module_of(self.dump.format)
        try:
            if module is None:
                for conversation, about in self._conversations():
                    data = _ABOUT.dump_json(about)
                    self.batch.rows.append(Row(f"{convokit.PREFIX}-{conversation}", "about", "convokit", data))
                    yield from self._if_full()
            elif module is not convokit and not hasattr(module, "parse"):
                for found in read_as(module, self.source):
                    self.batch.add([found])
                    yield from self._if_full()
            elif self._has_a_record_on_each_line():
                chunks = self._chunks()
                yield from ordered_map(pool, _parse, chunks, 2 * workers) if pool else map(_parse, chunks)
            else:
                for record in self.source.records():
                    self.batch.add_records([record])
                    yield from self._if_full()
        except InputError as error:
            self._fail(error)
        yield self.batch

    def _has_a_record_on_each_line(self) -> bool:
        # As in `json_records`: the first line is whole, or else it is broken and the next two are.
        first, *rest = map(_is_object, islice(filter(str.strip, self.source.head), 3))
        return first or (bool(rest) and all(rest))

    def _chunks(self) -> Iterator[tuple[Batch, list[str], int]]:
        self.stream.seek(0)
        lines, first, size = [], 1, 0
        try:
            for line in text_lines(self.stream, self.options.encoding):
                lines.append(line)
                size += len(line)
                if size > _CHUNK_CHARACTERS:
                    yield self.new_batch(), lines, first
                    lines, first, size = [], first + len(lines), 0
        except InputError as error:
            self._fail(error)
        yield self.new_batch(), lines, first

    def _conversations(self) -> Iterator[tuple[str, tuple[str | None, int | None]]]:
        found: Iterable[tuple[str, object]]
        try:
            if self.dump.size <= _STREAMED_BYTES:
                found = convokit.conversations(self.dump.path.parent).items()
            else:
                found = ((name, convokit.about(data)) for name, data in ijson.kvitems(self.stream, "", use_float=True))
            with expecting_shape():
                for conversation, about in found:
                    yield conversation, _ABOUT.validate_python(about)
        except ijson.JSONError as error:
            raise InputError(f"the JSON is not valid ({str(error).splitlines()[0]}); correct it") from None

    def _if_full(self) -> Iterator[Batch]:
        if len(self.batch.rows) + len(self.batch.rejects) >= _CHUNK_RECORDS:
            full, self.batch = self.batch, self.new_batch()
            yield full

    def _reject(self, error: RejoinderError) -> None:
        message = str(error).removeprefix(f"{self.dump.name}: ")
        place, _, reason = message.partition(": ")
        self.batch.reject(*((place, reason) if place.startswith("line ") else (None, message)))

    def _fail(self, error: InputError) -> None:
        self._reject(error)
        self.batch.ledger.damaged.append(self.dump.name)
        self.options.on_note(f"{self.dump.name}: {self.batch.rejects[-1].reason}")


def _parse(chunk: tuple[Batch, list[str], int]) -> Batch:
    batch, lines, first = chunk
    return batch.add_lines(lines, first)


def _is_object(line: str) -> bool:
    try:
        return isinstance(decode(line), dict)
    except (ValueError, RecursionError):
        return False
