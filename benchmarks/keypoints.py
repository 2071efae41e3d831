"""How well claims are grouped, on ArgKP: the shipped word vectors against TF-IDF.

    python benchmarks/keypoints.py $DATA/keypoints

The arguments on one side of one topic are grouped as a thread's claims are. A pair of them belongs together if people
matched both to one key point, and apart if they matched them to different ones. Thresholds are chosen on dev.
"""

import csv
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import average_precision_score, cohen_kappa_score

from rejoinder.insight.echoes import SAME_POINT, coverage, without_topic
from rejoinder.insight.embedding import Vectors, normalised, shipped

THRESHOLDS = np.arange(0.025, 0.8, 0.025).round(3)
# A wrong "made by 5 people" misleads more than a missed echo does.
WANTED_PRECISION = 90

Encoder = Callable[[list[str]], Vectors]


class Side(NamedTuple):
    """`known` marks each pair of arguments that both have a key point, and `together` those of them that share one."""

    texts: list[str]
    known: np.ndarray
    together: np.ndarray


class Scores(NamedTuple):
    precision: float
    recall: float
    f1: float
    ari: float


def load(folder: Path, split: str) -> list[Side]:
    def rows(name: str) -> list[dict[str, str]]:
        with (folder / f"{name}_{split}.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    points, arguments = defaultdict(set), defaultdict(list)
    for row in rows("labels"):
        if row["label"] == "1":
            points[row["arg_id"]].add(row["key_point_id"])
    for row in rows("arguments"):
        arguments[row["topic"], row["stance"]].append((row["argument"], points[row["arg_id"]]))
    sides = []
    for side in arguments.values():
        known = np.triu([[bool(one and other) for _, other in side] for _, one in side], 1)
        together = np.array([[bool(one & other) for _, other in side] for _, one in side])
        sides.append(Side([text for text, _ in side], known, together[known]))
    return sides


def word_vectors(texts: list[str]) -> Vectors:
    return without_topic(normalised(np.stack([shipped()(text) for text in texts])))


def tf_idf(centred: bool, **settings: object) -> Encoder:
    def encode(texts: list[str]) -> Vectors:
        vectors = TfidfVectorizer(sublinear_tf=True, **settings).fit_transform(texts).toarray().astype(np.float32)
        # Fewer columns with the same inner products, for speed.
        vectors = np.linalg.qr(vectors.T, "r").T
        return without_topic(vectors) if centred else vectors

    return encode


def score(sides: list[Side], encoded: list[Vectors], threshold: float, twice: bool = False) -> Scores:
    """Over the pairs of all sides, in percent. `twice` adds the product's word-by-word comparison."""
    guessed = []
    for side, vectors in zip(sides, encoded, strict=True):
        group, alike = np.full(len(vectors), -1), vectors @ vectors.T >= threshold
        for leader in np.argsort(-alike.sum(1), kind="stable"):
            if group[leader] < 0:
                group[leader] = leader
                for row in np.flatnonzero(alike[leader] & (group < 0)):
                    if not twice or coverage(side.texts[leader], side.texts[row]) >= threshold:
                        group[row] = leader
        guessed.append((group[:, None] == group)[side.known])
    same, true = np.concatenate(guessed), np.concatenate([side.together for side in sides])
    right = 100 * (same & true).sum()
    # Kappa over pairs is the adjusted Rand index. Unlike F1, it gives nothing for lumping everything together.
    ari = 100 * cohen_kappa_score(same, true)
    return Scores(right / max(same.sum(), 1), right / true.sum(), 2 * right / (same.sum() + true.sum()), ari)


def ranking(sides: list[Side], encoded: list[Vectors]) -> list[float]:
    """For each side, the average precision of its pairs in order of likeness."""
    pairs = zip(sides, encoded, strict=True)
    return [100 * average_precision_score(side.together, (rows @ rows.T)[side.known]) for side, rows in pairs]


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--split", type=click.Choice(["dev", "test"]), default="test", help="The split to report.")
def main(folder: Path, split: str) -> None:
    dev, reported = load(folder, "dev"), load(folder, split)
    methods = {
        "Shipped word vectors": word_vectors,
        "TF-IDF, words": tf_idf(False, stop_words="english"),
        "TF-IDF, words, topic removed": tf_idf(True, stop_words="english"),
        "TF-IDF, character 3-5-grams, topic removed": tf_idf(True, analyzer="char_wb", ngram_range=(3, 5)),
    }
    print(f"The product's threshold is {SAME_POINT}.")
    lumped = score(reported, [word_vectors(side.texts) for side in reported], -1)
    print(f"One group for everything: precision {lumped.precision:.1f}, f1 {lumped.f1:.1f}")
    for name, encode in methods.items():
        twice = encode is word_vectors
        encoded = [encode(side.texts) for side in dev]
        on_dev = {threshold: score(dev, encoded, threshold, twice) for threshold in THRESHOLDS}
        chosen = {
            "best F1": max(on_dev, key=lambda threshold: on_dev[threshold].f1),
            "best ARI": max(on_dev, key=lambda threshold: on_dev[threshold].ari),
            "strict": min(on_dev, key=lambda threshold: max(WANTED_PRECISION - round(on_dev[threshold].precision), 0)),
        }
        encoded = [encode(side.texts) for side in reported]
        by_side = ranking(reported, encoded)
        print(f"\n{name}\n  average precision {np.mean(by_side):.1f}, by side {np.round(by_side).astype(int)}")
        for rule, threshold in chosen.items():
            scores = score(reported, encoded, threshold, twice)._asdict()
            print(f"  {rule}: threshold {threshold},", ", ".join(f"{key} {value:.1f}" for key, value in scores.items()))


if __name__ == "__main__":
    main()
