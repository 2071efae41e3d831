"""Fits `insight/sides/fit.json`: how a post's neighbours bear on its side, and how far a count can be off.

The sources hold true sides, on threads that the model did not train on. Thresholds and intervals are set on
cross-validated chances, with whole threads held out.
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from rejoinder.evaluation.truth import as_question, true_sides
from rejoinder.export import write
from rejoinder.files import replacing
from rejoinder.insight.sides.combining import combined, person_features, post_features
from rejoinder.insight.sides.counting import counted_in
from rejoinder.insight.sides.evidence import SIGNS, Crowd, Evidence
from rejoinder.insight.sides.fit import SHIPPED, Fit
from rejoinder.insight.sides.intervals import LEVEL
from rejoinder.insight.sides.leanings import Features, Floats, Weights
from rejoinder.miner import Miner
from rejoinder.mining.siding import stored
from rejoinder.sources import read
from rejoinder.thread import Thread, Tree
from rejoinder.thread.statements import Count, Statement
from rejoinder.training.gathering import LABELS_SUFFIX, with_text

FOLDS = 6
ROUNDS = 2
# Above nine in ten, since the threshold is chosen on the posts that it is measured on.
SURE = 0.92
LEAST_SURE = 50
# A share is fitted only where a whole thread was labelled.
WHOLE_THREAD = 20


class Case(NamedTuple):
    """One statement on one thread."""

    crowd: Crowd
    mined: Statement
    truth: Statement
    fold: int

    @property
    def is_whole(self) -> bool:
        return len(self.crowd.posts) >= WHOLE_THREAD

    @property
    def signs(self) -> Floats:
        """By post, and NaN where there is no label."""
        sides = self.truth.sides
        return np.array([SIGNS[sides[post.id]] if post.id in sides else np.nan for post in self.crowd.posts])

    @property
    def person_signs(self) -> Floats:
        return np.sign(self.crowd.by_person(np.nan_to_num(self.signs)))

    @property
    def true_count(self) -> Count:
        return count_of(counted_in(self.crowd, self.truth))


def count_of(statement: Statement) -> Count:
    if statement.count is None:
        raise click.ClickException(f"{statement.text!r} has no sides; remove the file of mined threads")
    return statement.count


def opposite(truth: Statement) -> Statement | None:
    text = getattr(truth, "opposite", None)
    return Statement(text=text, for_=truth.against, against=truth.for_, neither=truth.neither) if text else None


def labelled(sources: Sequence[str], unlabelled: Sequence[str]) -> list[Thread]:
    texts = {thread.id: thread for source in unlabelled for thread in read(source)}
    corpora = (with_text(source, texts) if source.endswith(LABELS_SUFFIX) else read(source) for source in sources)
    return [thread for corpus in corpora for thread in corpus if true_sides(thread)]


def mined(gold: Sequence[Thread], model: str | None, cache: Path | None, negated: int = 1) -> list[Thread]:
    """Each thread with the model's chances on its statements, the first opposites, and another thread's statement."""
    if cache and cache.exists():
        held = {thread.id: thread for thread in read(cache)}
        return [held[thread.id] for thread in gold]

    def questions() -> Iterator[Thread]:
        for place, thread in enumerate(gold):
            question, more = as_question(thread), [*filter(None, map(opposite, true_sides(thread)[:negated]))]
            more += true_sides(gold[place - 1])[:1] if more else []
            stored(question).extend(Statement(text=statement.text) for statement in more)
            yield question

    threads = list(Miner(model, keep=["statements"]).pipe(questions()))
    if cache:
        write(threads, cache)
    return threads


def cases_of(gold: Sequence[Thread], threads: Sequence[Thread], *, opposites: bool = False) -> list[Case]:
    cases = []
    for place, (thread, result) in enumerate(zip(gold, threads, strict=True)):
        crowd, found = Crowd(Tree(result)), {statement.text: statement for statement in stored(result)}
        truths = true_sides(thread) + ([*filter(None, map(opposite, true_sides(thread)))] if opposites else [])
        cases += [Case(crowd, found[truth.text], truth, place % FOLDS) for truth in truths if truth.text in found]
    return cases


def _regressions(examples: Sequence[tuple[Features, Floats]]) -> Weights:
    even, odd = (np.vstack(part) for part in zip(*(features for features, _ in examples), strict=True))
    signs = np.concatenate([signs for _, signs in examples])
    is_known, is_sided = ~np.isnan(signs), abs(signs) == 1

    def weights(rows: Floats, classes: Any) -> list[float]:
        fitted = LogisticRegression(C=0.3, fit_intercept=False, max_iter=500).fit(rows, classes)
        return [round(float(weight), 3) for weight in fitted.coef_[0]]

    return Weights(weights(even[is_known], is_sided[is_known]), weights(odd[is_sided], signs[is_sided] > 0))


def _weighed(cases: Sequence[Case]) -> Fit:
    """A fit whose thresholds and drifts are yet to be set."""
    evidence = [Evidence(case.crowd, case.mined) for case in cases]
    open_signs = [
        np.where(it.is_read & np.isnan(it.known), case.signs, np.nan) for it, case in zip(evidence, cases, strict=True)
    ]
    rounds: list[Weights] = []
    for _ in range(ROUNDS):
        features = (post_features(it, combined(it, rounds)) for it in evidence)
        rounds.append(_regressions(list(zip(features, open_signs, strict=True))))
    people = [
        (person_features(it, combined(it, rounds)), case.person_signs)
        for it, case in zip(evidence, cases, strict=True)
        if case.is_whole
    ]
    return Fit(rounds=rounds, person=_regressions(people), sided_from=0.5, sure_from=1, sided_drift=0, lean_drift=0)


def _thresholds(cases: Sequence[Case], folds: Sequence[Fit]) -> dict[str, float]:
    columns = [(*combined(Evidence(it.crowd, it.mined), folds[it.fold].rounds), it.signs) for it in cases]
    rows = np.hstack(columns)
    pro, con, signs = rows[:, ~np.isnan(rows[2])]
    guess, chance = np.sign(pro - con), np.maximum(pro, con)
    levels = [percent / 100 for percent in range(20, 100)]

    def is_sure(level: float) -> bool:
        # Declared votes are certain, and would flatter the model.
        chosen = (chance >= level) & (chance < 1)
        return bool(chosen.sum() >= LEAST_SURE and (guess == signs)[chosen].mean() >= SURE)

    return {
        "sided_from": max(levels[:50], key=lambda it: f1_score(signs, guess * (pro + con >= it), average="macro")),
        "sure_from": next(filter(is_sure, levels), 1.0),
    }


def _drifts(cases: Sequence[Case], folds: Sequence[Fit]) -> dict[str, float]:
    """The least drifts under which each kind of interval holds as often as it claims."""
    truths = [case.true_count for case in cases]

    def holds(drifts: dict[str, float], *figures: str) -> bool:
        counts = [count_of(counted_in(it.crowd, it.mined, folds[it.fold].model_copy(update=drifts))) for it in cases]
        pairs = list(zip(counts, truths, strict=True))
        # Small counts hold easily, and the large ones are those that get published.
        large = [pair for pair in pairs if pair[1].for_.value + pair[1].against.value >= 10]
        return all(
            np.mean([held(*pair, name) for pair in chosen for name in figures]) >= LEVEL
            for chosen in (pairs, large or pairs)
        )

    def least(test: Callable[[float], bool]) -> float:
        return next((step / 10 for step in range(30) if test(step / 10)), 3)

    lean = least(lambda it: holds({"sided_drift": 0.6, "lean_drift": it}, "share"))
    sided = least(lambda it: holds({"sided_drift": it, "lean_drift": lean}, "for_", "against"))
    lean = least(lambda it: it >= lean and holds({"sided_drift": sided, "lean_drift": it}, "share"))
    return {"sided_drift": sided, "lean_drift": lean}


def held(count: Count, truth: Count, figure: str) -> bool:
    estimate = getattr(count, figure)
    return bool(estimate.low <= getattr(truth, figure).value <= estimate.high)


def fitted(cases: Sequence[Case]) -> tuple[Fit, list[Fit]]:
    """The fit on every case, and for each fold the fit that has not seen it."""
    folds = [_weighed([case for case in cases if case.fold != fold]) for fold in range(FOLDS)]
    settings = _thresholds(cases, folds)
    folds = [fold.model_copy(update=settings) for fold in folds]
    settings |= _drifts([case for case in cases if case.is_whole], folds)
    whole, *folds = (fit.model_copy(update=settings) for fit in (_weighed(cases), *folds))
    return whole, folds


def sources_and_model(command: Callable[..., None]) -> click.Command:
    """The arguments that fitting and measuring share."""
    for option in (
        click.argument("sources", metavar="SOURCE...", nargs=-1, required=True),
        click.option("--unlabelled", multiple=True, metavar="SOURCE", help="The texts of a file of labels."),
        click.option("--model", metavar="DIR", help="Instead of the shipped model."),
        click.option(
            "--mined", "cache", type=Path, metavar="FILE", help="Keep the model's readings here, or reuse them."
        ),
        click.option(
            "--negated", default=1, metavar="N", help="Negate N statements a thread. 0 asks no stray one either."
        ),
    ):
        command = option(command)
    return click.command()(command)


@sources_and_model
def main(
    sources: Sequence[str], unlabelled: Sequence[str], model: str | None, cache: Path | None, negated: int
) -> None:
    """Fit the counts of sides, and write the fit into the package."""
    gold = labelled(sources, unlabelled)
    threads = mined(gold, model, cache, negated)
    fit, _ = fitted(cases_of(gold, threads, opposites=True))
    fit.model = threads[0].mined.hash if threads[0].mined else None
    with replacing(SHIPPED) as draft:
        draft.write_text(fit.model_dump_json() + "\n")
    click.echo(fit.model_dump_json(exclude={"rounds", "person"}))


if __name__ == "__main__":
    main()
