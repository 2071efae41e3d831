"""Any table or JSON that holds posts and follows no platform's schema: see `sources.tabular`."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from rejoinder.errors import InputError
from rejoinder.sources.assembly import Entry, Piece
from rejoinder.sources.options import Options
from rejoinder.sources.plumbing.columns import (
    MEANINGS,
    MEANINGS_OF_LABELS,
    holds_replies,
    is_question,
    names_posts,
    plain,
    senses,
)
from rejoinder.sources.plumbing.inputs import Input
from rejoinder.sources.plumbing.records import Record
from rejoinder.sources.plumbing.rows import find_header, is_export, sheets
from rejoinder.sources.plumbing.streams import SheetStart, UnknownFormat
from rejoinder.sources.plumbing.xml_records import xml_record
from rejoinder.sources.tabular.cells import bare
from rejoinder.sources.tabular.cleaning import platform_of
from rejoinder.sources.tabular.linking import link
from rejoinder.sources.tabular.mapping import NONE, Columns
from rejoinder.sources.tabular.nesting import tables_of, unfolded
from rejoinder.sources.tabular.notes import how_it_was_read, layout
from rejoinder.sources.tabular.posts import Node, Origin, PostMaker, opening_nodes
from rejoinder.sources.tabular.table import Table
from rejoinder.sources.tabular.threads import threads_of
from rejoinder.thread import Thread

_XML = re.compile(r"\s*(<\?xml\b|<(rss|disqus|feed|comments)\b)")


def claims(source: Input) -> bool:
    """Whether it may be a table. `gather` has the last word."""
    is_wanted = bool(source.options.columns) or not source.in_folder
    if source.has_strings():
        return is_wanted
    if source.is_json:
        return bool(source.objects()) and (is_wanted or any(map(_may_hold_text, _keys(source.objects()))))
    if source.options.columns or isinstance(source.head[0], SheetStart) or _is_xml(source):
        return True
    header = find_header(source)
    if source.suffix in (".csv", ".tsv"):
        return is_wanted or any(map(_may_hold_text, header.names))
    # Prose has commas too, and may have the word "text" between them.
    return header.known > 1 and any("text" in senses(name) for name in header.names)


def read(source: Input) -> Iterator[Thread]:
    return join(gather(source), source.options)


def gather(source: Input) -> list[Node]:
    """The posts of one file, for `join`."""
    given = source.options.columns
    if unknown := given.keys() - {*MEANINGS, *MEANINGS_OF_LABELS}:
        raise InputError(f"{min(unknown)!r} is not a kind of column; choose from {', '.join(MEANINGS)}")
    parts = [(sheet, tables, _mapped(tables, source)) for sheet, tables in _parts(source) if tables]
    everything = [table for _, tables, _ in parts for table in tables]
    mapped = [columns for _, _, found in parts for columns in found]
    if show := source.options.on_table:
        shown = max(mapped, key=lambda columns: len(columns.table.rows), default=None)
        if shown or everything:
            show(layout(source.name, shown.table if shown else max(everything, key=lambda it: len(it.rows)), shown))
    lacks = _check(source, everything, mapped)
    nodes = []
    for sheet, tables, found in parts:
        name = f"{source.name}, sheet {sheet!r}" if len(parts) > 1 else source.name
        stem = f"{source.stem}-{plain(sheet)}" if len(parts) > 1 else source.stem
        if not found:
            source.options.on_note(f"{name}: skipped, as no column holds text")
            continue
        if note := how_it_was_read(found):
            source.options.on_note(f"{name}: {note}")
        platform = None if is_export(tables[0].names) else platform_of(tables)
        nodes += PostMaker(source, Origin(name, stem, platform, lacks=lacks)).nodes(found)
    if not any(node.fields["text"] or node.title or node.fields.get("missing") for node in nodes) and nodes:
        raise InputError("no row has any text; name the column that holds it with --text-column")
    return nodes


def join(nodes: list[Node], options: Options, submissions: list[Piece] | None = None) -> Iterator[Thread]:
    """The threads of the files that were given together, such as one of posts and one of comments.

    `submissions` came from Reddit's own format. Those that only the tables have comments on are taken out of it.
    """
    origins = list({node.kind.origin: None for node in nodes})
    for origin in origins:
        if wrong := [line for meaning, line in origin.lacks.items() if all(meaning in it.lacks for it in origins)]:
            origin.is_refused = True
            options.report(InputError(f"{origin.name}: {wrong[0]}"))
    if submissions:
        wanted = {name for node in nodes for name in (node.thread, bare(node.refers_to))}
        sizes = Counter(piece.thread for piece in submissions)
        alone = [piece for piece in submissions if isinstance(piece, Entry) and sizes[piece.thread] == 1]
        taken = {entry.thread: entry for entry in alone if entry.title and bare(entry.post.id) in wanted}
        submissions[:] = [piece for piece in submissions if piece.thread not in taken]
        nodes = [*opening_nodes(taken.values()), *nodes]
    return threads_of(link(nodes, options.report), options)


def is_post(record: dict[str, Any]) -> bool:
    """Whether a JSON record has, by itself, the text of a post."""
    return any(isinstance(value, str) and " " in value and "text" in senses(key) for key, value in record.items())


def _may_hold_text(name: str) -> bool:
    return is_question(name) or bool(senses(name).keys() & {"text", "title"})


def _keys(records: list[Any]) -> Iterator[str]:
    """The keys at any depth, of the first few items of each list."""
    stack = list(records)
    while stack:
        if isinstance(value := stack.pop(), dict):
            yield from value
            stack.extend(islice(value.values(), 200))
        elif isinstance(value, list):
            stack.extend(value[:5])


def _is_xml(source: Input) -> bool:
    opening = "".join(source.head)[:1000]
    return bool(_XML.match(opening)) and "<html" not in opening.lower()


def _parts(source: Input) -> Iterator[tuple[str, list[Table]]]:
    """The tables of the file, or of each of its sheets."""
    if source.has_strings():
        yield "", tables_of(_as_column(source.strings()), source)
    elif source.is_json:
        yield "", tables_of(source.records(), source)
    elif _is_xml(source):
        yield "", tables_of([Record("the XML", xml_record(source.text()))], source)
    else:
        for sheet in sheets(source):
            yield sheet.name, tables_of(unfolded(sheet.header.names, sheet.records), source)


def _as_column(strings: Iterator[Record]) -> Iterator[Record]:
    """A list of strings, as a sheet of one column without a header."""
    lists = set()
    for place, text, _ in strings:
        lists.add(place.rpartition(", item")[0])
        if len(lists) > 1:
            raise InputError(f"{place}: these lists may be rows without a header; save one list of texts, or a CSV")
        yield Record(place, {"column 1": text})


def _mapped(tables: list[Table], source: Input) -> list[Columns]:
    """The tables that hold posts, each with its mapping."""
    given = source.options.columns
    largest = max(tables, key=lambda table: len(table.rows))
    is_sheet = len(tables) == 1 and not source.objects()
    mapped = [Columns(table, given, by_content=is_sheet) for table in tables]
    found = [columns for columns in mapped if _holds_posts(columns, is_sheet)]
    if not found and not is_sheet and len(largest.rows) > 1:
        found = list(filter(_has_text, [Columns(largest, given, by_content=True)]))
    if source.in_folder and not given and not any(map(_is_evident, found)):
        return []
    holders = {row.above for columns in found for row in columns.table.rows}
    return [
        columns
        for columns in mapped
        if columns in found or (not holders.isdisjoint(columns.table.rows) and _is_about_a_post(columns))
    ] or found


def _has_text(columns: Columns) -> bool:
    return "text" in columns.own or bool(columns.questions)


def _holds_posts(columns: Columns, is_sheet: bool) -> bool:
    counts_comments = any("count" in senses(name) for name in columns.table.names)
    is_list_of_posts = names_posts(columns.table.key) or (not columns.table.rows[0].above and "id" in columns.own)
    is_titled = "title" in columns.own and (counts_comments or is_list_of_posts)
    # Users, channels and packages have descriptions too.
    is_described = plain(columns.first("text")) == "description" and "text" not in columns.given
    if is_described and not is_sheet:
        return is_titled or holds_replies(columns.table.key)
    return is_titled or _has_text(columns)


def _is_about_a_post(columns: Columns) -> bool:
    """Whether rows that hold posts stand for what those answer, and are not just the pages of a list."""
    has_several = len(columns.table.rows) > 1 and bool(columns.own.keys() & {"id", "url"})
    return has_several or bool(columns.own.keys() & {"title", "text"})


def _is_evident(columns: Columns) -> bool:
    """Whether a file that lies in a folder is a discussion by its names alone."""
    text = columns.first("text")
    is_named = "text" in senses(text) and plain(text) != "description" and len(columns.own) > 1
    return is_named or bool(columns.questions) or ("title" in columns.own and len(columns.own) > 1)


def _check(source: Input, tables: list[Table], mapped: list[Columns]) -> dict[str, str]:
    """Refuse a file without posts. Give the complaints about named columns, which another file may yet have."""
    names = list(dict.fromkeys(name for table in tables for name in table.names))
    shown = ", ".join(map(repr, names[:20]))[:400]
    if not tables:
        raise UnknownFormat("the table has no posts; add a row for each under the header")
    lacks = {
        meaning: f"the table has no column {name!r} among {shown}; name it with --{meaning}-column"
        for meaning, name in source.options.columns.items()
        if plain(name) not in (NONE, *map(plain, names))
    }
    if not mapped and lacks:
        raise UnknownFormat(next(iter(lacks.values())))
    if not mapped and source.objects():
        keys = ", ".join(map(repr, list(source.objects()[0])[:8]))[:200] or "none"
        raise UnknownFormat(
            f"{source.sample[0].place}: this JSON is in no known format (its keys: {keys}); "
            "name the format with --from, or the field that holds the text with --text-column"
        )
    if not mapped:
        raise UnknownFormat(f"the table has no text column among {shown}; name it with --text-column")
    return lacks
