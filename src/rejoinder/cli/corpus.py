"""`rejoinder corpus`"""

from pathlib import Path
from typing import Any

import click

from rejoinder.cli.bundles import Values, bundle
from rejoinder.cli.mining_options import mining_options
from rejoinder.cli.reading_options import ENCODING, FILTERS, FORMAT, say
from rejoinder.errors import InputError


@click.command("corpus")
@click.argument("dumps", metavar="DUMP...", nargs=-1, required=True)
@click.option("-o", "--output", "folder", metavar="DIR", required=True, help="A new folder, or one to go on with.")
@click.option("--subreddit", "subreddits", metavar="NAMES", multiple=True, help="Keep only these, such as news,law.")
@click.option("--since", metavar="DATE", help="Keep threads that began on or after this, such as 2024-03-01 (UTC).")
@click.option("--until", metavar="DATE", help="Keep threads that began before this.")
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Mine N random threads of those that are kept.")
@click.option("--seed", default=0, show_default=True, metavar="S", help="Which random threads.")
@bundle("filters", *FILTERS)
@mining_options
@click.option("--ray", metavar="ADDRESS", help="Mine on this running Ray cluster: HOST:PORT, or auto.")
@click.option("--shard-posts", type=click.IntRange(1), metavar="N", help="Posts to a shard.  [default: 2000 or more]")
@bundle("reading", FORMAT, ENCODING)
def command(dumps: tuple[str, ...], folder: str, filters: Values, mining: Values, reading: Values, **more: Any) -> None:
    """Regroup dumps into threads, mine them, and write Parquet tables.

    A DUMP is a Pushshift, Arctic Shift or twarc file, a ConvoKit folder, or a file of thread documents.
    If the run is stopped, the same command goes on from the last finished shard.
    """
    from rejoinder.extras import needs_extra

    with needs_extra("corpus"):
        from rejoinder.corpus.job import mine_corpus

    if not folder:
        raise InputError("the output path is empty; name a new folder")
    ledger = mine_corpus(dumps, folder, filters=filters, mining=mining, **reading, **more, on_note=say, progress=True)
    for line in ledger.report(Path(folder)):
        say(line)
    if ledger.damaged:
        raise InputError(f"{ledger.damaged[0]} could not be read to its end; the tables hold what came before")
