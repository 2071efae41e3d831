"""`rejoinder distant`"""

import click

from rejoinder.cli.bundles import Values
from rejoinder.cli.reading_options import reading_options, reading_threads


@click.command("distant")
@click.argument("dumps", metavar="DUMP...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="OUT", required=True, help="A .jsonl or .jsonl.gz file, or - to print.")
@click.option("--exclude", metavar="SOURCE", multiple=True, help="Leave out these labelled threads. Can be repeated.")
@reading_options
def command(dumps: tuple[str, ...], output: str, exclude: tuple[str, ...], reading: Values) -> None:
    """Collect IMHO and quote-response pairs from any threads.

    Writes a small thread for each post that says IMO or IMHO or is quoted by a reply, with its pairs in the fields
    `imho` and `qr`. `rejoinder train --unlabelled` takes the file in place of the dumps.
    """
    from collections import Counter
    from collections.abc import Iterable, Iterator
    from pathlib import Path

    from rejoinder.cli.overwriting import is_source, labelled_in
    from rejoinder.export import write
    from rejoinder.sources import read
    from rejoinder.thread import Thread
    from rejoinder.training.reference.ampersand.harvest import apart_from, excerpts

    if is_source(Path(output), (*dumps, *exclude)) or any(labelled_in(Path(output))):
        raise click.ClickException(f"{output} is a source or holds a person's labels; name another file with -o")
    counts: Counter[str] = Counter()

    def counted(threads: Iterable[Thread], name: str) -> Iterator[Thread]:
        for thread in threads:
            counts[name] += 1
            yield thread

    def collected(threads: Iterable[Thread]) -> Iterator[Thread]:
        for excerpt in (excerpt for thread in threads for excerpt in excerpts(thread)):
            counts.update({kind: len(getattr(excerpt, kind)) for kind in ("imho", "qr")})
            yield excerpt
        if not counts["imho"] + counts["qr"]:
            raise click.ClickException(f"found no pairs (threads searched: {counts['kept']:,}); give more threads")

    labelled = (thread for source in exclude for thread in read(source))
    with reading_threads(dumps, reading) as threads:
        write(collected(counted(apart_from(labelled, counted(threads, "read")), "kept")), output, to="jsonl")
        click.echo(
            f"IMHO pairs: {counts['imho']:,}; quote-response pairs: {counts['qr']:,}; "
            f"threads read: {counts['read']:,}; left out as labelled: {counts['read'] - counts['kept']:,}",
            err=True,
        )
