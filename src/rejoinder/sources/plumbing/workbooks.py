"""An .xlsx workbook as lines of CSV, so that whatever reads the one reads the other."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from rejoinder.errors import InputError
from rejoinder.sources.plumbing.streams import SheetStart, UnknownFormat

MAX_CELLS = 50_000_000
MAX_UNPACKED_BYTES = 2_000_000_000

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]+)(\d+)["'][^<>]*(?<!/)>""")
# A spreadsheet keeps 15 digits of a number.
_EXACT_BELOW = 1e15


def workbook_lines(data: bytes, max_bytes: int | None) -> Iterator[str]:
    """A line for each row of each visible sheet, after the sheet's `SheetStart`."""
    try:
        _check_size(zipfile.ZipFile(io.BytesIO(data)), max_bytes or MAX_UNPACKED_BYTES)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in workbook.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
                start = SheetStart("\n")
                start.sheet = about.name
                yield start
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
                yield from map(_line, sheet.to_python(skip_empty_area=False))
    except (zipfile.BadZipFile, CalamineError, RuntimeError) as error:
        raise InputError(f"the workbook or archive is cut short or damaged ({error}); get the file again") from None


def _check_size(archive: zipfile.ZipFile, max_bytes: int) -> None:
    if "xl/workbook.xml" not in archive.namelist():
        raise UnknownFormat("this is a zip archive, or an office file other than .xlsx; unpack it, or save it as CSV")
    if sum(part.file_size for part in archive.infolist()) > max_bytes:
        raise InputError(f"the content is past the limit of {max_bytes:,} bytes; split the file")
    for part in archive.infolist():
        # A sheet is loaded as a full rectangle, so one stray cell far out could take all memory.
        if cells := _FILLED_CELL.findall(archive.read(part)):
            width = max(map(_column_number, {letters for letters, _ in cells}))
            if width * max(int(row) for _, row in cells) > MAX_CELLS:
                raise InputError(f"a sheet spans more than the limit of {MAX_CELLS:,} cells; clear stray cells")


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[:9].upper()[::-1]))


def _line(row: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_cell, row))
    return line.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, float) and value.is_integer():
        return int(value) if abs(value) < _EXACT_BELOW else f"{value:.14E}"
    return value
