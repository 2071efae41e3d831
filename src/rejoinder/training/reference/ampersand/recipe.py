"""The whole recipe, from threads to a folder that `--model` runs."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from itertools import chain
from typing import Any

from rejoinder.errors import InputError
from rejoinder.evaluation import split
from rejoinder.evaluation.truth import has_structure
from rejoinder.mining.loading import remove_manifest, write_manifest
from rejoinder.mining.reference.ampersand.model import TOKENIZER
from rejoinder.mining.reference.ampersand.networks import Classifier, Network, Summariser
from rejoinder.mining.reference.ampersand.pairs import SCOPES, Scope, joined, target_ranks, texts_of
from rejoinder.mining.reference.ampersand.propositions import NAME
from rejoinder.thread import Thread
from rejoinder.training.job import Job
from rejoinder.training.reference.ampersand.examples import Example, pair_examples, rebalanced, usual_side
from rejoinder.training.reference.ampersand.harvest import apart_from, harvest
from rejoinder.training.reference.ampersand.rst import Treebank, read_treebank, score_relations
from rejoinder.training.reference.ampersand.stages import Stages
from rejoinder.training.reference.ampersand.tuning import FULL_SYSTEM, Scored, tune

_WHERE = {"intra": "from a premise to a unit of its post", "inter": "from a claim to a unit of an earlier post"}

log = logging.getLogger(__name__)


def train(job: Job) -> None:
    if job.rst is None or not job.unlabelled:
        raise InputError("AMPERSAND learns from distant data and a treebank too; give both --unlabelled and --rst")
    labelled, dev = (list(filter(has_structure, chain(*part.values()))) for part in (job.train, job.dev))
    if not labelled:
        raise InputError("no training thread has units; AMPERSAND learns from claims, premises and their links")
    if not dev:
        labelled, dev = hold_out(labelled)
    examples = {scope: _pairs(labelled, scope, "training") for scope in SCOPES}
    dev_examples = {scope: _pairs(dev, scope, "dev") for scope in SCOPES}
    treebank = read_treebank(job.rst)
    distant = harvest(apart_from(chain(*job.train.values(), *job.dev.values()), chain(*job.unlabelled.values())))
    counts = {"imho": len(distant.imho), "qr": len(distant.qr)}
    if min(counts.values()) < 2:
        raise InputError(
            "the unlabelled threads give {imho} IMHO and {qr} quote-response pairs; add more threads".format(**counts)
        )
    log.info("distant data: %(imho)d IMHO pairs and %(qr)d quote-response pairs", counts)

    stages = Stages(job.base, lambda name: job.checkpoint(name, job.epochs, treebank), job.device, job.epochs)
    imho = stages.adapted("imho", distant.imho)
    roles = stages.roles("roles", imho, labelled)
    linkers = {
        "intra": stages.links("intra", imho, examples["intra"]),
        "inter": stages.links("inter", stages.adapted("qr", distant.qr), examples["inter"]),
    }
    discourse, summariser = stages.discourse(treebank), stages.summariser(distant.quoted)
    settings: dict[str, Any] = {"distant": counts, "discourse": check_discourse(discourse, treebank)}
    log.info("discourse relations: %(accuracy).1f%% right on held-out documents", settings["discourse"])
    for scope in SCOPES:
        by_relation = relation_scores(discourse, examples[scope])
        scored = _score(dev_examples[scope], linkers[scope], discourse, by_relation, summariser)
        rule, f1 = tune(scored, [bool(each.side) for each in dev_examples[scope]], FULL_SYSTEM[scope], discourse=True)
        log.info("%s: F1 %.1f on dev, which chose %s", scope, 100 * f1, rule)
        settings[scope] = {"rule": asdict(rule), "by_relation": by_relation, "side": usual_side(examples[scope])}
    _save(job, {"roles": roles, "discourse": discourse, "summariser": summariser, **linkers}, settings)


def hold_out(threads: Sequence[Thread]) -> tuple[list[Thread], list[Thread]]:
    """Threads to train on, and a fifth of the conversations to choose settings on."""
    parts = split(threads)
    return parts["train"] + parts["dev"], parts["test"]


def check_discourse(discourse: Classifier, treebank: Treebank) -> dict[str, Any]:
    """The relation classifier's accuracy on the held-out documents, beside that of always giving the commonest."""
    names, test = treebank.names, treebank.test
    guesses = discourse.classify([each.texts for each in test])
    right = sum(names[guess] == each.name for guess, each in zip(guesses, test, strict=True))
    commonest = Counter(each.name for each in treebank.train).most_common(1)[0][0]
    return {
        "relations": names,
        "held_out": len(test),
        "accuracy": round(100 * right / len(test), 1),
        "majority": round(100 * sum(each.name == commonest for each in test) / len(test), 1),
    }


def relation_scores(discourse: Classifier, examples: Sequence[Example]) -> list[float]:
    """How strongly each discourse relation points to a link."""
    chosen = rebalanced(examples, 2)
    relations = discourse.classify([joined(each.tree, each.pair) for each in chosen])
    return score_relations(relations, [bool(each.side) for each in chosen], discourse.outputs)


def _pairs(threads: Sequence[Thread], scope: Scope, part: str) -> list[Example]:
    examples = pair_examples(threads, scope)
    if len({bool(each.side) for each in examples}) < 2:
        raise InputError(f"the {part} threads need pairs with and without a link {_WHERE[scope]}; label more threads")
    return examples


def _score(
    examples: Sequence[Example], linker: Classifier, discourse: Classifier, table: list[float], summariser: Summariser
) -> list[Scored]:
    chances = linker.chances([texts_of(each.tree, each.pair) for each in examples])
    relations = discourse.classify([joined(each.tree, each.pair) for each in examples])
    ranks = {
        (tree, post): target_ranks(tree.units_in[post], summariser.salience(tree.posts[post].text))
        for tree, post in {(each.tree, each.pair.target.post) for each in examples}
    }
    return [
        Scored(pair, chance[1], table[relation], ranks[tree, pair.target.post][pair.target.id])
        for (tree, pair, _), chance, relation in zip(examples, chances, relations, strict=True)
    ]


def _save(job: Job, networks: dict[str, Network], settings: dict[str, Any]) -> None:
    remove_manifest(job.out)
    for name, network in networks.items():
        network.save(job.out / name)
    networks["roles"].tokenizer.save(str(job.out / TOKENIZER))
    parts = [job.out / TOKENIZER, *(path for name in networks for path in (job.out / name).iterdir())]
    write_manifest(job.out, NAME, NAME, parts, **settings)
