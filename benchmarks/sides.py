"""How good the sides and their counts are, on threads with true sides.

python benchmarks/sides.py SOURCE... [--unlabelled SOURCE]... [--mined FILE] [--negated N]
"""

import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from rejoinder.evaluation.discussion import LEAST_SIDED
from rejoinder.evaluation.scoring import intervals, score
from rejoinder.evaluation.truth import true_sides
from rejoinder.insight.sides import checks
from rejoinder.insight.sides.counting import counted_in
from rejoinder.insight.sides.evidence import SIGNS, Crowd
from rejoinder.insight.sides.fit import Fit, shipped
from rejoinder.insight.sides.intervals import Figures
from rejoinder.insight.sides.people import side_of
from rejoinder.mining.siding import stored
from rejoinder.thread import Thread, Tree
from rejoinder.thread.insight import Insight
from rejoinder.thread.statements import CAMPS, Check
from rejoinder.training.sides import FOLDS, Case, cases_of, count_of, held, labelled, mined, opposite, sources_and_model

SAMPLES = 20

Notes = defaultdict[str, list[float]]


def note_counts(notes: Notes, case: Case, fit: Fit) -> None:
    statement, truth = counted_in(case.crowd, case.mined, fit), case.true_count
    count, sides, true = count_of(statement), statement.sides, case.truth.sides
    notes["sure posts that are right"] += [true[post] == sides[post] for post in statement.sure if post in true]
    notes["posts with a true side that are sure"] += [post in statement.sure for post in true if true[post] in CAMPS]
    if not case.is_whole:
        return
    is_large = truth.for_.value + truth.against.value >= LEAST_SIDED
    for scope in ["", f", where {LEAST_SIDED} or more take a side"][: 1 + is_large]:
        notes[f"share held{scope}"].append(held(count, truth, "share"))
        notes[f"numbers held{scope}"] += [held(count, truth, name) for name in ("for_", "against")]
        notes[f"width of the share's interval{scope}"].append(count.share.high - count.share.low)
        notes[f"a leader is named{scope}"].append(count.leader is not None)
    if count.leader:
        notes["named leaders that are right"].append(count.leader == truth.leader)
    if is_large and count.people > checks.ADVISED:
        note_checks(notes, case, fit)


def note_checks(notes: Notes, case: Case, fit: Fit) -> None:
    """The true labels stand in for a person who checks a random sample."""
    people, truth, true, chance = case.crowd.people, case.true_count, case.truth.sides, random.Random(0)
    for _ in range(SAMPLES):
        answers = {place: side_of(people[place], true) for place in chance.sample(range(len(people)), checks.ADVISED)}
        given = [Check(post=people[place][0].id, side=side) for place, side in answers.items()]
        count = count_of(counted_in(case.crowd, case.mined.model_copy(update={"checks": given}), fit))
        signs = np.array([SIGNS[answers[place]] if place in answers else np.nan for place in range(len(people))])
        alone = checks.corrected(np.zeros(len(people)), np.zeros(len(people)), signs)
        for name, figures in (("with the model", Figures(count.for_, count.against, count.share)), ("alone", alone)):
            pro, con, share = figures
            notes[f"checks {name}: share held"].append(share.low <= truth.share.value <= share.high)
            notes[f"checks {name}: numbers held"] += [
                it.low <= real.value <= it.high for it, real in ((pro, truth.for_), (con, truth.against))
            ]
            notes[f"checks {name}: width of the share's interval"].append(share.high - share.low)
            notes[f"checks {name}: share error"].append(abs(share.value - truth.share.value))


def note_wording(notes: Notes, gold: Thread, result: Thread) -> None:
    """Whether the statement itself is read: its opposite must swap the sides, and a stray one must get none."""
    found = {statement.text: statement for statement in stored(result)}
    for truth in true_sides(gold):
        sides = found.pop(truth.text).sides
        if (other := opposite(truth)) and other.text in found:
            negated = found.pop(other.text).sides
            notes["sides that the opposite swaps"] += [negated.get(post, side) != side for post, side in sides.items()]
            both = sides.keys() & negated.keys()
            notes["the same, of posts with a side on both"] += [sides[post] != negated[post] for post in both]
    for sides in (statement.sides for statement in found.values()):
        notes["posts with a side on another thread's statement"] += [post.id in sides for post in result.posts]


def report(gold: Sequence[Thread], threads: Sequence[Thread], fits: Sequence[Fit]) -> None:
    """Prints every figure in percent, with a fit for each fold."""
    notes: Notes = defaultdict(list)
    results = []
    for place, thread in enumerate(threads):
        crowd = Crowd(Tree(thread))
        statements = [counted_in(crowd, statement, fits[place % FOLDS]) for statement in stored(thread)]
        results.append(thread.model_copy(update={"insight": Insight(statements=statements)}))
        note_wording(notes, gold[place], results[-1])
    for case in cases_of(gold, threads):
        note_counts(notes, case, fits[case.fold])
    bounds = intervals(gold, results)
    for name, value in score(gold, results).items():
        if name.startswith(("stance", "share")):
            print(f"{value:5.1f}  {name} {list(bounds.get(name, ()))}")
    for name, values in notes.items():
        if values:
            print(f"{100 * fmean(values):5.1f}  {name} (of {len(values):,})")


@sources_and_model
def main(
    sources: Sequence[str], unlabelled: Sequence[str], model: str | None, cache: Path | None, negated: int
) -> None:
    """Measure the sides, the intervals, and the counts that 30 checks correct."""
    gold = labelled(sources, unlabelled)
    report(gold, mined(gold, model, cache, negated), [shipped()] * FOLDS)


if __name__ == "__main__":
    main()
