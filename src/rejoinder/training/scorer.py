"""Fits the scorer that tells which quotes would make good key points.

python -m rejoinder.training.scorer labels/quotes.jsonl THREADS... -o src/rejoinder/insight/scorer.json
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
from numpy.typing import NDArray

from rejoinder.extras import needs_extra
from rejoinder.files import replacing
from rejoinder.insight.debate import Debate
from rejoinder.insight.embedding import Vectors
from rejoinder.insight.passages import vectors_of, wider
from rejoinder.insight.scorer import FURTHEST, Network, Scorer, Words, cues
from rejoinder.insight.wording import plain
from rejoinder.miner import Miner
from rejoinder.sources import read
from rejoinder.thread import Thread, Tree

with needs_extra("train"):
    from scipy import sparse
    from sklearn.feature_extraction import DictVectorizer  # type: ignore[import-untyped]
    from sklearn.linear_model import LogisticRegression  # type: ignore[import-untyped]
    from sklearn.metrics import roc_auc_score  # type: ignore[import-untyped]
    from sklearn.neural_network import MLPClassifier  # type: ignore[import-untyped]

# How far each grade counts as a good quote.
TARGETS = (0.0, 0.15, 0.85, 1.0)
PASSES = 2
MIN_USES = 12
HIDDEN = 24
FOLDS = 5

Grades = dict[tuple[str, int, int], int]


class Example(NamedTuple):
    thread: int
    cues: dict[str, float]
    vector: Vectors
    setting: Vectors
    """The network's features, less the appeal."""
    grade: int


def read_grades(path: Path) -> dict[str, Grades]:
    """By thread id, the grade of each quote's post, start and end."""
    rows = map(json.loads, path.read_bytes().splitlines())
    return {row["id"]: {(post, start, end): grade for post, start, end, grade in row["quotes"]} for row in rows}


def mined(threads: Iterable[Thread], grades: dict[str, Grades]) -> Iterator[Thread]:
    """The threads that have grades. Only graded posts and those above them are mined, which takes a third as long."""

    def narrowed(tree: Tree) -> Thread:
        graded = [tree.posts[post] for post, _, _ in grades[tree.thread.id]]
        wanted = {above.id for post in graded for above in (post, *tree.ancestors(post))}
        posts = [post.model_copy(update={"argumentative": post.id in wanted}) for post in tree.thread.posts]
        return tree.thread.model_copy(update={"posts": posts})

    miner = Miner(layers=["polarity", "units"])
    for thread in miner.pipe(narrowed(Tree(thread)) for thread in threads if thread.id in grades):
        for post in thread.posts:
            if not post.argumentative:
                post.argumentative, post.unjudged = True, None
        yield thread


def examples(threads: Iterable[Thread], grades: dict[str, Grades]) -> Iterator[Example]:
    """One for each graded quote that the thread's posts can be cut into."""
    for number, thread in enumerate(threads):
        debate, graded = Debate(thread), grades[thread.id]
        said = [
            statement for post in dict.fromkeys(post for post, _, _ in graded) for statement in debate.statements[post]
        ]
        cuts = [(post, other) for post, passage, _ in said for other in wider(post.text, passage)]
        cuts += [(post, passage) for post, passage, _ in said]
        by_place = {(post.id, passage.start, passage.end): (post, passage) for post, passage in cuts}
        chosen = [by_place[place] for place in graded if place in by_place]
        if not chosen:
            continue
        vectors = vectors_of(passage for _, passage in chosen)
        for (post, passage), vector, row in zip(chosen, vectors, debate.setting.features(chosen, vectors), strict=True):
            text = plain(post.text[passage.start : passage.end])
            yield Example(number, cues(text), vector, row[1:], graded[post.id, passage.start, passage.end])


def fit(found: Sequence[Example]) -> tuple[Scorer, float]:
    """The scorer, and its area under the ROC curve in cross-validation over threads."""
    folds = np.array([example.thread % FOLDS for example in found])
    grades = np.array([example.grade for example in found])
    # The network must see appeals as they will be in use: from weights that were fitted to other threads.
    words = [fit_words([example for example in found if example.thread % FOLDS != fold]) for fold in range(FOLDS)]
    rows = np.array([[words[e.thread % FOLDS].appeal(e.cues, e.vector), *e.setting] for e in found], np.float32)
    chances = np.zeros(len(found))
    for fold in range(FOLDS):
        chances[folds == fold] = _fit_network(rows[folds != fold], grades[folds != fold]).chances(rows[folds == fold])
    return Scorer(fit_words(found), _fit_network(rows, grades)), roc_auc_score(grades >= PASSES, chances)


def fit_words(found: Sequence[Example]) -> Words:
    """Fitted beside the setting, so that words get no credit for it. Rare cues and slight ones get no weight."""
    uses = Counter(name for example in found for name in example.cues)
    vectorizer = DictVectorizer()
    common = [{name: value for name, value in example.cues.items() if uses[name] >= MIN_USES} for example in found]
    vectors, setting = np.array([e.vector for e in found]), np.array([e.setting for e in found])
    inputs = sparse.hstack([vectorizer.fit_transform(common), vectors, setting - setting.mean(0)], "csr")
    model = _learn(LogisticRegression(C=0.4, tol=1e-5, max_iter=2000), inputs, np.array([e.grade for e in found]))
    named, rest = np.split(model.coef_[0], [len(vectorizer.feature_names_)])
    weights = zip(vectorizer.feature_names_, named.round(2).tolist(), strict=True)
    return Words({name: weight for name, weight in weights if abs(weight) >= 0.05}, rest[: vectors.shape[1]])


def _fit_network(rows: Vectors, grades: NDArray[np.int_]) -> Network:
    mean, spread = rows.mean(0), np.maximum(rows.std(0), 0.05)
    model = MLPClassifier([HIDDEN], alpha=0.1, learning_rate_init=0.002, tol=1e-3, random_state=0)
    _learn(model, ((rows - mean) / spread).clip(-FURTHEST, FURTHEST), grades)
    return Network(mean, spread, model.coefs_[0], model.intercepts_[0], model.coefs_[1][:, 0], model.intercepts_[1])


def _learn(model: Any, inputs: Any, grades: NDArray[np.int_]) -> Any:
    """Each quote is given twice, as good and as poor, in the proportion of its target."""
    target, twice = np.take(TARGETS, grades), np.tile(np.arange(len(grades)), 2)
    return model.fit(inputs[twice], np.repeat([1, 0], len(grades)), sample_weight=np.r_[target, 1 - target])


@click.command()
@click.argument("labels", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("sources", metavar="THREADS...", nargs=-1, required=True)
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True, help="The .json file to write.")
def main(labels: Path, sources: tuple[str, ...], output: Path) -> None:
    """Fit the scorer to graded quotes, whose text is in the threads."""
    grades = read_grades(labels)
    found = list(examples(mined((thread for source in sources for thread in read(source)), grades), grades))
    if len({example.thread for example in found}) < FOLDS:
        raise click.UsageError(f"fewer than {FOLDS} of the threads in {labels} are among the sources; name them all")
    scorer, area = fit(found)
    click.echo(f"{len(found):,} of {sum(map(len, grades.values())):,} quotes; cross-validated ROC AUC {area:.3f}")
    with replacing(output) as draft:
        draft.write_text(scorer.to_json(), encoding="utf-8")


if __name__ == "__main__":
    main()
