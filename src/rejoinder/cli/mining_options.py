"""The options for mining, and the stream of mined threads that they give."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from threading import Lock
from typing import TYPE_CHECKING

import click

from rejoinder.cli.bundles import Values, bundle
from rejoinder.cli.llm_options import consulting, unless_dry_run, whole_by_default
from rejoinder.cli.reading_options import reading_threads

if TYPE_CHECKING:
    from rejoinder.miner import Miner
    from rejoinder.thread import Thread

MODEL = click.Option(
    ["--model"], metavar="DIR", help="A folder made by `rejoinder train`, instead of the shipped model."
)
STATEMENT = click.Option(
    ["--statement", "statements"],
    multiple=True,
    metavar="TEXT",
    help="Count the people for and against this. Repeat it for more.  [default: the opening post's position]",
)
KEEP = click.Option(
    ["--keep"], default="", metavar="LAYERS", help="Take these from the input: polarity,units,links,statements."
)
LAYERS = click.Option(
    ["--layers"], default="polarity,units,links,insight", show_default=True, metavar="LAYERS", help="What to produce."
)
DEVICE = click.Option(["--device"], type=click.Choice(["cpu", "cuda"]), default="cpu", help="Where the model runs.")

# The values are `Miner`'s arguments.
mining_options = bundle("mining", STATEMENT, MODEL, KEEP, LAYERS, DEVICE)


@contextmanager
def mining_threads(
    sources: Sequence[str], mining: Values, llm: Values, reading: Values, writing: Values
) -> Iterator[Iterator[Thread]]:
    """Yield every thread of every source, mined as the options say."""
    from rejoinder.cli.overwriting import with_labels_at
    from rejoinder.export.destinations import Destination
    from rejoinder.miner import Miner

    with reading_threads(sources, reading) as read, consulting(llm) as second_opinion:
        threads = whole_by_default(second_opinion, read) if second_opinion and llm["whole_thread"] is None else read
        threads = with_labels_at(Destination(writing["output"], writing["to"], table=writing["table"]), threads)
        yield mine_with_progress(Miner(**mining, llm=second_opinion), threads)


def mine_with_progress(miner: Miner, threads: Iterable[Thread]) -> Iterator[Thread]:
    """Mine the threads. Work that lasts gets a progress bar, if standard error is a terminal."""
    from tqdm import tqdm

    counting = Lock()
    with tqdm(total=0, desc="Mining", unit=" posts", delay=1, leave=False, disable=None) as bar:

        def counted() -> Iterator[Thread]:
            for thread in threads:
                bar.total = (bar.total or 0) + len(thread.posts)
                yield thread

        def advance(_: object) -> None:
            with counting:
                bar.update()

        yield from unless_dry_run(miner.llm, miner.pipe(counted(), on_post=advance))
