"""Ids and keywords in a platform's records, after other programs have saved them again."""

from typing import Any

from rejoinder.sources.plumbing.columns import plain


def identifier(value: Any) -> Any:
    """An id without the point that pandas gives to each number of a column with gaps."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def keyword(value: object) -> str:
    """A word or code from a platform's fixed list, in lower case and without spaces or punctuation."""
    return plain(str(identifier(value)))
