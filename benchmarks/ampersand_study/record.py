"""What the two steps share: the splits, the pairs that are scored, and the file of scores."""

import gzip
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from rejoinder.evaluation import blind
from rejoinder.files import replacing
from rejoinder.mining.reference.ampersand.pairs import Pair, Scope, pairs_from
from rejoinder.mining.reference.ampersand.propositions import as_units, own_sentences
from rejoinder.sources import read
from rejoinder.text.sentences import Span
from rejoinder.thread import Post, Thread, Tree, Unit, unit_id
from rejoinder.training.reference.ampersand.examples import propositions
from rejoinder.training.reference.ampersand.recipe import hold_out

VIEWS = ("given", "predicted", "raw")
"""The test threads with their own units, with predicted roles on given spans, and with nothing given."""

UnitsByThread = dict[str, list[Unit]]
Proposition = tuple[Tree, Post, Span]
Column = dict[str, list[float]]
"""By view, or "dev", a number for each of `candidates`."""


class Splits(NamedTuple):
    train: list[Thread]
    dev: list[Thread]
    test: list[Thread]


class Record(BaseModel):
    version: Literal[1] = 1
    about: dict[str, Any] = {}
    units: dict[str, dict[str, UnitsByThread]] = {}
    """By role classifier and view. Those of "imho" are the ones that are linked."""
    columns: dict[str, Column] = {}
    """By scope and system, such as "intra/plain"."""

    @classmethod
    def load(cls, path: Path) -> "Record":
        return cls.model_validate_json(gzip.decompress(path.read_bytes()))

    def save(self, path: Path) -> None:
        with replacing(path) as draft:
            draft.write_bytes(gzip.compress(self.model_dump_json(exclude_none=True).encode(), 1, mtime=0))

    def trees(self, splits: Splits) -> dict[str, list[Tree]]:
        """The threads of each view, with the units to link. Only dev has the true links."""
        views = {"dev": splits.dev, "given": [blind(thread, ["units"]) for thread in splits.test]}
        views |= {view: with_units(splits.test, units) for view, units in self.units["imho"].items()}
        return {view: list(map(Tree, threads)) for view, threads in views.items()}


def read_splits(data: Path) -> Splits:
    train, test = (list(read(data / "structure" / f"cmv.{part}.jsonl.gz")) for part in ("train", "test"))
    return Splits(*hold_out(train), test)


def with_units(threads: Sequence[Thread], units: UnitsByThread) -> list[Thread]:
    return [blind(thread).model_copy(update={"units": units[thread.id]}) for thread in threads]


def predict_units(
    threads: Sequence[Thread], chances: Callable[[list[Proposition]], list[list[float]]]
) -> dict[str, UnitsByThread]:
    """The units that a role classifier finds in given spans, and in sentences. The title is the main claim."""
    found: dict[str, UnitsByThread] = {}
    trees = list(map(Tree, threads))
    for view, spans_of in (("predicted", propositions), ("raw", own_sentences)):
        found[view] = {tree.thread.id: [_title(tree)] for tree in trees}
        asked = [
            (tree, post, span)
            for tree in trees
            for post in tree.thread.posts
            for span in spans_of(tree, post)
            if post is not tree.root or span.start >= _title(tree).end
        ]
        for (tree, post, span), row in zip(asked, chances(asked), strict=True):
            found[view][tree.thread.id] += as_units(post, [span], [row])
    return found


def candidates(trees: Sequence[Tree], scope: Scope) -> Iterator[tuple[Tree, Pair]]:
    """The pipeline's pairs and, to show what the source/target constraint is worth, those that it rules out."""
    for tree in trees:
        for post in tree.thread.posts:
            yield from ((tree, pair) for pair in pairs_from(tree, post, tree.units_in, scope))
            if scope == "inter" and post is not tree.root:
                claims = [unit for unit in tree.units_in[post.id] if unit.role == "claim"]
                for below in list(tree.walk(post))[1:]:
                    height = tree.depth[post.id] - tree.depth[below.id]
                    yield from ((tree, Pair(one, other, height)) for one in claims for other in tree.units_in[below.id])


def _title(tree: Tree) -> Unit:
    end = len(tree.thread.title or "")
    return Unit(id=unit_id(tree.root.id, 0, end), post=tree.root.id, start=0, end=end, role="main_claim")
