"""`rejoinder convert`"""

import click

from rejoinder.cli.bundles import Values
from rejoinder.cli.reading_options import reading_options, reading_threads
from rejoinder.cli.writing_options import write_threads, writing_options


@click.command("convert")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@writing_options
@reading_options
def command(sources: tuple[str, ...], writing: Values, reading: Values) -> None:
    """Read and write threads, with no model."""
    with reading_threads(sources, reading) as threads:
        write_threads(threads, writing)
