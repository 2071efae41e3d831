"""`rejoinder mine`"""

import click

from rejoinder.cli.bundles import Values
from rejoinder.cli.llm_options import llm_options
from rejoinder.cli.mining_options import mining_options, mining_threads
from rejoinder.cli.reading_options import reading_options
from rejoinder.cli.writing_options import write_threads, writing_options


@click.command("mine")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@writing_options
@mining_options
@llm_options
@reading_options
def command(sources: tuple[str, ...], writing: Values, mining: Values, llm: Values, reading: Values) -> None:
    """Mine every thread of every source and write the result."""
    with mining_threads(sources, mining, llm, reading, writing) as mined:
        write_threads(mined, writing)
