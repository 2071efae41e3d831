"""`rejoinder watch`"""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

import click

from rejoinder.cli.bundles import Values, bundle
from rejoinder.cli.llm_options import consulting, llm_options
from rejoinder.cli.mining_options import mining_options
from rejoinder.cli.reading_options import FETCHING, FORMAT, source_options
from rejoinder.cli.writing_options import write_threads, writing_options

if TYPE_CHECKING:
    from rejoinder.thread import Thread


def _seconds(context: click.Context, option: click.Parameter, seconds: float | None) -> float | None:
    if seconds is not None and not 0.1 <= seconds <= 86_400:
        raise click.BadParameter("give a number of seconds from 0.1 to 86400")
    return seconds


interval_option = click.option(
    "--interval",
    type=float,
    callback=_seconds,
    metavar="SECONDS",
    help="The wait between polls.  [default: 30 to 120, by platform, and longer while the thread is quiet]",
)


@click.command("watch")
@click.argument("url")
@interval_option
@click.option("--polls", type=click.IntRange(1), metavar="N", help="Stop after this many.  [default: until Ctrl-C]")
@writing_options
@mining_options
@llm_options
@bundle("reading", FORMAT, FETCHING[0])
def command(
    url: str, interval: float | None, polls: int | None, writing: Values, mining: Values, llm: Values, reading: Values
) -> None:
    """Follow a live thread, and label its replies as they come.

    OUT is rewritten after each change. If it is a .json or .jsonl file, a later run resumes from it.
    """
    from rejoinder.export.destinations import Destination
    from rejoinder.live.ticker import Ticker
    from rejoinder.live.watch import Watch
    from rejoinder.miner import Miner
    from rejoinder.sources.fetch import Poller, read_url

    to_file = writing["output"] is not None or writing["open"]
    streams = writing["output"] == "-" or (bool(writing["to"] or writing["table"]) and not to_file)
    if writing["open"] and writing["output"] is None:
        raise click.UsageError("--open needs a file to keep up to date; name one with -o, or use `rejoinder serve`")
    destination = Destination(writing["output"], writing["to"], table=writing["table"])
    is_whole = not (writing["anonymize"] or writing["prune_neutral"])

    def save(thread: Thread) -> None:
        if to_file or streams:
            write_threads([thread], writing)
            writing["open"] = False

    ticker = Ticker(to_stderr=streams, anonymize=writing["anonymize"])
    with Poller(url, **source_options(reading)) as poller, consulting(llm, whole_thread=True) as second_opinion:
        watch = Watch(Miner(**mining, llm=second_opinion), ticker, save, destination if is_whole else None)
        with suppress(KeyboardInterrupt):
            watch.run(poller, interval, polls)
        with suppress(KeyboardInterrupt):
            watch.conclude(lambda: next(read_url(url, **source_options(reading))))
        ticker.finish()
