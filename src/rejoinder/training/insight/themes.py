"""Fits the networks that group posts into themes.

python -m rejoinder.training.insight.themes labels/summaries.train.labels.jsonl THREADS... -o FOLDER
"""

from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np

from rejoinder.insight.embedding import Vectors
from rejoinder.insight.network import Network
from rejoinder.insight.themes.affinity import Affinity
from rejoinder.thread import Thread, Tree
from rejoinder.training.gathering import with_text
from rejoinder.training.insight.fitting import fit, threads_by_id, write

# The same number from each thread, so that the largest do not decide everything.
PAIRS_A_THREAD = 2000


def fit_grouping(threads: Sequence[Thread]) -> dict[str, Network]:
    affinities, labels = [], []
    for thread in threads:
        root, *posts = Tree(thread).walk()
        themes = thread.insight.themes if thread.insight else []
        number = {post: place for place, theme in enumerate(themes) for post in theme.posts}
        affinities.append(Affinity(root, posts, None))
        labels.append(np.array([number.get(post.id, -1) for post in posts]))
    posts_rows = [affinity.post_features() for affinity in affinities]
    judge = fit(np.concatenate(posts_rows), np.concatenate(labels) >= 0, hidden=12, epochs=3, decay=1.0, batch=128)
    substances, random = [judge(rows) for rows in posts_rows], np.random.default_rng(0)

    def fit_pairs(firsts: Sequence[Vectors | None]) -> Network:
        rows, same = [], []
        for affinity, label, substance, first in zip(affinities, labels, substances, firsts, strict=True):
            one, other = random.permutation(np.transpose(np.triu_indices(len(label), 1)))[:PAIRS_A_THREAD].T
            rows.append(affinity.pair_features(substance, first)((one, other)))
            same.append((label[one] == label[other]) & (label[one] >= 0))
        return fit(np.concatenate(rows), np.concatenate(same), hidden=24, epochs=3, decay=0.2, batch=1024)

    pairs = fit_pairs([None] * len(threads))
    firsts = [affinity.estimate(pairs, substance) for affinity, substance in zip(affinities, substances, strict=True)]
    return {"substance": judge, "pairs": pairs, "pairs_again": fit_pairs(firsts)}


@click.command()
@click.argument("labels", type=click.Path(exists=True, dir_okay=False))
@click.argument("sources", metavar="THREADS...", nargs=-1, required=True)
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True, help="The folder to write to.")
def main(labels: str, sources: tuple[str, ...], output: Path) -> None:
    """Fit to threads with reference themes, whose text is in the sources."""
    for name, fitted in fit_grouping(with_text(labels, threads_by_id(sources))).items():
        write(output / f"{name}.json", fitted.to_json())


if __name__ == "__main__":
    main()
