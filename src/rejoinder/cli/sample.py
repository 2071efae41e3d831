"""`rejoinder sample`"""

from pathlib import Path

import click

from rejoinder.cli.bundles import Values
from rejoinder.cli.reading_options import reading_options, reading_threads, say
from rejoinder.errors import InputError


@click.command("sample")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="SHEET.csv", default="-", help="A new file.  [default: standard output]")
@click.option("-n", "--size", type=click.IntRange(1), default=200, show_default=True, metavar="N", help="Replies.")
@click.option("--seed", default=0, show_default=True, metavar="S", help="Which random replies.")
@reading_options
def command(sources: tuple[str, ...], output: str, size: int, seed: int, reading: Values) -> None:
    """Draw replies at random, as a sheet for coders to label.

    The sheet shows no authors, and no label of the model. Score the filled copies with `rejoinder evaluate`.
    """
    from rejoinder.evaluation.sheets import draw
    from rejoinder.export.destinations import without_controls
    from rejoinder.files import replacing, standard

    path = None if output == "-" else Path(output)
    if path and path.suffix.lower() != ".csv":
        raise InputError(f"a sheet is written as CSV, which every spreadsheet opens; end {output!r} in .csv")
    if path and path.exists():
        raise InputError(f"{path} exists already, and may hold a coder's labels; name another file")
    with reading_threads(sources, reading) as threads:
        sheet = draw(threads, size, seed)
        if path:
            with replacing(path) as draft:
                draft.write_bytes(sheet.to_csv())
        else:
            out = standard("output")
            out.buffer.write(without_controls(sheet.to_csv()) if out.isatty() else sheet.to_csv())
        say(f"Drew {len(sheet.replies):,} of {sheet.drawn_from:,} replies, with seed {seed}.")
        say("Each coder fills a copy: under label, whether the reply is a support, an attack or neutral to its parent.")
        say("Then run: rejoinder evaluate FIRST.csv SECOND.csv --mined MINED.jsonl")
