"""`rejoinder demo`"""

import click

from rejoinder.cli.bundles import Values
from rejoinder.cli.summary import summarise
from rejoinder.cli.writing_options import writing_options


@click.command("demo")
@writing_options
def command(writing: Values) -> None:
    """Mine a small made-up thread and print its summary."""
    from rejoinder.demo import demo_thread
    from rejoinder.miner import Miner

    summarise(Miner().pipe([demo_thread()]), writing)
