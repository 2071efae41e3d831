"""Several systems on the same labelled threads, as one report of plain data."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, combinations
from typing import Any, TypeVar

from rejoinder.errors import InputError
from rejoinder.evaluation.agreement import agreement, majority
from rejoinder.evaluation.coverage import accuracy_by_coverage
from rejoinder.evaluation.polarity import Answer, answers
from rejoinder.evaluation.scoring import bootstrap, by_id, figures, pair_up, tally_groups
from rejoinder.evaluation.significance import mcnemar
from rejoinder.evaluation.systems import Run, System
from rejoinder.evaluation.truth import can_be_scored, group_of, true_replies, true_units, why_no_labels
from rejoinder.sources.formats import pairs
from rejoinder.thread import Thread

VERSION = 1

Report = dict[str, Any]
Amount = TypeVar("Amount", int, float)


def compare(sources: Mapping[str, Iterable[Thread]], systems: Mapping[str, System]) -> Report:
    """Run each system on each source, and score it there and on all sources pooled."""
    gold = {source: _labelled(source, threads) for source, threads in sources.items()}
    runs = {name: {source: _run(name, system, gold[source]) for source in gold} for name, system in systems.items()}
    sections = {source: _section(gold[source], {name: runs[name][source] for name in runs}) for source in gold}
    if _are_coders(list(gold.values())):
        return {"version": VERSION, "sources": sections, **_of_coders(list(gold.values()), runs)}
    if len(sections) == 1:
        [pooled] = sections.values()
    else:
        together = {name: _pool(list(runs[name].values())) for name in runs}
        pooled = _section(list(chain.from_iterable(gold.values())), together)
    return {"version": VERSION, "sources": sections, "pooled": pooled}


def _are_coders(sources: Sequence[Sequence[Thread]]) -> bool:
    """Whether these are sheets that share rows, which pooling would count more than once."""
    threads = list(chain.from_iterable(sources))
    return all(it.platform == pairs.PLATFORM for it in threads) and len({it.id for it in threads}) < len(threads)


def _of_coders(sheets: Sequence[Sequence[Thread]], runs: Mapping[str, Mapping[str, Run]]) -> Report:
    gold, ties = majority(*sheets)
    chosen = {}
    for name, of_sheets in runs.items():
        mined = {thread.id: thread for run in of_sheets.values() for thread in run.threads}
        chosen[name] = Run([mined[thread.id] for thread in gold])
    if not gold:
        raise InputError("the coders tie on every reply; check that they use the labels alike")
    return {"pooled": _section(gold, chosen), "agreement": agreement(*sheets) | {"ties": ties}}


def _labelled(source: str, threads: Iterable[Thread]) -> list[Thread]:
    threads = list(threads)
    labelled = list(by_id(filter(can_be_scored, threads)).values())
    if not labelled:
        raise InputError(f"{source} {why_no_labels(threads)}, and give mined files with --mined")
    return labelled


def _run(name: str, system: System, gold: Sequence[Thread]) -> Run:
    """A run with one thread for each of `gold`, in its order."""
    try:
        run = system.run(gold)
        return run._replace(threads=[mined for _, mined in pair_up(gold, run.threads)])
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _pool(runs: Sequence[Run]) -> Run:
    return Run(
        [thread for run in runs for thread in run.threads],
        _total([run.seconds for run in runs]),
        _total([run.tokens for run in runs]),
        _total([run.cached_tokens for run in runs]),
    )


def _total(amounts: Sequence[Amount | None]) -> Amount | None:
    return None if None in amounts else sum(filter(None, amounts))


def _section(gold: Sequence[Thread], runs: Mapping[str, Run]) -> Report:
    given = {name: list(chain.from_iterable(map(answers, gold, run.threads))) for name, run in runs.items()}
    return {
        "threads": len(gold),
        "groups": len(set(map(group_of, gold))),
        "replies": sum(len(true_replies(thread)) for thread in gold),
        "units": sum(len(true_units(thread)) for thread in gold),
        "systems": {name: _result(gold, run, given[name]) for name, run in runs.items()},
        "mcnemar": [
            {"first": first, "second": second, **_tests(given[first], given[second])}
            for first, second in combinations(runs, 2)
            if given[first]
        ],
    }


def _result(gold: Sequence[Thread], run: Run, given: Sequence[Answer]) -> Report:
    groups = tally_groups(zip(gold, run.threads, strict=True))
    return {
        "mined": run.provenance and run.provenance.model_dump(),
        "scores": figures(groups),
        "intervals": bootstrap(groups),
        "coverage": [point._asdict() for point in accuracy_by_coverage(given)],
        "seconds": run.seconds and round(run.seconds, 2),
        "tokens": run.tokens,
        "cached_tokens": run.cached_tokens,
    }


def _tests(first: Sequence[Answer], second: Sequence[Answer]) -> Report:
    labels = ([answer.right for answer in given] for given in (first, second))
    sides = ([answer.right_side for answer in given if answer.truth != "neutral"] for given in (first, second))
    return {"all": mcnemar(*labels)._asdict(), "support_attack": mcnemar(*sides)._asdict()}
