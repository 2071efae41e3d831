"""The first step: train each system, the most important first, and save its scores at once."""

import logging
import platform
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import torch

from ampersand_study.record import Column, Proposition, Record, candidates, predict_units, read_splits
from rejoinder.mining.reference.ampersand.networks import Classifier
from rejoinder.mining.reference.ampersand.pairs import SCOPES, Pair, Scope, joined, target_ranks, texts_of
from rejoinder.sources import read
from rejoinder.thread import Tree
from rejoinder.training.reference.ampersand.examples import pair_examples
from rejoinder.training.reference.ampersand.harvest import apart_from, harvest
from rejoinder.training.reference.ampersand.recipe import check_discourse, relation_scores
from rejoinder.training.reference.ampersand.rst import read_treebank
from rejoinder.training.reference.ampersand.stages import Stages

# The paper trained for 3 to 10 epochs. Dev chooses between the recipe's number and this many times as many.
LONGER = 2.5

Pairs = Sequence[tuple[Tree, Pair]]

log = logging.getLogger(__name__)


def train_and_score(data: Path, stages: Stages, path: Path, deadline: float) -> None:
    gpu = stages.device.type == "cuda"
    about = {"device": torch.cuda.get_device_name() if gpu else platform.machine(), "epochs": dict(stages.epochs)}
    record = Record(about=about | {"parameters": stages.plain.num_parameters(), "seconds": {}})
    started = time.monotonic()
    for finished in _systems(data, stages, record):
        record.about["seconds"][finished] = round(time.monotonic() - started, 1)
        record.save(path)
        log.info("saved %s, after %.0f s", finished, time.monotonic() - started)
        started = time.monotonic()
        if started > deadline:
            log.info("out of time; the tables will leave out the remaining systems")
            break


def _systems(data: Path, stages: Stages, record: Record) -> Iterator[str]:
    """Adds one system after another to the record, and yields the name of each."""
    splits = read_splits(data)
    treebank = read_treebank(data / "rst")
    unlabelled = (thread for path in sorted((data / "unlabelled").glob("*.jsonl.gz")) for thread in read(path))
    distant = harvest(apart_from([*splits.train, *splits.dev, *splits.test], unlabelled))
    record.about["distant"] = {"imho": len(distant.imho), "qr": len(distant.qr), "quoted": len(distant.quoted)}
    log.info("distant data: %s", record.about["distant"])
    examples = {scope: pair_examples(splits.train, scope) for scope in SCOPES}
    encoders = {"plain": stages.plain, "imho": stages.adapted("imho", distant.imho)}

    def roles(encoder: str) -> str:
        classifier = stages.roles(f"roles-{encoder}", encoders[encoder], splits.train)

        def chances(asked: list[Proposition]) -> list[list[float]]:
            return classifier.chances([post.text[start:end] for _, post, (start, end) in asked])

        record.units[encoder] = predict_units(splits.test, chances)
        return f"roles/{encoder}"

    yield roles("imho")
    views = record.trees(splits)

    def column(scope: Scope, measure: Callable[[Pairs], list[Any]]) -> Column:
        # One call for every view, since most of their pairs are the same.
        pairs = {view: list(candidates(trees, scope)) for view, trees in views.items()}
        values = iter(measure([each for some in pairs.values() for each in some]))
        return {view: [round(next(values), 4) for _ in some] for view, some in pairs.items()}

    def links(scope: Scope, encoder: str, longer: float = 1) -> str:
        name = f"{scope}/{encoder}" + ("/longer" if longer > 1 else "")
        classifier = stages.links(name.replace("/", "-"), encoders[encoder], examples[scope], longer)
        record.columns[name] = column(
            scope, lambda pairs: [row[1] for row in classifier.chances([texts_of(*each) for each in pairs])]
        )
        return name

    def by_discourse(scope: Scope, classifier: Classifier) -> Column:
        table = relation_scores(classifier, examples[scope])
        record.about[f"{scope} by relation"] = table
        return column(scope, lambda pairs: [table[n] for n in classifier.classify([joined(*each) for each in pairs])])

    yield links("intra", "imho")
    encoders["qr"] = stages.adapted("qr", distant.qr)
    yield links("inter", "qr")

    salience = cache(stages.summariser(distant.quoted).salience)
    ranks = cache(lambda tree, post: target_ranks(tree.units_in[post], salience(tree.posts[post].text)))
    record.columns["inter/rank"] = column(
        "inter", lambda pairs: [ranks(tree, pair.target.post)[pair.target.id] for tree, pair in pairs]
    )
    yield "summariser"

    discourse = stages.discourse(treebank)
    record.about["discourse"] = check_discourse(discourse, treebank)
    record.columns |= {f"{scope}/rst": by_discourse(scope, discourse) for scope in SCOPES}
    yield "discourse"

    yield roles("plain")
    yield links("intra", "plain")
    yield links("inter", "plain")
    yield links("intra", "imho", LONGER)
    yield links("inter", "qr", LONGER)
    yield links("intra", "plain", LONGER)
    yield links("inter", "plain", LONGER)
