"""The rows of a CSV, TSV or JSON table, as text under the meanings of their columns."""

import csv
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from rejoinder.errors import InputError
from rejoinder.sources.plumbing.columns import REQUIRED, find_columns, require_columns
from rejoinder.sources.plumbing.inputs import Input
from rejoinder.thread.checks import MAX_POST_CHARACTERS

# What a spreadsheet would run. The CSV export puts an apostrophe before such cells.
# Spreadsheets skip blanks and control characters before the sign, and some take the full-width signs too.
# Apostrophes are skipped so that the guard can be undone: a cell that matches has always been given one.
FORMULA = re.compile(r"'*[\t\r]|[\s\x00-\x1f\u200b\ufeff']*[-=+@－＝＋＠]")

_DELIMITERS = ",\t;|"


class Row(NamedTuple):
    place: str
    cells: dict[str, str]


class Header(NamedTuple):
    """The line that names the columns. `known` counts the required ones among them."""

    known: int
    line: int
    delimiter: str
    names: list[str]


def find_header(source: Input) -> Header:
    """The first line that has the most required columns, under any delimiter. Titles may stand above it."""
    headers = []
    for number, line in enumerate(source.head, 1):
        for delimiter in _DELIMITERS:
            names = next(csv.reader([line[:50_000].replace("\0", "")], delimiter=delimiter, skipinitialspace=True), [])
            headers.append(Header(_known(names, source.options.columns), number, delimiter, names))
    return max(headers, key=lambda header: (header.known, bool(header.names), -header.line, len(header.names)))


def is_json_table(source: Input) -> bool:
    return _known(_keys(source), source.options.columns) == len(REQUIRED)


def json_rows(source: Input) -> Iterator[Row]:
    records = []
    for record in source.records():
        records.append(record)
        source.check_size(len(records))
    columns = require_columns(list({key: None for record in records for key in record.value}), source.options.columns)
    for record in records:
        values = {meaning: record.value.get(name) for meaning, name in columns.items()}
        if nested := [columns[meaning] for meaning in REQUIRED if isinstance(values[meaning], dict | list)]:
            source.report(record.place, f"{nested[0]!r} is not a single value; flatten it")
        elif any(isinstance(values[key], float) and values[key] > 2**53 for key in ("id", "parent")):
            source.report(record.place, "an id was rounded to a decimal number; export the ids as text")
        else:
            cells = {key: str(value) for key, value in values.items() if isinstance(value, str | int | float)}
            yield Row(record.place, cells)


def csv_rows(source: Input) -> Iterator[Row]:
    header = find_header(source)
    columns = require_columns(header.names, source.options.columns)
    places = {meaning: header.names.index(name) for meaning, name in columns.items()}
    needed = max(places[meaning] for meaning in REQUIRED) + 1
    width = max(place for place, name in enumerate(header.names, 1) if name.strip())
    is_export = {"p_support", "unjudged"} <= set(header.names)
    for number, cells in _split(source, header):
        if is_export:
            cells = [cell[1:] if cell.startswith("'") and FORMULA.match(cell, 1) else cell for cell in cells]
        if not "".join(cells).strip() or cells == header.names:
            continue
        if "".join(cells[width:]).strip():
            problem = f"there are more cells than columns; put quotes around text that has a {header.delimiter!r}"
            source.report(f"line {number}", problem)
        elif len(cells) < needed:
            source.report(f"line {number}", "the row is cut short; put quotes around text that has line breaks")
        else:
            yield Row(f"line {number}", {key: cells[place] for key, place in places.items() if place < len(cells)})


def _split(source: Input, header: Header) -> Iterator[tuple[int, list[str]]]:
    """The cells of each row below the header, with the line on which it starts."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_POST_CHARACTERS))
    lines = list(islice(source.lines(), header.line, None))
    if header.delimiter == "\t" and _has_bare_quotes(lines, header):
        reader = csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    else:
        reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    while True:
        number = header.line + reader.line_num + 1
        try:
            yield number, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            # After a stray quote there is no telling where rows begin.
            raise InputError(f"line {number}: {error}; close the quote, and double each quote inside text") from None


def _has_bare_quotes(lines: list[str], header: Header) -> bool:
    """Whether this is TSV as databases write it: a row on each line, where a quote mark is just a character."""
    if any(line.count("\t") != len(header.names) - 1 for line in lines if line.strip()):
        return False
    try:
        return any(len(row) != len(header.names) for row in csv.reader(lines, delimiter="\t", strict=True) if row)
    except csv.Error:
        return True


def _keys(source: Input) -> list[str]:
    return list({key: None for record in source.objects() for key in record})


def _known(names: list[str], given: Mapping[str, str]) -> int:
    return len(find_columns(names, given).keys() & set(REQUIRED))
