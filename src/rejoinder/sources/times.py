"""Platforms' timestamps as ISO 8601 in UTC."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

# As seconds this is the year 5138, and as milliseconds 1973.
_MILLISECONDS_FROM = 1e11
_MONTHS = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
_USUAL_IN_MAIL = re.compile(rf"\w{{3}}, +(\d\d?) ({_MONTHS}) (\d{{4}}) (\d\d:\d\d:\d\d) ([-+]\d{{4}})(?: \(.*)?")


def moment(value: object) -> datetime | None:
    """The time given as Unix seconds or milliseconds, in ISO 8601, or as in mail headers and X's v1.1; else None."""
    try:
        if isinstance(value, str) and not (len(value) > 8 and value.replace(".", "", 1).isdigit()):
            text = value.strip().removesuffix(" UTC")
            found = datetime.fromisoformat(text) if text[:4].isdigit() else _from_words(text)
            return found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)
        if isinstance(value, str | int | float):
            seconds = float(value)
            return datetime.fromtimestamp(seconds / 1000 if seconds > _MILLISECONDS_FROM else seconds, UTC)
    except (ValueError, OverflowError, OSError):
        pass
    return None


def iso_time(value: object) -> str | None:
    """The time as a document has it, or None if it cannot be read."""
    found = moment(value)
    return f"{found.isoformat()[:19]}Z" if found else None


def _from_words(text: str) -> datetime:
    # Both general parsers are slow, the second even to fail.
    if found := _USUAL_IN_MAIL.fullmatch(text):
        day, month, year, clock, zone = found.groups()
        return datetime.fromisoformat(f"{year}-{_MONTHS.index(month) // 4 + 1:02}-{day.zfill(2)}T{clock}{zone}")
    if text[3:4] == ",":
        return parsedate_to_datetime(text)
    if text[3:4] != " " or not text[4:7].isalpha():
        raise ValueError(text)
    return datetime.strptime(text, "%a %b %d %H:%M:%S %z %Y")
