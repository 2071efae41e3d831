"""`rejoinder evaluate`"""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from rejoinder.cli.bundles import Values
from rejoinder.cli.llm_options import consulting, llm_options
from rejoinder.cli.mining_options import DEVICE, mine_with_progress
from rejoinder.cli.reading_options import reading_options, reading_threads

if TYPE_CHECKING:
    from rejoinder.evaluation.comparison import Report
    from rejoinder.thread import Thread

SHIPPED = "default"


@click.command("evaluate", params=[DEVICE])
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option(
    "--model", "models", multiple=True, metavar="DIR", help=f"Measure this model; '{SHIPPED}' is the shipped one."
)
@click.option("--mined", multiple=True, metavar="FILE", help="Measure the predictions in this file or folder.")
@click.option("--keep", default="", metavar="LAYERS", help="Give the models the true units, polarity, or both.")
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Use N threads of each source, always the same.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every figure, instead of tables.")
@click.option("--agreement", is_flag=True, help="Instead, measure how far the labels of the sources agree.")
@click.option(
    "--split",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Instead, write train, dev and test files that share no conversation.",
)
@llm_options
@reading_options
def command(
    sources: tuple[str, ...],
    models: tuple[str, ...],
    mined: tuple[str, ...],
    keep: str,
    device: str,
    sample: int | None,
    as_json: bool,
    agreement: bool,
    folder: Path | None,
    llm: Values,
    reading: Values,
) -> None:
    """Score and compare systems on labelled threads.

    The labels are hidden from each system before it mines. --model, --mined and --strategy can be repeated, and each
    adds a system. With none of them and no --llm, the shipped model is measured. Several coders' copies of a
    sheet from `rejoinder sample` also give their agreement.
    """
    if folder:
        _refuse_others("--split", "folder", *reading)
        _split(_read(sources, reading), folder)
        return

    from rejoinder.evaluation import markdown_tables

    if agreement:
        _refuse_others("--agreement", "agreement", "as_json", *reading)
        report, tabulate = _agreement(sources, reading), markdown_tables.agreement_table
    else:
        from rejoinder.evaluation import splits

        gold = {name: _read([source], reading) for name, source in _named(sources).items()}
        if sample:
            gold = {name: splits.sample(threads, sample) for name, threads in gold.items()}
        earlier = {source: _read([source], reading) for source in mined}
        report, tabulate = _compare(gold, earlier, models, llm, _kept(keep), device), markdown_tables.comparison_tables
    click.echo(json.dumps(report) if as_json else tabulate(report))


# Here, unlike in the other commands, several strategies can be named.
command.params = [
    click.Option(option.opts, type=option.type, multiple=True, help=option.help)
    if isinstance(option, click.Option) and option.name == "strategy"
    else option
    for option in command.params
]


def _compare(
    gold: dict[str, list[Thread]],
    earlier: dict[str, list[Thread]],
    models: Sequence[str],
    llm: Values,
    keep: set[str],
    device: str,
) -> Report:
    from rejoinder.evaluation.comparison import compare
    from rejoinder.evaluation.systems import AlreadyMined, Mining, System
    from rejoinder.mining.loading import load_model

    strategies = llm["strategy"]
    with consulting(llm | {"strategy": next(iter(strategies), None)}) as second_opinion:
        if not (models or earlier or second_opinion):
            models = [SHIPPED]
        if keep and not (models or second_opinion):
            raise click.UsageError("--keep cannot change a file that is already mined; leave it out, or add --model")
        loaded = {folder: load_model(None if folder == SHIPPED else folder, device) for folder in models}
        # Files come first, so that one that does not fit is refused before any long or costly run.
        systems: dict[str, System] = {
            name: AlreadyMined(earlier[path])
            if path in earlier
            else Mining(loaded[path], None, keep, mine_with_progress)
            for name, path in _named([*earlier, *models]).items()
        }
        if second_opinion:
            local = loaded[models[0]] if models else load_model(None, device)
            for strategy in strategies or [second_opinion.strategy]:
                asked = second_opinion.variant(strategy=strategy, binary=second_opinion.binary)
                systems[f"{second_opinion.name} {strategy}"] = Mining(local, asked, keep, mine_with_progress)
        return compare(gold, systems)


def _agreement(sources: Sequence[str], reading: Values) -> Report:
    from rejoinder.evaluation.agreement import agreement

    if len(sources) < 2:
        raise click.UsageError("--agreement compares labelled sources; name two or more")
    return agreement(*(_read([source], reading) for source in sources))


def _split(threads: list[Thread], folder: Path) -> None:
    from rejoinder.evaluation import split
    from rejoinder.export import write

    parts = {folder / f"{name}.jsonl": part for name, part in split(threads).items()}
    if taken := next((path for path in parts if path.exists()), None):
        raise click.ClickException(f"{taken} exists already; remove it, or name another folder")
    for path, part in parts.items():
        write(part, path)
        click.echo(f"{path}: threads {len(part):,}")


def _read(sources: Sequence[str], reading: Values) -> list[Thread]:
    with reading_threads(sources, reading) as threads:
        return list(threads)


def _named(paths: Sequence[str]) -> dict[str, str]:
    """Paths by their last part, or by the whole where that does not tell them apart."""
    short = {Path(path).name or path: path for path in paths}
    return short if len(short) == len(set(paths)) else {path: path for path in paths}


def _kept(keep: str) -> set[str]:
    layers = set(keep.lower().replace(",", " ").split())
    if not layers <= {"units", "polarity"}:
        raise click.UsageError("--keep takes units, polarity or units,polarity here; links are always predicted")
    return layers


def _refuse_others(mode: str, *allowed: str) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        name = str(option.name)
        if name not in ("sources", *allowed) and context.get_parameter_source(name) == ParameterSource.COMMANDLINE:
            raise click.UsageError(f"{option.opts[0]} does not go with {mode}; run them as two commands")
