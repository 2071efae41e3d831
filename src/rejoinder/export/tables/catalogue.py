"""Every table, by its name."""

from rejoinder.errors import InputError
from rejoinder.export.tables import findings, labels, people
from rejoinder.export.tables.columns import Table

TABLES = {
    "posts": labels.POSTS,
    "replies": labels.REPLIES,
    "units": labels.UNITS,
    "links": labels.LINKS,
    "themes": findings.THEMES,
    "statements": findings.STATEMENTS,
    "sides": findings.SIDES,
    "key_points": findings.KEY_POINTS,
    "people": people.PEOPLE,
    "positions": people.POSITIONS,
    "network": people.NETWORK,
    "threads": findings.THREADS,
}
MADE_OF = {
    **dict.fromkeys(("units", "links"), "units"),
    **dict.fromkeys(("themes", "statements", "sides", "key_points", "positions"), "insight"),
}
"""The field of a thread without which a table is empty."""


def table_name(given: str) -> str:
    name = given.strip().lower().replace("-", "_").replace(" ", "_")
    if name not in TABLES:
        raise InputError(f"{given!r} is not a table; choose from {', '.join(TABLES)}")
    return name


def table_named(given: str) -> Table:
    return TABLES[table_name(given)]
