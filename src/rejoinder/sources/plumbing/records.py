"""JSON records, whether a file has one on each line, one over many lines, or an array of them."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from rejoinder.errors import InputError
from rejoinder.sources.plumbing.streams import MAX_RECORD_CHARACTERS, check_decoded

_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPES = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.IGNORECASE)
_GAP = re.compile(r"[\s\ufeff]*")
_DECODER = json.JSONDecoder(strict=False)
_MAX_BROKEN = 100
_TOO_DEEP = "the JSON is nested past the limit of about 900 levels; save the posts as a flat list"


class Record(NamedTuple):
    """A decoded value and where it is, such as "line 3". `error` is set instead if it is broken."""

    place: str
    value: Any = None
    error: InputError | None = None


def decode(text: str) -> Any:
    """One JSON value. Raises `ValueError` or `RecursionError`."""
    return _DECODER.decode(_whole_characters(text))


def json_records(lines: Iterable[str]) -> Iterator[Record]:
    """Every record in the lines. Arrays are opened, and nulls, which APIs give for unknown ids, are left out."""
    lines = iter(lines)
    head: list[str] = []
    opening: list[Record] = []
    for line in lines:
        head.append(line)
        if line.strip():
            opening.append(_line_record(len(head), line))
            if len(opening) == 3 or not opening[0].error:
                break
    # A broken first line, unlike the first line of an indented document, has whole records after it.
    rest_is_whole = len(opening) > 1 and all(isinstance(record.value, dict | list) for record in opening[1:])
    if opening and (not opening[0].error or rest_is_whole):
        yield from _opened(opening)
        yield from line_records(lines, len(head) + 1)
    else:
        yield from _opened(_spread_records(chain(head, lines)))


def line_records(lines: Iterable[str], first: int = 1) -> Iterator[Record]:
    """Like `json_records`, for lines known to hold a record each. `first` is the number of the first."""
    return _opened(_line_record(number, line) for number, line in enumerate(lines, first) if line.strip())


def _opened(records: Iterable[Record]) -> Iterator[Record]:
    for record in records:
        if isinstance(record.value, list):
            for number, item in enumerate(record.value, 1):
                # A list with text in it is one row.
                values = item if isinstance(item, list) and str not in map(type, item) else [item]
                yield from (Record(f"{record.place}, item {number}", value) for value in values if value is not None)
        elif record.error or record.value is not None:
            yield record


def _line_record(number: int, line: str) -> Record:
    place = f"line {number}"
    try:
        # Files that were joined with `cat` have a byte-order mark in the middle.
        return Record(place, decode(check_decoded(line.rstrip().removeprefix("\ufeff"))))
    except json.JSONDecodeError as error:
        return Record(f"{place}, column {error.colno}", error=_broken(error))
    except RecursionError:
        return Record(place, error=InputError(_TOO_DEEP))
    except (InputError, ValueError) as error:
        return Record(place, error=InputError(str(error)))


def _spread_records(lines: Iterable[str]) -> Iterator[Record]:
    parts, size = [], 0
    for number, line in enumerate(lines, 1):
        size += len(line)
        if size > MAX_RECORD_CHARACTERS:
            raise InputError(f"the JSON is past the limit of {MAX_RECORD_CHARACTERS:,} characters; save it as JSONL")
        try:
            parts.append(check_decoded(line).rstrip("\r\n"))
        except InputError as error:
            yield Record(f"line {number}", error=error)
            return
    text = _whole_characters("\n".join(parts))
    number, start, end, broken = 1, 0, 0, 0
    while (gap := _GAP.match(text, end)) and gap.end() < len(text):
        number += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            yield Record(f"line {error.lineno}, column {error.colno}", error=_broken(error))
            # The next record, if there is one, is the next line that opens with a brace.
            end = text.find("\n{", max(start, error.pos - 1)) if text[start] == "{" else -1
            if end < 0:
                return
            # Finding an error's line costs a pass over the text before it.
            if (broken := broken + 1) == _MAX_BROKEN:
                raise InputError(f"reading stopped after {_MAX_BROKEN} broken records; correct them") from None
        except (RecursionError, ValueError) as error:
            problem = _TOO_DEEP if isinstance(error, RecursionError) else str(error)
            yield Record(f"line {number}", error=InputError(problem))
            return
        else:
            yield Record(f"line {number}", value)


def _broken(error: json.JSONDecodeError) -> InputError:
    if error.msg.startswith("Unterminated") or not error.doc[error.pos :].strip():
        return InputError("the JSON is cut short; save or download it again")
    return InputError(f"the JSON is not valid ({error.msg.removesuffix(' at')}); correct it there")


def _whole_characters(text: str) -> str:
    # Platforms cut text in the middle of an emoji, and half of one cannot be written as UTF-8.
    if _SURROGATE.search(text):
        return _ESCAPES.sub(lambda escape: r"\ufffd" if escape[1] else escape[0], text)
    return text
