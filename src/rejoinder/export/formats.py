"""The formats that threads can be written in. Each has a module of its own, imported on first use."""

import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import Literal

from rejoinder.errors import InputError
from rejoinder.thread import Thread

Level = Literal["post", "unit"]
LEVELS: tuple[Level, ...] = ("post", "unit")


@dataclass(frozen=True)
class Format:
    """One way to write threads."""

    name: str
    title: str
    extension: str
    media_type: str
    renderer: str
    """`module.function` in this package. It returns the whole file, or yields its pieces, as text or bytes."""
    has_levels: bool = True
    """Whether it shows either posts or units. The others hold both."""
    aliases: tuple[str, ...] = ()
    needs_graphviz: bool = False

    @property
    def available(self) -> bool:
        """Whether this computer has what it takes to write the format."""
        return not self.needs_graphviz or shutil.which("dot") is not None

    def pieces(self, threads: Iterable[Thread], level: Level) -> Iterator[bytes]:
        """The file's bytes, as soon as each part is known."""
        module, function = self.renderer.rsplit(".", 1)
        renderer = getattr(import_module(f"rejoinder.export.{module}"), function)
        rendered = renderer(threads, level) if self.has_levels else renderer(threads)
        for piece in [rendered] if isinstance(rendered, str | bytes) else rendered:
            yield piece.encode() if isinstance(piece, str) else piece


_JSON = "application/json"
FORMATS = {
    format.name: format
    for format in (
        Format("jsonl", "Thread documents", ".jsonl", "application/jsonl", "documents.lines", False, (".ndjson",)),
        Format("json", "Thread document, indented", ".json", _JSON, "documents.indented", False),
        Format("html", "Interactive report", ".html", "text/html", "report.render", False, (".htm",)),
        Format(
            "markdown", "Markdown summary", ".md", "text/markdown", "summary.markdown.render", False, (".markdown",)
        ),
        Format("csv", "Table of posts or units", ".csv", "text/csv", "tables.spreadsheets.nodes"),
        Format("links", "Table of links", ".links.csv", "text/csv", "tables.spreadsheets.links"),
        Format(
            "arguebuf",
            "arguebuf, for ArgueMapper",
            ".arguebuf.json",
            _JSON,
            "graphs.arguebuf.render",
            True,
            (".arguebuf",),
        ),
        Format("aif", "AIF", ".aif.json", _JSON, "graphs.aif.render", aliases=(".aif",)),
        Format("xaif", "xAIF, for OVA", ".xaif.json", _JSON, "graphs.xaif.render", aliases=(".xaif",)),
        Format("argdown", "Argdown", ".argdown", "text/plain", "graphs.argdown.render", aliases=(".ad",)),
        Format("graphml", "GraphML, for Gephi", ".graphml", "application/graphml+xml", "graphs.graphml.render"),
        Format("dot", "Graphviz source", ".dot", "text/vnd.graphviz", "graphs.dot.render", aliases=(".gv",)),
        Format("svg", "SVG drawing", ".svg", "image/svg+xml", "graphs.drawing.svg", needs_graphviz=True),
        Format("pdf", "PDF drawing", ".pdf", "application/pdf", "graphs.drawing.pdf", needs_graphviz=True),
    )
}
_BY_EXTENSION = {ending: format for format in FORMATS.values() for ending in (format.extension, *format.aliases)}


def format_named(name: str) -> Format:
    """The format with this name or extension, provided that it can be written here."""
    wanted = name.lower().lstrip(".")
    format = FORMATS.get(wanted) or _BY_EXTENSION.get(f".{wanted}")
    if format is None:
        raise InputError(f"{name!r} is not an output format; choose from {', '.join(FORMATS)}")
    if not format.available:
        raise InputError(
            f"{format.name.upper()} needs Graphviz, and its `dot` program was not found; "
            "install it (apt install graphviz, brew install graphviz), or write .dot or .html"
        )
    return format


def format_of_file(name: str) -> Format:
    """The format that a file's name asks for. The longest extension wins, so x.aif.json is AIF."""
    endings = [ending for ending in _BY_EXTENSION if name.lower().endswith(ending)]
    if not endings:
        known = ", ".join(format.extension for format in FORMATS.values())
        raise InputError(f"cannot tell the format from the name {name!r}; end it in one of {known}, or pass --to")
    return format_named(max(endings, key=len))


def checked_level(level: str) -> Level:
    for known in LEVELS:
        if level == known:
            return known
    raise InputError(f"{level!r} is not a level; choose from {', '.join(LEVELS)}")
