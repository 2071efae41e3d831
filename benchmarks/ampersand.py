"""AMPERSAND's Tables 2 to 5 on the cmv split, beside the published figures, simple rules and the default model.

    python benchmarks/ampersand.py $DATA

The first step trains every BERT system and saves its scores on dev and test in a small file. The second needs only
that file and a CPU: it fits the XGBoost baselines, chooses thresholds on dev and prints the tables in Markdown.
"""

import logging
import math
import tempfile
import time
from pathlib import Path

import click

from rejoinder.errors import RejoinderError

PATH = click.Path(path_type=Path)


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--scores", type=PATH, default="ampersand-scores.json.gz", help="The file between the two steps.")
@click.option("--only", type=click.Choice(["train", "tables"]), help="Run one step.")
@click.option("--base", help="A BERT model or folder, instead of bert-base-uncased.")
@click.option("--epochs", type=click.FloatRange(0, min_open=True), help="For every stage, instead of its own number.")
@click.option("--device", type=click.Choice(["cpu", "cuda"]), help="By default a GPU, if there is one.")
@click.option("--checkpoints", type=PATH, help="Keep checkpoints here, so that a rerun goes on from them.")
@click.option("--minutes", type=float, default=math.inf, help="Start training no system after this long.")
@click.option("--model", type=PATH, help="The model to compare with, instead of the shipped one.")
@click.option("--resamples", type=click.IntRange(1), default=1000, help="For each bootstrap interval.")
def main(
    data: Path,
    scores: Path,
    only: str | None,
    base: str | None,
    epochs: float | None,
    device: str | None,
    checkpoints: Path | None,
    minutes: float,
    model: Path | None,
    resamples: int,
) -> None:
    deadline = time.monotonic() + 60 * minutes
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    logging.getLogger("ampersand_study").setLevel(logging.INFO)
    try:
        if only != "tables":
            from ampersand_study.training import train_and_score

            from rejoinder.training.reference.ampersand.stages import Stages

            with tempfile.TemporaryDirectory() as scratch:
                stages = Stages(base, (checkpoints or Path(scratch)).joinpath, device, epochs)
                train_and_score(data, stages, scores, deadline)
        if only != "train":
            from ampersand_study.tables import tables

            for table in tables(data, scores, model, resamples):
                click.echo(f"{table}\n")
    except (RejoinderError, FileNotFoundError) as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
