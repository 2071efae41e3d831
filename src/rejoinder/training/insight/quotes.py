"""Fits the judge of whether a quote makes a point that is clear by itself.

python -m rejoinder.training.insight.quotes THREADS... --grades labels/quotes.jsonl -o FOLDER
"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from rejoinder.extras import needs_extra
from rejoinder.insight.embedding import Vectors
from rejoinder.insight.excerpts import Excerpts
from rejoinder.insight.network import Network
from rejoinder.insight.passages import cues, passages, tokens_of
from rejoinder.text.sentences import Span
from rejoinder.thread import Thread, Tree
from rejoinder.training.insight.fitting import fit, threads_by_id, write

with needs_extra("train"):
    from scipy import sparse
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import Ridge
    from sklearn.metrics import roc_auc_score

# How far each grade counts as a good quote.
TARGETS = np.array([0.0, 0.15, 0.85, 1.0])
LEAST_USES = 8
FOLDS = 5


class Example(NamedTuple):
    fold: int
    cues: list[str]
    features: Vectors
    grade: int


def examples(labels: Path, threads: Mapping[str, Thread]) -> Iterator[Example]:
    """One for each graded quote that its post can be cut into."""
    for number, row in enumerate(map(json.loads, labels.read_bytes().splitlines())):
        if row["id"] not in threads:
            raise click.UsageError(f"thread {row['id']} of {labels} is not among the sources; name them all")
        excerpts = Excerpts(Tree(threads[row["id"]]))
        for id, start, end, grade in row["quotes"]:
            post = excerpts.tree.posts[id]
            spans = passages(post.text, excerpts.language).spans
            if (start, end) in spans:
                features = excerpts.features(post)[spans.index(Span(start, end))]
                yield Example(number % FOLDS, cues(tokens_of(post.text[start:end])), features, grade)


def fit_cues(found: Sequence[Example]) -> dict[str, float]:
    """Fitted beside the other features, so that words get no credit for those. Rare and slight cues get no weight."""
    uses = Counter(cue for example in found for cue in example.cues)
    vectorizer = DictVectorizer()
    said = vectorizer.fit_transform({cue: 1 for cue in it.cues if uses[cue] >= LEAST_USES} for it in found)
    inputs = sparse.hstack([said, 3 * np.array([example.features[1:] for example in found])], "csr")
    weights = Ridge(60).fit(inputs, TARGETS[[example.grade for example in found]]).coef_.round(3).tolist()
    return {cue: weight for cue, weight in zip(vectorizer.feature_names_, weights, strict=False) if abs(weight) > 0.004}


def fit_clarity(found: Sequence[Example]) -> tuple[Network, float]:
    """The network, and its area under the ROC curve on a fifth of the threads when fitted to the rest."""
    # The network must see appeals as they will be in use: from weights that were fitted to other threads.
    weights = [fit_cues([example for example in found if example.fold != fold]) for fold in range(FOLDS)]
    rows = np.array([example.features for example in found])
    rows[:, 0] = [sum(weights[example.fold].get(cue, 0) for cue in example.cues) for example in found]
    targets, held = TARGETS[[it.grade for it in found]], np.array([example.fold == 0 for example in found])

    def fitted(chosen: np.ndarray) -> Network:
        return fit(rows[chosen], targets[chosen], hidden=12, epochs=6, decay=1.0, batch=128)

    return fitted(held | ~held), roc_auc_score(targets[held] > 0.5, fitted(~held)(rows[held]))


@click.command()
@click.argument("sources", metavar="THREADS...", nargs=-1, required=True)
@click.option("--grades", type=click.Path(exists=True, dir_okay=False, path_type=Path), multiple=True, required=True)
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True, help="The folder to write to.")
def main(sources: tuple[str, ...], grades: tuple[Path, ...], output: Path) -> None:
    """Fit to graded quotes, whose text is in the threads."""
    threads = threads_by_id(sources)
    found = [example for labels in grades for example in examples(labels, threads)]
    clarity, area = fit_clarity(found)
    click.echo(f"{len(found):,} quotes; held-out ROC AUC {area:.3f}")
    write(output / "cues.json", json.dumps(fit_cues(found)) + "\n")
    write(output / "clarity.json", clarity.to_json())


if __name__ == "__main__":
    main()
