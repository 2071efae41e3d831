"""Fits the networks that name a theme and choose its quote.

python -m rejoinder.training.insight.naming labels/groups.jsonl THREADS... -o FOLDER
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np

from rejoinder.insight.excerpts import Excerpts
from rejoinder.insight.network import Network
from rejoinder.insight.themes.candidates import Candidates, Finder
from rejoinder.insight.themes.membership import compared
from rejoinder.insight.themes.naming import name_features, phrase_features, ranked, written
from rejoinder.insight.themes.quoting import quotable
from rejoinder.thread import Post, Thread, Tree
from rejoinder.training.insight.fitting import fit, threads_by_id, write

# How far each grade counts: bad, good, and the best of its group.
PHRASE_TARGETS, PASS_TARGETS = (0.0, 0.5, 1.0), (0.0, 0.85, 1.0)


class Group(NamedTuple):
    """Some posts that were taken for a theme, and a reader's grades for its `phrases`, `names` and `quotes`."""

    excerpts: Excerpts
    posts: list[Post]
    found: Candidates
    grades: dict[str, Any]


def groups(labels: Path, threads: Mapping[str, Thread], language: str | None = None) -> Iterator[Group]:
    for id, rows in groupby(map(json.loads, labels.read_bytes().splitlines()), lambda row: row["id"]):
        if id not in threads:
            raise click.UsageError(f"thread {id} of {labels} is not among the sources; name them all")
        excerpts = Excerpts(tree := Tree(threads[id]))
        finder = Finder(tree, compared(tree, excerpts), language)
        for row in rows:
            if found := finder.candidates(posts := [tree.posts[post] for post in row["posts"]]):
                yield Group(excerpts, posts, found, row)


def fit_phrases(graded: Sequence[Group]) -> Network:
    """A phrase without a grade was passed over."""
    targets = [PHRASE_TARGETS[it.grades["phrases"].get(text, 0)] for it in graded for text in it.found.texts]
    rows = np.concatenate([phrase_features(it.found) for it in graded])
    return fit(rows, targets, hidden=32, epochs=5, decay=0.3, batch=512)


def fit_names(graded: Sequence[Group], phrases: Network) -> Network:
    rows, targets = [], []
    for _, _, found, grades in graded:
        judged = [(name, grade) for name, grade in grades.get("names", ()) if set(name) <= set(found.texts)]
        if choices := [list(map(found.texts.index, name)) for name, _ in judged]:
            rows.append(name_features(found, phrases(phrase_features(found)), choices))
            targets += [PASS_TARGETS[grade] for _, grade in judged]
    return fit(np.concatenate(rows), targets, hidden=24, epochs=10, decay=0.5, batch=128)


def fit_quotes(graded: Sequence[Group], phrases: Network, names: Network) -> Network:
    rows, targets = [], []
    for excerpts, posts, found, grades in graded:
        if "quotes" in grades:
            said, features = quotable(excerpts, written(found, ranked(found, phrases, names)[0], None), posts)
            row_of = {(it.post.id, *it.span): row for it, row in zip(said, features, strict=True)}
            for post, start, end, grade in grades["quotes"]:
                if (post, start, end) in row_of:
                    rows.append(row_of[post, start, end])
                    targets.append(PASS_TARGETS[grade])
    return fit(rows, targets, hidden=16, epochs=8, decay=1.0, batch=128)


@click.command()
@click.argument("labels", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("sources", metavar="THREADS...", nargs=-1, required=True)
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True, help="The folder to write to.")
def main(labels: Path, sources: tuple[str, ...], output: Path) -> None:
    """Fit to graded groups of posts, whose text is in the sources."""
    threads = threads_by_id(sources)
    graded = list(groups(labels, threads))
    # Read again with no grammar and no word vectors, the English threads teach what holds in any language.
    both = graded + list(groups(labels, threads, "en"))[::2]
    phrases = fit_phrases(both)
    names = fit_names(both, phrases)
    for name, fitted in {"phrases": phrases, "names": names, "quotes": fit_quotes(graded, phrases, names)}.items():
        write(output / f"{name}.json", fitted.to_json())


if __name__ == "__main__":
    main()
