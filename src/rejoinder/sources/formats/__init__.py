"""The formats that files can be in, and which one a file is in.

A format is a module of this package, loaded when it is first tried. It has one of three shapes:

JSON records    recognises(record: dict) -> bool
                parse(record: dict, name: str) -> Iterable[Thread | Entry | Stub]
                `name` is the file's stem, for formats that have no id of their own. `parse` may index the record
                freely or raise `InputError`: either is reported with the file and line.
Whole files     claims(source: Input) -> bool
                read(source: Input) -> Iterable[Thread | Entry | Stub]
Folders         claims_folder(path: Path) -> bool
                read_folder(path: Path, options: Options) -> Iterable[Thread]

A format yields checked threads, or else pieces, which are joined with those of neighbouring files. One that yields
pieces has the constants PLATFORM and PREFIX (of thread ids). Tables join their own files, by `gather` and `join`.
In place of a record that is nobody's post, a format yields `LeftOut`.
"""

from collections.abc import Iterator
from importlib import import_module
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any

from rejoinder.errors import InputError
from rejoinder.sources.assembly import Entry, LeftOut, Piece
from rejoinder.sources.plumbing.inputs import SHAPE_ERRORS, Input, expecting_shape
from rejoinder.sources.plumbing.streams import UnknownFormat
from rejoinder.thread import Thread

# By name, in the order in which they are tried.
_MODULES = {
    "document": "documents",
    "hackernews": "hackernews",
    "reddit": "reddit",
    "convokit": "convokit",
    "x": "x",
    "bluesky": "bluesky",
    "mastodon": "mastodon",
    "discourse": "discourse",
    "lobsters": "lobsters",
    "github": "github",
    "youtube": "youtube",
    "slack": "slack",
    "discord": "discord",
    "arguebuf": "arguebuf",
    "aif": "aif",
    "kialo": "kialo",
    "brat": "brat",
    "mail": "mail",
    "argdown": "argdown",
    "polis": "polis",
    "pairs": "pairs",
    "table": "tables",
    "text": "text",
}
_FOLDER_MODULES = {"corpus": "corpus_folder"}
_ALIASES = {"hn": "hackernews", "pushshift": "reddit", "twitter": "x", "twarc": "x", "xaif": "aif", "txt": "text"}
_ALIASES |= dict.fromkeys(("csv", "tsv", "xlsx", "xls", "ods", "xml"), "table")
_ALIASES |= {"mbox": "mail", "pipermail": "mail", "yt-dlp": "youtube", "pol.is": "polis"}

_REPLY_KEYS = ("comments", "replies")

FILE_FORMATS = tuple(_MODULES)
NAMES = (*_MODULES, *_FOLDER_MODULES)


def format_name(given: str) -> str:
    """The name under which a format is listed."""
    name = _ALIASES.get(given.strip().lower(), given.strip().lower())
    if name not in NAMES:
        raise InputError(f"{given!r} is not a format that can be read; choose from {', '.join(NAMES)}")
    return name


def file_format(source: Input) -> ModuleType:
    """The format that the options name, or else the first that claims the file."""
    if not "".join(source.head).strip():
        raise UnknownFormat("it is empty; give a file that holds a discussion")
    if source.options.format:
        name = format_name(source.options.format)
        if name not in _MODULES:
            raise InputError(f"{name} is a format of folders; give the folder")
        module = _load(_MODULES[name])
        if hasattr(module, "parse") and _is_document_instead(source, module):
            raise InputError(f"this is a Rejoinder document, not {name} data; leave --from out")
        return module
    # Whoever names columns has a table, even if its records look like a platform's.
    for module in map(_load, ("documents", "tables") if source.options.columns else _MODULES.values()):
        if _recognises(module, source) if hasattr(module, "parse") else module.claims(source):
            return module
    raise _why_unknown(source)


def folder_format(path: Path, given: str | None) -> ModuleType | None:
    """The format that reads this folder as a whole, if there is one."""
    modules = (_load(module) for name, module in _FOLDER_MODULES.items() if not given or format_name(given) == name)
    return next((module for module in modules if module.claims_folder(path)), None)


def read_as(module: ModuleType, source: Input) -> Iterator[Thread | Piece | LeftOut]:
    """Everything in a file of this format."""
    posts = 0
    for found in _parsed(module, source) if hasattr(module, "parse") else _read_whole(module, source):
        posts += len(found.posts) if isinstance(found, Thread) else isinstance(found, Entry) and not found.context
        source.check_size(posts)
        yield found


def _read_whole(module: ModuleType, source: Input) -> Iterator[Thread | Piece | LeftOut]:
    with expecting_shape():
        yield from module.read(source)


def _parsed(module: ModuleType, source: Input) -> Iterator[Thread | Piece | LeftOut]:
    for record in source.records():
        if isinstance(listed := record.value.get("posts"), list):
            source.check_size(len(listed))
        found: list[Thread | Piece | LeftOut] = []
        with source.at(record.place):
            # Any more would be past the limit, even with a stub or a parent beside each post.
            most = source.options.max_posts and 2 * source.options.max_posts + 2
            found = list(islice(module.parse(record.value, source.stem), most))
            source.check_size(len(found) // 2)
        yield from found


def _load(module: str) -> ModuleType:
    return import_module(f"{__name__}.{module}")


def _recognises(module: ModuleType, source: Input) -> bool:
    """A scraper's file may have some records in a platform's shape and others, such as the comments, in its own."""
    # A table that is saved by columns has a platform's keys too, each with a list of values.
    others = [it for it in source.objects() if not _has_shape(module, it) or isinstance(it.get("id"), dict | list)]
    known = len(source.objects()) - len(others)
    if not known or not others or module is _load("documents"):
        return known > 0
    posts = list(filter(_load("tables").is_post, others))
    return len(posts) < known and not any(isinstance(post.get(key), list) for post in posts for key in _REPLY_KEYS)


def _has_shape(module: ModuleType, record: dict[str, Any]) -> bool:
    try:
        return bool(module.recognises(record))
    except (*SHAPE_ERRORS, RecursionError):
        return False


def _is_document_instead(source: Input, module: ModuleType) -> bool:
    """A platform's parser could take a document's id and title for a post, and drop all its real ones."""
    records = source.objects()
    return bool(records) and _load("documents").recognises(records[0]) and not any(map(module.recognises, records))


def _why_unknown(source: Input) -> InputError:
    if source.is_json and not source.objects():
        broken = next((record for record in source.sample if record.error), None)
        if broken:
            return InputError(f"{broken.place}: {broken.error}")
        return UnknownFormat("this JSON holds no objects, so it is in no known format; give a file of posts")
    if source.is_json:
        keys = ", ".join(map(repr, list(source.objects()[0])[:8]))[:200] or "none"
        return UnknownFormat(
            f"{source.sample[0].place}: this JSON is in no known format (its keys: {keys}); "
            "name the format with --from, or a table's text with --text-column"
        )
    if source.head[0].startswith("PAR1"):
        return UnknownFormat(
            "a Parquet table is not read as threads; give the .jsonl or corpus folder, or save it as CSV"
        )
    if "".join(source.head).lstrip().lower().startswith(("<!doctype html", "<html")):
        return UnknownFormat("this is a web page, which is in no known format; give its link, or the site's JSON")
    return UnknownFormat(f"line 1 is in no known format; name one with --from: {', '.join(NAMES)}")
