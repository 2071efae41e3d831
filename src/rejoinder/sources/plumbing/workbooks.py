"""An .xlsx, .xls or .ods workbook as lines of CSV, so that whatever reads the one reads the other."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from rejoinder.errors import InputError
from rejoinder.sources.plumbing.streams import ZIP, SheetStart, UnknownFormat

MAX_CELLS = 50_000_000
MAX_UNPACKED_BYTES = 2_000_000_000

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]+)(\d+)["'][^<>]*(?<!/)>""")
_ODS_SHEET = re.compile(rb"<table:table[\s>]")
_ODS_PART = re.compile(rb"<table:(?:covered-)?table-(row|cell)(?=[\s/>])([^<>]*)")
_ODS_COUNT = re.compile(rb"""-repeated\s*=\s*["'](\d{1,18})""")
_NOT_XLS = "this Office file is locked, damaged or no workbook; save it as .xlsx, CSV or text"
# A spreadsheet keeps 15 digits of a number.
_EXACT_BELOW = 1e15


def workbook_lines(data: bytes, max_bytes: int | None) -> Iterator[str]:
    """A line for each row of each visible sheet, after the sheet's `SheetStart`."""
    try:
        if data.startswith(ZIP):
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
        if not data.startswith(ZIP):
            raise UnknownFormat(_NOT_XLS) from None
        raise InputError(f"the workbook or archive is cut short or damaged ({error}); get the file again") from None


def _check_size(archive: zipfile.ZipFile, max_bytes: int) -> None:
    if sum(part.file_size for part in archive.infolist()) > max_bytes:
        raise InputError(f"the content is past the limit of {max_bytes:,} bytes; split the file")
    names = archive.namelist()
    if "xl/workbook.xml" in names:
        cells = max(_xlsx_cells(archive.read(part)) for part in archive.infolist())
    elif {"mimetype", "content.xml"} <= set(names) and b".spreadsheet" in archive.read("mimetype"):
        # All its sheets are loaded at once.
        cells = sum(map(_ods_cells, _ODS_SHEET.split(archive.read("content.xml"))))
    else:
        raise UnknownFormat(
            "this is a zip archive, or an office file that is no workbook; unpack it, or save it as CSV"
        )
    # A sheet is loaded as a full rectangle, so one stray cell far out could take all memory.
    if cells > MAX_CELLS:
        raise InputError(f"a sheet spans more than the limit of {MAX_CELLS:,} cells; clear stray cells")


def _xlsx_cells(sheet: bytes) -> int:
    cells = _FILLED_CELL.findall(sheet)
    width = max(map(_column_number, {letters for letters, _ in cells}), default=0)
    return width * max((int(row) for _, row in cells), default=0)


def _ods_cells(sheet: bytes) -> int:
    """Equal rows and cells are written once, with a count. Empty ones often run to the sheet's edge."""
    row = column = height = width = 0
    for kind, attributes in _ODS_PART.findall(sheet):
        count = int(found[1]) if (found := _ODS_COUNT.search(attributes)) else 1
        row, column = (row + count, 0) if kind == b"row" else (row, column + count)
        if b"value" in attributes or b"formula" in attributes:
            height, width = row, max(width, column)
    return height * width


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
