"""The rows of a CSV or TSV file or a workbook, each under the names of its columns."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, takewhile
from typing import NamedTuple

from rejoinder.errors import InputError
from rejoinder.sources.plumbing.columns import is_question, plain, senses
from rejoinder.sources.plumbing.inputs import Input
from rejoinder.sources.plumbing.records import Record
from rejoinder.sources.plumbing.streams import SheetStart
from rejoinder.thread.checks import MAX_POST_CHARACTERS

# What a spreadsheet would run. The CSV export puts an apostrophe before such cells.
# Spreadsheets skip blanks and control characters before the sign, and some take the full-width signs too.
# Apostrophes are skipped so that the guard can be undone: a cell that matches has always been given one.
FORMULA = re.compile(r"'*[\t\r]|[\s\x00-\x1f\u200b\ufeff']*[-=+@－＝＋＠]")

_DELIMITERS = ",\t;|"
_HEAD_ROWS = 40
_FIGURE = re.compile(r"[-+]?\d[\d\s.,:/TZE+-]*")
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)
_PREAMBLE = re.compile(r"```\w*\s*$|sep=.\s*$|# ")


class Header(NamedTuple):
    """The names of the columns, and the line after which the rows begin. `known` counts the names' meanings."""

    known: int
    line: int
    delimiter: str
    names: list[str]

    @property
    def is_export(self) -> bool:
        return is_export(self.names)


class Sheet(NamedTuple):
    name: str
    """Empty unless it is a workbook's."""
    header: Header
    records: Iterator[Record]


def is_export(names: Iterable[str]) -> bool:
    """Whether Rejoinder wrote a table with these columns."""
    return {"p_support", "unjudged"} <= set(names)


def find_header(source: Input) -> Header:
    """The header of the file, or of its first sheet, under whichever delimiter fits. Titles may stand above it."""
    first, *rest = source.head or [""]
    lines = [first, *takewhile(lambda line: not isinstance(line, SheetStart), rest)]
    return _header(lines, source.options.columns, "," if isinstance(first, SheetStart) else _DELIMITERS)


def csv_records(source: Input) -> Iterator[Record]:
    """Every row, as a dictionary of its cells. Broken ones are reported."""
    return (record for sheet in sheets(source) for record in sheet.records)


def sheets(source: Input) -> Iterator[Sheet]:
    """Each sheet of a workbook, or a text file as its only sheet."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_POST_CHARACTERS))
    parts: list[tuple[str, list[str]]] = []
    for line in source.lines():
        if isinstance(line, SheetStart):
            parts.append((line.sheet, []))
        elif parts:
            parts[-1][1].append(line)
        else:
            parts.append(("", [line]))
    for name, lines in parts:
        header = _header(lines[:_HEAD_ROWS], source.options.columns, ",") if name else find_header(source)
        place = "line" if not name else "row" if len(parts) == 1 else f"sheet {name!r}, row"
        yield Sheet(name, header, _records(source, lines, header, place))


def _header(lines: list[str], given: Mapping[str, str], delimiters: str) -> Header:
    lines = ["\n" if _PREAMBLE.match(line) else line[:50_000].replace("\0", "") for line in lines[:3]] + [
        line[:50_000].replace("\0", "") for line in lines[3:]
    ]
    return max((_header_under(lines, given, delimiter) for delimiter in delimiters), key=lambda found: found[0])[1]


def _header_under(lines: list[str], given: Mapping[str, str], delimiter: str) -> tuple[tuple[float, ...], Header]:
    """How well the delimiter fits, and the header that it gives."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows: list[tuple[int, list[str]]] = []
    try:
        rows.extend((reader.line_num, [cell.strip() for cell in row]) for row in reader if "".join(row).strip())
    except csv.Error:
        rows = rows[:_HEAD_ROWS]
    if not rows:
        return (0, 0, 0), Header(0, 0, delimiter, [])
    known = [_known(row, given) for _, row in rows]
    at = known.index(max(known)) if max(known) > 1 else _header_by_shape(rows)
    (line, names), below = rows[at], [row for _, row in rows[at + 1 :]]
    if not known[at] and _is_data(names):
        # With no header to say otherwise, rows of uneven length are sentences with commas.
        width = len(names) if all(len(row) == len(names) for row in below) else 1
        line, names, below = rows[at - 1][0] if at else 0, [""] * width, [names, *below]
    elif labels := _labels(names, below):
        line, names = rows[at + len(labels)][0], _labelled(names, labels[0])
    even = sum(len(row) == len(names) for row in below) / len(below) if below else 1
    fit = (known[at] if known[at] > 1 else 0, even if len(names) > 1 else 0.5, len(names))
    return fit, Header(known[at], line, delimiter, _distinct(names))


def _known(row: list[str], given: Mapping[str, str]) -> int:
    names = [name for name in row[:500] if len(name) < 200 and not name.endswith((".", "!"))]
    named = {plain(name) for name in given.values()} & set(map(plain, names))
    # A sheet of pairs may have only texts.
    named |= {"parenttext"} & set(map(plain, names))
    return len({next(iter(found)) for name in names if (found := senses(name))}) + 2 * len(named - {""})


def _header_by_shape(rows: list[tuple[int, list[str]]]) -> int:
    """The first row that is no title. A title is narrower than the rest, or has a blank line and a header below it."""
    widths = [sum(map(bool, row)) for _, row in rows]
    usual = Counter(len(row) for _, row in rows).most_common(1)[0][0]
    for at, (line, row) in enumerate(rows[:-1]):
        next_line, next_row = rows[at + 1]
        is_narrow = widths[at] == 1 and usual > 1 and any(map(_is_name, next_row if at > 3 else _cells(rows[:6])))
        is_apart = next_line > line + 1 and any(map(_is_name, next_row)) and not _is_data(next_row)
        if any(map(_is_name, row)) or not (is_narrow or is_apart):
            return at
    return 0


def _cells(rows: list[tuple[int, list[str]]]) -> Iterator[str]:
    return (cell for _, row in rows if sum(map(bool, row)) > 1 for cell in row)


def _is_name(cell: str) -> bool:
    return cell.endswith(("?", "？")) or (not cell.endswith((".", "!")) and bool(senses(cell[:100])))


def _is_data(row: list[str]) -> bool:
    if any(cell.endswith(("?", "？")) for cell in row):
        return False
    return any(_FIGURE.fullmatch(cell) and len(cell) > 1 for cell in row) or row[-1].endswith((".", "!"))


def _labels(names: list[str], below: list[list[str]]) -> list[list[str]]:
    """The further rows of the header that Qualtrics and SurveyMonkey write."""
    first = below[0] if below else []
    repeats = sum(plain(name) == plain(cell) != "" for name, cell in zip(names, first, strict=False))
    has_ids = [row[0].startswith('{"ImportId"') for row in below[:2]]
    if True in has_ids:
        return below[: has_ids.index(True) + 1]
    is_labels = (repeats > 1 and any(map(is_question, first))) or "Open-Ended Response" in first
    return below[:1] if is_labels else []


def _labelled(names: list[str], labels: list[str]) -> list[str]:
    labels = labels + [""] * len(names)
    is_question_number = re.compile(r"Q\w*\d\w*").fullmatch
    return [
        f"{name}: {label}" if label[:1] not in "{" and (is_question_number(name) or is_question(label)) else name
        for name, label in zip(names, labels, strict=False)
    ]


def _distinct(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for place, name in enumerate(names, 1):
        name = name or f"column {place}"
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def _records(source: Input, lines: list[str], header: Header, place: str) -> Iterator[Record]:
    names, is_guarded = header.names, header.is_export
    rows = [(number, cells) for number, cells in _split(lines, header) if "".join(cells).strip()]
    if rows and _is_footer(rows[-1][1]):
        source.options.on_note(f"{source.name}: {place} {rows.pop()[0]}: skipped, as it is no post")
    width = len(names)
    # What few rows have in an unnamed last column has spilled into it.
    while width > 1 and names[width - 1] == f"column {width}" and header.known:
        if sum(bool("".join(cells[width - 1 : width]).strip()) for _, cells in rows) > len(rows) * 0.9:
            break
        width -= 1
    # Some programs leave out the empty cells at the end of a row.
    needed = max((at for at, name in enumerate(names, 1) if "text" in senses(name)), default=0)
    needed = min([needed, *(at for at, name in enumerate(names, 1) if plain(name) in ("text", "body", "comment"))])
    for number, cells in rows:
        if is_guarded:
            cells = [cell[1:] if cell.startswith("'") and FORMULA.match(cell, 1) else cell for cell in cells]
        if len(names) == 1:
            cells = [header.delimiter.join(cells)]
        if len(cells) > width and "".join(cells[width:]).strip():
            problem = f"there are more cells than columns; put quotes around text that has a {header.delimiter!r}"
            source.report(f"{place} {number}", problem)
        elif len(cells) < needed:
            source.report(f"{place} {number}", "the row is cut short; put quotes around text that has line breaks")
        elif cells != names:
            yield Record(f"{place} {number}", dict(zip(names, cells, strict=False)))


def _is_footer(cells: list[str]) -> bool:
    filled = [cell.strip() for cell in cells if cell.strip()]
    words = [cell for cell in filled if not _FIGURE.fullmatch(cell)]
    return filled == ["```"] or (len(cells) > 1 and len(words) == 1 and bool(_TOTAL.fullmatch(words[0])))


def _split(lines: list[str], header: Header) -> Iterator[tuple[int, list[str]]]:
    """The cells of each row below the header, with the line on which it starts."""
    lines = list(islice(lines, header.line, None))
    if header.delimiter == "\t" and _has_bare_quotes(lines, header):
        reader = csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    else:
        has_columns = len(header.names) > 1
        reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=has_columns, strict=True)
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
