"""The text in a table, cleaned as the reader of its platform would clean it."""

import html
import re
import unicodedata
from ast import literal_eval
from collections.abc import Callable
from contextlib import suppress

from rejoinder.sources.formats.reddit import comment_text
from rejoinder.sources.markup import html_text, plain_text
from rejoinder.sources.plumbing.columns import plain
from rejoinder.sources.tabular.table import Table

Cleaner = Callable[[str], tuple[str, str | None]]
"""Gives a cell's text, and why it is gone, if it is."""

# What gives a platform away: the name of a column, or how cells begin.
_SIGNS = {
    "reddit": (r"subreddit|selftext|issubmitter", r"t[13]_[a-z0-9]+$|(https?://(\w+\.)?reddit\.com)?/r/\w+/comments/"),
    "x": (r"tweet|inreplytostatus", r"https?://(\w+\.)?(twitter|x)\.com/\w+/status"),
}
_GONE = {"[deleted]": "deleted", "[removed]": "removed"}
_TAG = re.compile(
    r"<(?:p|br|div|blockquote)(?:\s[^<>]*)?/?>|<a\s[^<>]*href=|</(?:p|a|b|i|em|strong|span|li|code)>", re.I
)
_BREAK = re.compile(r"<(?:p|br|div)\b", re.IGNORECASE)
_CODE = re.compile(r"`[^`]+`")
_ENTITY = re.compile(r"&#?\w{1,31};")
_QUOTE_MARK = re.compile(r"^>(?=[^\s>])", re.MULTILINE)
_FORUM_QUOTE = re.compile(r"\[(/?)quote\b[^\[\]]{0,200}\]", re.IGNORECASE)
_BYTES = re.compile(r"""b(['"]).*\1""")


def platform_of(tables: list[Table]) -> str | None:
    for platform, (in_name, in_cell) in _SIGNS.items():
        for table in tables:
            if any(re.search(in_name, plain(name)) for name in table.names if len(name) < 50):
                return platform
            for name in table.names:
                cells = [cell for row in table.rows[:20] if (cell := row.cells.get(name))]
                if cells and all(re.match(in_cell, cell) for cell in cells):
                    return platform
    return None


def cleaner(texts: list[str], platform: str | None) -> Cleaner:
    """The cleaner for a table with these texts. One post that mentions a tag does not make a table HTML."""
    has_html = sum(map(_is_html, texts)) > len(texts) / 50
    # Tools that keep each row on one line write its line ends as \n.
    has_escaped_lines = not any("\n" in text for text in texts) and (
        platform == "x" or sum("\\n\\n" in text for text in texts) > len(texts) / 50
    )
    is_bytes = all(map(_BYTES.fullmatch, filter(None, texts)))

    def clean(text: str) -> tuple[str, str | None]:
        if is_bytes:
            with suppress(ValueError, SyntaxError, AttributeError):
                text = literal_eval(text).decode()
        if has_escaped_lines:
            text = text.replace("\\r", "").replace("\\n", "\n")
        text = plain_text(uniform(text))
        if text in _GONE:
            return "", _GONE[text]
        if "[/" in text and "[/quote]" in text.lower():
            marked = _FORUM_QUOTE.sub(r"<\1blockquote>", text if _is_html(text) else html.escape(text, quote=False))
            return _from_html(marked), None
        if has_html and _is_html(text):
            return _from_html(text), None
        if platform == "reddit":
            return comment_text(text)
        if "&" in text:
            text = _QUOTE_MARK.sub("> ", _ENTITY.sub(lambda found: html.unescape(found[0]), text))
        return text, None

    return clean


def uniform(text: str) -> str:
    """Accents and spaces as most systems write them, so that one name is one person."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).replace("\xa0", " ")


def _is_html(text: str) -> bool:
    return "<" in text and bool(_TAG.search(_CODE.sub("", text)))


def _from_html(text: str) -> str:
    # Blogs store inline tags, and leave the paragraphs to line ends.
    return html_text(text if _BREAK.search(text) else text.replace("\n\n", "<p>"))
