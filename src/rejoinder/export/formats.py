"""The formats that threads can be written in. Each has a module of its own, imported on first use."""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from importlib.util import find_spec
from typing import Literal

from rejoinder.errors import InputError
from rejoinder.extras import needs_extra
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
    needs_arrow: bool = False
    tables: Mapping[Level, str] | None = None
    """In a format of tables, the one that each level gives."""
    is_binary: bool = False

    @property
    def available(self) -> bool:
        """Whether this computer has what it takes to write the format."""
        if self.needs_arrow:
            return find_spec("pyarrow") is not None
        return not self.needs_graphviz or shutil.which("dot") is not None

    def of_table(self, name: str) -> "Format":
        """This format, giving one table whatever the level."""
        from rejoinder.export.tables.catalogue import table_name

        name = table_name(name)
        if name == "network" and self.name in ("graphml", "network"):
            return FORMATS["network"]
        if not self.tables:
            raise InputError(f"{self.name} is not a format of tables; write .csv or .parquet, or leave --table out")
        return replace(self, tables=dict.fromkeys(LEVELS, name))

    def pieces(self, threads: Iterable[Thread], level: Level) -> Iterator[bytes]:
        """The file's bytes, as soon as each part is known."""
        module, function = self.renderer.rsplit(".", 1)
        renderer = getattr(import_module(f"rejoinder.export.{module}"), function)
        shape = self.tables[level] if self.tables else level
        rendered = renderer(threads, shape) if self.has_levels else renderer(threads)
        for piece in [rendered] if isinstance(rendered, str | bytes) else rendered:
            yield piece.encode() if isinstance(piece, str) else piece


_JSON = "application/json"
_CSV = "text/csv", "tables.spreadsheets.render"
_GRAPHML = "application/graphml+xml"
_NODES: dict[Level, str] = {"post": "posts", "unit": "units"}
FORMATS = {
    format.name: format
    for format in (
        Format("jsonl", "Thread documents", ".jsonl", "application/jsonl", "documents.lines", False, (".ndjson",)),
        Format("json", "Thread document, indented", ".json", _JSON, "documents.indented", False),
        Format("html", "Interactive report", ".html", "text/html", "report.render", False, (".htm",)),
        Format(
            "markdown", "Markdown summary", ".md", "text/markdown", "summary.markdown.render", False, (".markdown",)
        ),
        Format("csv", "Table of posts or units", ".csv", *_CSV, tables=_NODES),
        Format("links", "Table of links", ".links.csv", *_CSV, tables={"post": "replies", "unit": "links"}),
        Format(
            "parquet",
            "Parquet table of posts or units",
            ".parquet",
            "application/vnd.apache.parquet",
            "tables.arrow.parquet",
            needs_arrow=True,
            tables=_NODES,
            is_binary=True,
        ),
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
        Format("graphml", "GraphML, for Gephi", ".graphml", _GRAPHML, "graphs.graphml.render"),
        Format("network", "Who answers whom, as GraphML", ".network.graphml", _GRAPHML, "graphs.network.render", False),
        Format("dot", "Graphviz source", ".dot", "text/vnd.graphviz", "graphs.dot.render", aliases=(".gv",)),
        Format("svg", "SVG drawing", ".svg", "image/svg+xml", "graphs.drawing.svg", needs_graphviz=True),
        Format(
            "pdf", "PDF drawing", ".pdf", "application/pdf", "graphs.drawing.pdf", needs_graphviz=True, is_binary=True
        ),
    )
}
_BY_EXTENSION = {ending: format for format in FORMATS.values() for ending in (format.extension, *format.aliases)}


def format_named(name: str) -> Format:
    """The format with this name or extension, provided that it can be written here."""
    wanted = name.lower().lstrip(".")
    format = FORMATS.get(wanted) or _BY_EXTENSION.get(f".{wanted}")
    if format is None:
        raise InputError(f"{name!r} is not an output format; choose from {', '.join(FORMATS)}")
    if format.needs_arrow:
        with needs_extra("tables"):
            import_module("pyarrow")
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
