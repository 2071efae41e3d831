"""`rejoinder train`"""

from pathlib import Path
from typing import Any

import click

from rejoinder.mining.recipes import RECIPES

_FOLDER = click.Path(file_okay=False, path_type=Path)


def _passes(context: click.Context, option: click.Parameter, epochs: float | None) -> float | None:
    # click's own range lets nan through.
    if epochs is not None and not 0 < epochs <= 1_000_000:
        raise click.BadParameter("give a number above 0 and at most 1000000")
    return epochs


@click.command("train")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("-o", "--output", "out", type=_FOLDER, required=True, help="The model folder to make.")
@click.option("--recipe", type=click.Choice(list(RECIPES)), default="default", help="The kind of model.")
@click.option("--dev", multiple=True, metavar="SOURCE", help="Held-out labels, to calibrate and check on. Repeatable.")
@click.option("--unlabelled", multiple=True, metavar="SOURCE", help="Threads to learn from without labels. Repeatable.")
@click.option("--hold-out", multiple=True, metavar="SOURCE", help="Test threads, never to be read. Repeatable.")
@click.option("--base", metavar="MODEL", help="A hub model to build from, or a model folder to fine-tune.")
@click.option("--teacher", metavar="MODEL", help="A larger hub model to train and distil, or the --base folder.")
@click.option("--adapter", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="That teacher, trained.")
@click.option("--rst", type=_FOLDER, help="Discourse trees (.rsd files) for the ampersand recipe.")
@click.option("--epochs", type=float, callback=_passes, help="Passes over the data.")
@click.option("--device", type=click.Choice(["cpu", "cuda"]), help="By default a GPU if there is one.")
def command(
    sources: tuple[str, ...], dev: tuple[str, ...], unlabelled: tuple[str, ...], recipe: str, **settings: Any
) -> None:
    """Fine-tune the model on labelled threads, or build one.

    Run the same command again to go on after an interruption.
    """
    import logging
    from importlib import import_module

    from rejoinder.extras import needs_extra
    from rejoinder.training.gathering import gather
    from rejoinder.training.verdict import verdict

    job = gather(sources, dev, unlabelled, **settings)
    with needs_extra("train"):
        module = import_module(RECIPES[recipe].training)
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("rejoinder").setLevel(logging.INFO)
    module.train(job)
    click.echo(f"Wrote the model to {job.out}", err=True)
    for line in verdict(job.out, job.dev):
        click.echo(line, err=True)
