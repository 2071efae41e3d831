"""The figures of docs/llm.md. Run it from the checkout: python -m benchmarks.llm $DATA

It replays the answers in labels/llm, so it needs no LLM. A table that lacks answers is left out.
"""

from functools import cache
from pathlib import Path

import click

from benchmarks.llm_study.polarity import Polarity
from benchmarks.llm_study.recording import Recording
from benchmarks.llm_study.threads import Threads

PARTS = {
    "table": (Polarity, Polarity.table),
    "threshold": (Polarity, Polarity.threshold),
    "danish": (Polarity, Polarity.danish),
    "tokens": (Polarity, Polarity.tokens),
    "threads": (Threads, Threads.table),
    "overview": (Threads, Threads.overviews),
}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--part", "parts", type=click.Choice(list(PARTS)), multiple=True, help="By default all.")
@click.option("--requests", type=click.Path(path_type=Path), help="Write the requests that lack an answer here.")
@click.option("--store", is_flag=True, help="Take the posts' words out of new answers, before they are committed.")
def main(data: Path, parts: tuple[str, ...], requests: Path | None, store: bool) -> None:
    recordings: dict[str, Recording] = {}

    def recording(name: str) -> Recording:
        return recordings.setdefault(name, Recording(name))

    study = cache(lambda kind: kind(data, recording))
    for kind, run in (PARTS[part] for part in parts or PARTS):
        run(study(kind))
    for replayed in recordings.values() if store else ():
        replayed.store()
    for lacking in (it for it in recordings.values() if it.unanswered):
        print(f"{lacking.name}: {len(lacking.unanswered)} requests lack an answer")
        if requests:
            lacking.write_unanswered(requests)


if __name__ == "__main__":
    main()
