"""`rejoinder SOURCE`"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from rejoinder.cli.bundles import Values
from rejoinder.cli.llm_options import llm_options
from rejoinder.cli.mining_options import mining_options, mining_threads
from rejoinder.cli.reading_options import reading_options
from rejoinder.cli.writing_options import reshaped, write_threads, writing_options
from rejoinder.errors import InputError

if TYPE_CHECKING:
    from rejoinder.thread import Thread


@click.command("summary")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@writing_options
@mining_options
@llm_options
@reading_options
def command(sources: tuple[str, ...], writing: Values, mining: Values, llm: Values, reading: Values) -> None:
    """Mine threads and print their themes and sides. This is the default command."""
    with mining_threads(sources, mining, llm, reading, writing) as mined:
        summarise(mined, writing)


def summarise(threads: Iterable[Thread], writing: Values) -> None:
    """Print the summary of the threads, and write them too if the options ask for that."""
    from rejoinder.export.summary.terminal import Summary
    from rejoinder.files import standard

    to_file = writing["output"] is not None or writing["open"]
    if _is_standard_output(writing["output"]) or ((writing["to"] or writing["table"]) and not to_file):
        # A summary after it would spoil the file.
        write_threads(threads, writing)
        return
    if not to_file:
        standard("output")  # Fail before the work, if nothing would come of it.
    summary = Summary()
    passing = map(summary.add, reshaped(threads, writing))
    if to_file:
        write_threads(passing, writing, is_reshaped=True)
    for _ in passing:
        pass
    if not summary.threads:
        raise InputError("there are no threads to summarise; check the source and any filters")
    summary.show()
    if writing["output"] is not None:
        click.echo(f"\nWrote {click.format_filename(writing['output'])}", err=True)
    elif not to_file:
        click.echo("\nAdd --open to explore it all in your browser, or -o report.html to share it.", err=True)


def _is_standard_output(output: str | None) -> bool:
    return output in ("-", "/dev/stdout", "/dev/fd/1")
