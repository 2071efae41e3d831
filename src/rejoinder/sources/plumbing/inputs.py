"""A file or stream that formats can look into before one of them reads it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import IO, Any, NamedTuple

from pydantic import ValidationError

from rejoinder.errors import InputError, TooManyPosts
from rejoinder.sources.options import Options
from rejoinder.sources.plumbing.records import Record, json_records
from rejoinder.sources.plumbing.streams import MAX_RECORD_CHARACTERS, check_decoded, text_lines

STDIN = "standard input"
# What Python raises when data is not shaped as a parser expects.
SHAPE_ERRORS = (LookupError, TypeError, AttributeError, ValueError, OverflowError)

_COMPRESSED = re.compile(r"\.(gz|bz2|xz|zst)$", re.IGNORECASE)
_OPENS_LIKE_JSON = re.compile(r'\s*(null\s+)*(\[\s*)*(\{\s*("|\}|$)|\]\s*$|null\s*,|$)|\s*\[\s*"(?!.*\]:)')
_HEAD_LINES = 30
_BLOCK_CHARACTERS = 1 << 18
_SAMPLE_RECORDS = 10


class Input:
    """One file or stream. Its content can be read once, by `lines`, `text` or `records`."""

    in_folder = False
    """Whether it was found, and not named. Such a file may well be something else than a discussion."""

    def __init__(self, stream: IO[bytes], name: str, options: Options | None = None, path: Path | None = None) -> None:
        self.name = name
        self.path = path
        self.options = options or Options()
        plain = PurePath(_COMPRESSED.sub("", name))
        self.stem = "stdin" if name == STDIN else plain.stem.encode(errors="replace").decode()
        self.suffix = plain.suffix.lower()
        self._lines = text_lines(stream, self.options.encoding, self.options.max_bytes)
        self._failure: InputError | None = None

    @cached_property
    def head(self) -> list[str]:
        """The first lines, up to and including some that are not blank."""
        head: list[str] = []
        filled = size = 0
        try:
            for line in self._lines:
                head.append(line)
                filled += not line.isspace()
                size += len(line)
                if filled == _HEAD_LINES or size > 1_000_000:
                    break
        except InputError as error:
            if not filled:
                raise
            self._failure = error
        return head

    @cached_property
    def is_json(self) -> bool:
        opening = "".join(line[:200] for line in self.head)
        return self.suffix in (".json", ".jsonl", ".ndjson") or bool(_OPENS_LIKE_JSON.match(opening))

    @cached_property
    def sample(self) -> list[Record]:
        """The first few JSON records, broken ones included."""
        sample: list[Record] = []
        try:
            sample.extend(islice(self._records, _SAMPLE_RECORDS))
        except InputError as error:
            if not sample:
                raise
            self._failure = error
        return sample

    def objects(self) -> list[dict[str, Any]]:
        """The JSON objects among the first records; none if this is not JSON."""
        return [record.value for record in self.sample if isinstance(record.value, dict)] if self.is_json else []

    def has_strings(self) -> bool:
        """Whether the first JSON records are all text."""
        return self.is_json and {type(record.value) for record in self.sample} == {str}

    def lines(self) -> Iterator[str]:
        """Every line, with its end."""
        for number, line in enumerate(self._raw_lines(), 1):
            try:
                yield check_decoded(line)
            except InputError as error:
                raise InputError(f"line {number}: {error}") from None

    def undecoded_blocks(self) -> Iterator[str]:
        """Many whole lines at a time, with a surrogate for each byte that is not in the file's encoding."""
        yield "".join(self.head)
        with suppress(StopIteration):
            while True:
                yield self._lines.send(_BLOCK_CHARACTERS)
        if self._failure:
            raise self._failure

    def text(self) -> str:
        """The whole text, with its line ends as they are."""
        lines, size = [], 0
        for line in self.lines():
            lines.append(line)
            size += len(line)
            if size > MAX_RECORD_CHARACTERS:
                raise InputError(f"the text is past the limit of {MAX_RECORD_CHARACTERS:,} characters; split it")
        return "".join(lines)

    def records(self) -> Iterator[Record]:
        """Every JSON object. Anything else is reported."""
        return self._values(dict, "object")

    def strings(self) -> Iterator[Record]:
        """Every JSON string. Anything else is reported."""
        return self._values(str, "string")

    def _values(self, kind: type, name: str) -> Iterator[Record]:
        for record in chain(self.sample, self._records):
            if isinstance(record.value, kind):
                yield record
            else:
                self.report(record.place, record.error or f"this is not a JSON {name}; remove it")
        if self._failure:
            raise self._failure

    def check_size(self, posts: int) -> None:
        """Call this while gathering posts, so that a file with too many is refused before they fill the memory."""
        if (limit := self.options.max_posts) is not None and posts > limit:
            raise TooManyPosts(f"it is past the limit of {limit:,} posts; use `rejoinder corpus`")

    def report(self, place: str, problem: object) -> None:
        """Pass a problem to the caller's `on_error`, or raise it if there is none."""
        self.options.report(InputError(f"{self.name}: {place}: {problem}"))

    def at(self, place: str) -> "_Place":
        """In a `with`, report what goes wrong with the record at `place`, and go on."""
        return _Place(self, place)

    def _raw_lines(self) -> Iterator[str]:
        yield from self.head
        yield from self._lines
        if self._failure:
            raise self._failure

    @cached_property
    def _records(self) -> Iterator[Record]:
        return json_records(self._raw_lines())


class _Place(NamedTuple):
    """It is entered for each record, and `contextmanager` is several times slower."""

    source: Input
    place: str

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if error is not None:
            try:
                with expecting_shape():
                    raise error
            except InputError as problem:
                self.source.report(self.place, problem)
        return True


@contextmanager
def expecting_shape() -> Iterator[None]:
    """Lets a parser index a record freely: one of the wrong shape gives an `InputError`."""
    try:
        yield
    except KeyError as error:
        raise InputError(f"the record has no {error}; correct or remove it") from None
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        raise InputError(f"the record's {field} is wrong ({first['msg']}); correct or remove it") from None
    except SHAPE_ERRORS as error:
        raise InputError(f"the record has an unexpected shape ({error}); correct or remove it") from None
