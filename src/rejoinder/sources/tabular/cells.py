"""Ids, numbers, times and links, as programs and spreadsheets leave them in cells."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, tzinfo
from decimal import Decimal
from functools import lru_cache

from rejoinder.errors import InputError
from rejoinder.sources.times import iso_time
from rejoinder.thread import Polarity

_NOTHING = {"", "null", "none", "nan", "nat", "na", "n/a", "#n/a", "<na>", "nil", "\\n", "-", "–", "—", "undefined"}
NOTHING = {spell(cell) for cell in _NOTHING for spell in (str, str.upper, str.title)} | {"NaN", "NaT"}
_NO = {"", "0", "0.0", "false", "no"}
_POLARITIES: dict[str, Polarity] = {"support": "support", "pro": "support", "agree": "support", "neutral": "neutral"}
_POLARITIES |= {"attack": "attack", "con": "attack", "disagree": "attack"}

_WHOLE = re.compile(r"(-?\d+)[.,]0{1,2}")
_EXPONENT = re.compile(r"-?\d(?:[.,](\d+))?E\+(\d{1,2})", re.IGNORECASE)
_GROUPED = re.compile(r"[+-]?(\d{1,18}|\d{1,3}([,.'’ ]\d{3}){1,5})")
_SHORTENED = re.compile(r"(\d{1,3}(?:[.,]\d{1,2})?) ?([KM])", re.IGNORECASE)
_REDDIT_POST = re.compile(r"(?:reddit\.com|^)(?:/(?:r|u|user)/[^/]+)?/comments/([a-z0-9]+)")
_COMMENT_IN_LINK = re.compile(r"#.*|[?&](?:comment_?id|reply_comment_id|lc|utm_\w+)=[^&#]*|/$", re.IGNORECASE)

_NUMBER = re.compile(r"\d+([.,]\d+)?(E\+\d+)?", re.IGNORECASE)
_GROUPED_NUMBER = re.compile(r"\d{1,3}([,.' ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(?:\d{4}|\d{2})(?!\d)")
_WHOLE_DATE = re.compile(r"\d{4}[-/.]\d{1,2}[-/.]\d|(?=.*[a-z]{3})(?=.*\b(19|20)\d\d\b|\d+-[a-z]+-\d\d)", re.I)
CLOCK = re.compile(r"\d{1,2}:\d\d(:\d\d)?( ?[ap]m)?", re.IGNORECASE)
_TIME_OF_DAY = re.compile(
    r"(?<![\d:+-])(\d\d?):([0-5]\d)(?::([0-5]\d)(?:\.\d+)?)?(?![\d:.])(?:\s*([ap])(?:\.?m)?\b\.?)?", re.I
)
_ZONES = {"UTC": 0, "GMT": 0, "Z": 0, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONES |= {"CET": 1, "CEST": 2}
_SERIAL_ZERO = datetime(1899, 12, 30, tzinfo=UTC)


def is_nothing(cell: str) -> bool:
    """Whether a stripped cell is how programs and people write "nothing"."""
    return len(cell) < 10 and cell.lower() in _NOTHING


def is_yes(cell: str) -> bool:
    return cell.lower() not in _NO


def key(cell: str) -> str:
    """An id as it was before a spreadsheet or pandas took it for a number, where it has kept its digits."""
    if cell.isdigit() and not cell.isascii():
        return unicodedata.normalize("NFKC", cell)
    if cell.isalnum() or not cell:
        return cell
    if (found := _EXPONENT.fullmatch(cell)) and (int(found[2]) < 11 or len(found[1] or "") >= int(found[2])):
        return str(int(Decimal(cell.replace(",", "."))))
    return whole[1] if (whole := _WHOLE.fullmatch(cell)) else cell


def check_key(cell: str) -> None:
    if "+" in cell and _EXPONENT.fullmatch(cell):
        raise InputError(f"the id {cell} has lost digits in a spreadsheet; export the table again with ids as text")


def bare(id: str) -> str:
    """Reddit's tools write an id with its kind in one column and without it in the next."""
    return id[3:] if id.startswith(("t1_", "t3_")) else id


def is_serial(id: str) -> bool:
    """Whether an id is so plain that other tables may have it too, for something else."""
    return len(id) < 7 and id.isdigit()


def page_of(link: str) -> str:
    """What the links to a page and to the comments on it have in common."""
    return found[1] if (found := _REDDIT_POST.search(link)) else _COMMENT_IN_LINK.sub("", link)


def polarity(cell: str) -> Polarity | None:
    # A column of this name may also hold sentiment, which is no stance.
    return _POLARITIES.get(cell.lower())


def whole_number(cell: str) -> int | None:
    cell = key(unicodedata.normalize("NFKC", cell).replace("−", "-"))
    # Votes are whole, so a mark before three digits can only group thousands.
    if _GROUPED.fullmatch(cell):
        return int(re.sub(r"[^\d-]", "", cell))
    if found := _SHORTENED.fullmatch(cell):
        return round(float(found[1].replace(",", ".")) * (1000 if found[2] in "kK" else 1_000_000))
    return None


def day_comes_first(cells: Iterable[str]) -> bool | None:
    """Whether a column's 01/02/2024 is in February, if its other dates say."""
    orders = set()
    for found in filter(None, map(_DAY_AND_MONTH.match, cells)):
        if int(found[1]) > 12 or found[2] == ".":
            orders.add(True)
        if int(found[3]) > 12:
            orders.add(False)
    return orders.pop() if len(orders) == 1 else None


def time(cell: str, day_first: bool | None = None) -> str | None:
    """The time as a document has it, or None if it is unclear."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell)
    elif len(cell) == 10 and cell.isdigit() and cell < "41":
        return iso_time(int(cell))
    if (grouped := _GROUPED_NUMBER.fullmatch(cell)) and (found_time := _from_number(cell.replace(grouped[1], ""))):
        return found_time
    if _NUMBER.fullmatch(cell):
        return _from_number(cell)
    if found := _DAY_AND_MONTH.match(cell):
        return None if day_first is None and int(found[1]) != int(found[3]) else _spelled(cell, bool(day_first))
    return iso_time(cell) or (_spelled(cell, False) if len(cell) < 80 and _WHOLE_DATE.match(cell) else None)


def _from_number(cell: str) -> str | None:
    number = float(cell.replace(",", "."))
    digits = f"{number:.0f}"
    if number.is_integer() and len(digits) in (8, 12, 14) and digits.startswith(("19", "20")):
        return iso_time(f"{digits[:8]}T{digits[8:] or '00'}")
    if 25_569 < number < 73_051:
        # A spreadsheet's count of days, from 1970 to 2099.
        return iso_time((_SERIAL_ZERO + timedelta(seconds=round(number * 86_400))).isoformat())
    # Unix time from 1980 to 2099, in anything from seconds to nanoseconds.
    return next((iso_time(number / unit) for unit in (1, 1e3, 1e6, 1e9) if 3.2e8 < number / unit < 4.1e9), None)


def _spelled(cell: str, day_first: bool) -> str | None:
    """The parser is slow, so it gets each day once, and the time of day is added."""
    seconds = 0
    if clock := _TIME_OF_DAY.search(cell):
        hour, half = int(clock[1]), (clock[4] or "").lower()
        if hour > (12 if half else 23):
            return None
        hour = hour % 12 + 12 * (half == "p") if half else hour
        seconds = hour * 3600 + int(clock[2]) * 60 + int(clock[3] or 0)
        cell = f"{cell[: clock.start()]}00:00:00{cell[clock.end() :]}"
    found = _parsed(cell, day_first)
    return iso_time((found + timedelta(seconds=seconds)).isoformat()) if found else None


@lru_cache(maxsize=1 << 14)
def _parsed(cell: str, day_first: bool) -> datetime | None:
    from dateutil import parser, tz

    def zone(name: str | None, offset: int | None) -> tzinfo:
        return tz.tzoffset(None, offset if offset is not None else _ZONES[name or "UTC"] * 3600)

    # The parser takes GMT+1 for an hour behind, as POSIX does and nobody else.
    cell = re.sub(r"(?:GMT|UTC)(?=[-+]\d)|\(.*\)$", "", cell)
    try:
        found = parser.parse(cell, dayfirst=day_first, tzinfos=zone, default=datetime(1, 1, 1))
    except (ValueError, OverflowError, KeyError):
        return None
    return found if found.year > 1 else None
