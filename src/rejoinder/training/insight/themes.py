"""Fits the networks that group posts into themes and name them.

python -m rejoinder.training.insight.themes labels/summaries.train.labels.jsonl labels/names.jsonl THREADS... -o FOLDER
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import click
import numpy as np

from rejoinder.insight.embedding import Vectors, normalised, shipped
from rejoinder.insight.network import Network
from rejoinder.insight.terms import stem
from rejoinder.insight.themes.affinity import Affinity
from rejoinder.insight.themes.naming import Candidates, Namer
from rejoinder.text.sentences import words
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
            rows.append(affinity.pair_features(substance, (one, other), first))
            same.append((label[one] == label[other]) & (label[one] >= 0))
        return fit(np.concatenate(rows), np.concatenate(same), hidden=24, epochs=3, decay=0.2, batch=1024)

    pairs = fit_pairs([None] * len(threads))
    firsts = [affinity.estimate(pairs, substance) for affinity, substance in zip(affinities, substances, strict=True)]
    return {"substance": judge, "pairs": pairs, "pairs_again": fit_pairs(firsts)}


def fit_naming(threads: Sequence[Thread], grades: Mapping[tuple[str, str], dict[str, float]]) -> dict[str, Network]:
    """`grades` has, by thread and reference name, how well some phrases would serve in a name."""
    rows, targets, graded = [], [], []
    for thread in threads:
        tree = Tree(thread)
        namer = Namer(tree, list(tree.walk())[1:], None)
        for theme in thread.insight.themes if thread.insight else ():
            found = namer.candidates([tree.posts[post] for post in theme.posts])
            if found.phrases and (thread.id, theme.name) in grades:
                graded.append((found, grades[thread.id, theme.name]))
            elif found.phrases:
                rows.append(np.hstack([found.features, found.vectors]))
                targets.append(aptness(found, theme.name, namer.topic))
    names = fit(np.concatenate(rows), np.concatenate(targets), hidden=24, epochs=4, decay=0.3, batch=256)
    examples = [
        (features, own[found.texts[row]])
        for found, own in graded
        for row, features in zip(*found.shortlisted(names), strict=True)
        if found.texts[row] in own
    ]
    inputs, wanted = zip(*examples, strict=True)
    return {"names": names, "names_again": fit(inputs, wanted, hidden=8, epochs=15, decay=3.0, batch=128)}


def aptness(found: Candidates, name: str, topic: Vectors) -> Vectors:
    """How much of the reference name each phrase says, beyond the thread's topic, less for each word that strays."""
    named, stems = normalised(shipped().each_word(name)), set(map(stem, words(name)))

    def belongs(word: str) -> float:
        likeness = (named @ normalised(shipped()(word))).max()
        return 1.0 if stem(word) in stems else float(np.interp(likeness, (0.3, 0.8), (0.3, 0.9)))

    own = found.vectors - 0.7 * np.outer(found.vectors @ topic, topic)
    fitting = [
        np.prod([belongs(word) for word in words(text) if stem(word) in phrase.stems])
        for phrase, text in zip(found.phrases, found.texts, strict=True)
    ]
    return np.asarray((own @ normalised(shipped()(name))).clip(0, 1) * fitting, np.float32)


@click.command()
@click.argument("labels", type=click.Path(exists=True, dir_okay=False))
@click.argument("names", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("sources", metavar="THREADS...", nargs=-1, required=True)
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True, help="The folder to write to.")
def main(labels: str, names: Path, sources: tuple[str, ...], output: Path) -> None:
    """Fit to threads with reference themes and to graded phrases, whose text is in the sources."""
    threads = with_text(labels, threads_by_id(sources))
    grades = {(it["id"], it["theme"]): it["phrases"] for it in map(json.loads, names.read_bytes().splitlines())}
    for name, fitted in (fit_grouping(threads) | fit_naming(threads, grades)).items():
        write(output / f"{name}.json", fitted.to_json())


if __name__ == "__main__":
    main()
