"""The options for writing threads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rejoinder.cli.bundles import Values, bundle
from rejoinder.errors import InputError

if TYPE_CHECKING:
    from rejoinder.thread import Thread

# Spelled out, since importing the registry would slow `--help`. A test holds the two together.
FORMAT_NAMES = (
    "jsonl, json, html, markdown, csv, links, parquet, arguebuf, aif, xaif, argdown, graphml, network, dot, svg, pdf"
)
TABLE_NAMES = "posts, replies, units, links, themes, statements, sides, key_points, people, positions, network, threads"

writing_options = bundle(
    "writing",
    click.Option(
        ["-o", "--output"],
        metavar="OUT",
        help="A file, whose extension gives the format, or FOLDER/ for a file per thread.  [default: standard output]",
    ),
    click.Option(["--to"], metavar="FORMAT", help=f"The format, whatever the extension: {FORMAT_NAMES}."),
    click.Option(
        ["--level"],
        type=click.Choice(["post", "unit"]),
        default="post",
        show_default=True,
        help="Make graphs and tables of whole posts, or of the claims and premises in them.",
    ),
    click.Option(
        ["--table"], metavar="NAME", help=f"The table for .csv or .parquet: {TABLE_NAMES}; or all, with -o FOLDER/."
    ),
    click.Option(["--anonymize"], is_flag=True, help="Replace authors, mentions, ids and permalinks."),
    click.Option(["--prune-neutral"], is_flag=True, help="Leave out neutral replies and everything below them."),
    click.Option(["--open"], is_flag=True, help="Open the result. Without -o, open a report in the browser."),
)


def write_threads(threads: Iterable[Thread], writing: Values, *, is_reshaped: bool = False) -> None:
    from rejoinder.cli.overwriting import Guard
    from rejoinder.export import write
    from rejoinder.export.destinations import Destination

    output = _path_to_open(writing) if writing["open"] else writing["output"]
    context = click.get_current_context(silent=True)
    sources = context.params.get("sources", ()) if context else ()
    destination = Destination(output, writing["to"], table=writing["table"])
    guard = Guard(destination, sources, anonymize=writing["anonymize"])
    threads = guard.passing(threads if is_reshaped else reshaped(threads, writing))
    shape = {name: writing[name] for name in ("to", "level", "table")}
    written = write(threads, output, **shape, on_replace=guard.before_replacing)
    guard.report()
    if caution := destination.caution:
        click.echo(caution, err=True)
    if writing["open"]:
        _open(written[0] if len(written) == 1 else written[0].parent)


def reshaped(threads: Iterable[Thread], writing: Values) -> Iterable[Thread]:
    """The threads as `--prune-neutral` and `--anonymize` leave them."""
    if writing["prune_neutral"]:
        threads = _pruned(threads)
    if writing["anonymize"]:
        from rejoinder.export.anonymity import anonymized

        threads = anonymized(threads)
    return threads


def _pruned(threads: Iterable[Thread]) -> Iterator[Thread]:
    from rejoinder.export.pruning import without_neutral_branches

    before = after = 0
    labelled = False
    for thread in threads:
        pruned = without_neutral_branches(thread)
        before, after = before + len(thread.posts), after + len(pruned.posts)
        labelled = labelled or any(post.polarity for post in thread.posts)
        yield pruned
    hint = "" if labelled else " No reply has a polarity yet; `rejoinder mine` gives them one."
    click.echo(f"--prune-neutral removed {before - after:,} of {before:,} posts.{hint}", err=True)


def _path_to_open(writing: Values) -> str:
    import tempfile

    from rejoinder.export import format_named
    from rejoinder.files import home

    if writing["output"] == "-":
        raise InputError("--open needs a file, not standard output; name one with -o, or leave -o out")
    if writing["output"] is not None:
        return str(writing["output"])
    extension = format_named(writing["to"] or ("csv" if writing["table"] else "html")).extension
    # The viewer reads the file after this program has ended, so it cannot be removed here.
    folder = home("cache") / "opened"
    folder.mkdir(parents=True, exist_ok=True)
    return str(Path(tempfile.mkdtemp(prefix="", dir=folder), f"rejoinder{extension}"))


def _open(path: Path) -> None:
    import webbrowser

    path = path.resolve()
    opened = webbrowser.open(path.as_uri()) if path.suffix in (".html", ".svg") else click.launch(str(path)) == 0
    click.echo(f"Opening {path}" if opened else f"Found no program to open it with. The result is {path}", err=True)
