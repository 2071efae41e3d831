"""PolArg's table for its baseline: train on one corpus, or on all of them, and test on each.

    python benchmarks/cross_domain.py $DATA --out results

writes results/cross_domain.json after each row, and the test sets as the model trained on all corpora mined them to
results/cross-encoder.jsonl.gz, which `rejoinder evaluate --mined` can compare with other systems.
"""

import json
import logging
import tempfile
import time
from itertools import chain
from pathlib import Path

import click

import rejoinder
from rejoinder.evaluation import blind, intervals, score
from rejoinder.files import replacing
from rejoinder.mining.labelling import Labelling
from rejoinder.mining.loading import load_model
from rejoinder.mining.reference.cross_encoder import CrossEncoder, PolarityOnly
from rejoinder.thread import Provenance
from rejoinder.training.job import Corpora, Job
from rejoinder.training.loop import choose_device
from rejoinder.training.reference.cross_encoder import BASE, EPOCHS, judge_in_batches, train

ALL = "all"
BATCH_TOKENS = {"cuda": 32768, "cpu": 1024}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="Where results go.")
@click.option("--models", type=click.Path(path_type=Path), help="Keep the models here, so that a rerun resumes.")
@click.option("--base", default=BASE, show_default=True, help="The base model's name or folder.")
@click.option("--epochs", type=float, default=EPOCHS, show_default=True)
@click.option("--train-on", "rows", multiple=True, metavar="NAME", help="Make only this row: a corpus, or 'all'.")
@click.option("--limit", type=int, help="Use only this many threads of each file, to try the script.")
def main(
    data: Path, out: Path, models: Path | None, base: str, epochs: float, rows: tuple[str, ...], limit: int | None
) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("rejoinder").setLevel(logging.INFO)
    device = choose_device().type
    training, tests = read_split(data, "train", limit), read_split(data, "test", limit)
    table: dict[str, dict] = {}
    for row in rows or [ALL, *(name for name in training if name in tests)]:
        began = time.perf_counter()
        with tempfile.TemporaryDirectory() as scratch:
            folder = (models or Path(scratch)) / row
            train(Job(folder, training if row == ALL else {row: training[row]}, base=base, epochs=epochs))
            mined = mine(load_model(folder, device), tests, BATCH_TOKENS[device])
        if row == ALL:
            rejoinder.write(chain.from_iterable(mined.values()), out / "cross-encoder.jsonl.gz")
        table[row] = {name: {"scores": score(tests[name], mined[name])} for name in tests}
        for name in tests:
            table[row][name]["intervals"] = intervals(tests[name], mined[name])
        with replacing(out / "cross_domain.json") as draft:
            draft.write_text(json.dumps({"version": 1, "epochs": epochs, "device": device, "trained_on": table}))
        print(f"{row}: {time.perf_counter() - began:.0f} s", flush=True)
    for measure in ("polarity_binary", "polarity_f1"):
        print(f"\n| {measure}, trained on | {' | '.join(tests)} |\n{'|---' * (len(tests) + 1)}|")
        for row, cells in table.items():
            print(f"| {row} | {' | '.join(str(cell['scores'][measure]) for cell in cells.values())} |")


def read_split(data: Path, split: str, limit: int | None) -> Corpora:
    files = sorted((data / "polarity").glob(f"*.{split}.jsonl*"))
    return {file.name.split(".")[0]: list(rejoinder.read(file))[:limit] for file in files}


def mine(encoder: CrossEncoder, corpora: Corpora, batch_tokens: int) -> Corpora:
    """What a `Miner` with this model would make of the threads, but computed in batches."""
    labellings = {
        name: [Labelling(blind(thread), ["polarity"], encoder) for thread in threads]
        for name, threads in corpora.items()
    }
    posts = [(each, post) for corpus in labellings.values() for each in corpus for post in each.tree.walk()]
    pairs = [(each.tree.parent(post).text, post.text) for each, post in posts if each.can_judge(post)]
    verdicts = iter(judge_in_batches(encoder, pairs, batch_tokens))
    for each, post in posts:
        each.label(post, PolarityOnly(next(verdicts)) if each.can_judge(post) else None)
    record = {"mined": Provenance(model=encoder.name, hash=encoder.hash, settings={"layers": ["polarity"]})}
    return {name: [each.finish().model_copy(update=record) for each in corpus] for name, corpus in labellings.items()}


if __name__ == "__main__":
    main()
