"""Each system's links on the test threads, with its thresholds chosen on dev."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ampersand_study.features import link_classifier
from ampersand_study.record import VIEWS, Record, Splits, candidates
from rejoinder.mining.reference.ampersand.pairs import SCOPES, Pair, Rule, Scope, one_way
from rejoinder.thread import Link, Thread, Tree
from rejoinder.training.reference.ampersand.examples import distinct_posts, pair_examples, usual_side
from rejoinder.training.reference.ampersand.tuning import Scored, tune

Mined = dict[str, list[Thread]]
"""The test threads as a system left them, by view."""


class Outcome(NamedTuple):
    mined: Mined
    rule: Rule | None = None
    dev_f1: float | None = None
    longer: bool = False


class Systems:
    def __init__(self, record: Record, splits: Splits) -> None:
        self.trees = record.trees(splits)
        self.pairs = {
            scope: {view: list(candidates(trees, scope)) for view, trees in self.trees.items()} for scope in SCOPES
        }
        self.columns = dict(record.columns)
        for scope, views in self.pairs.items():
            features = link_classifier(splits.train, scope)
            self.columns[f"{scope}/features"] = {view: features(pairs) for view, pairs in views.items()}
            self.columns[f"{scope}/all"] = {view: [1.0] * len(pairs) for view, pairs in views.items()}
        self._sides = {scope: usual_side(pair_examples(splits.train, scope)) for scope in SCOPES}
        self._counted = {(tree.thread.id, post.id) for tree, post in distinct_posts(splits.dev)}

    def run(
        self,
        scope: Scope,
        system: str,
        filters: Sequence[Rule] = (Rule(),),
        *,
        discourse: bool = False,
        constrained: bool = False,
    ) -> Outcome | None:
        """None if the record lacks a part of the system. Between posts, `constrained` leaves only links upward."""
        name = f"{scope}/{system}"
        needs = {name: True, f"{scope}/rst": discourse, "inter/rank": any(rule.top for rule in filters)}
        if any(needed and part not in self.columns for part, needed in needs.items()):
            return None
        upward = constrained and scope == "inter"
        tuned = {}
        for variant in filter(self.columns.__contains__, (name, f"{name}/longer")):
            scored = self._scored(scope, variant, "dev", upward)
            dev = [(tree, each) for tree, each in scored if (tree.thread.id, each.pair.source.post) in self._counted]
            linked = [is_linked(tree, each.pair) for tree, each in dev]
            tuned[variant] = tune([each for _, each in dev], linked, filters, discourse=discourse)
        chosen = max(tuned, key=lambda variant: tuned[variant][1])
        rule, f1 = tuned[chosen]

        def links(view: str) -> Iterable[tuple[Tree, Pair, float]]:
            for tree, (pair, score, second, rank) in self._scored(scope, chosen, view, upward):
                if rule.admits(pair, rank) and rule.accepts(score, second):
                    yield tree, pair, score

        return Outcome(self._mined(scope, links, acyclic=constrained), rule, 100 * f1, chosen != name)

    def nearest_claim(self) -> Outcome:
        """Each premise supports the nearest claim before it in its post, or else the nearest after it."""

        def links(view: str) -> Iterable[tuple[Tree, Pair, float]]:
            choices = defaultdict(list)
            for tree, pair in self.pairs["intra"][view]:
                if pair.target.role == "claim":
                    choices[tree, pair.source.id].append(pair)
            for (tree, _), pairs in choices.items():
                yield tree, min(pairs, key=lambda pair: (pair.distance < 0, abs(pair.distance))), 1.0

        return Outcome(self._mined("intra", links, acyclic=False))

    def _scored(self, scope: Scope, name: str, view: str, upward: bool) -> list[tuple[Tree, Scored]]:
        pairs = self.pairs[scope][view]
        parts = (self.columns.get(part, {}).get(view) for part in (name, f"{scope}/rst", f"{scope}/rank"))
        rows = zip(pairs, *(part or [0] * len(pairs) for part in parts), strict=True)
        return [(tree, Scored(pair, *values)) for (tree, pair), *values in rows if pair.distance > 0 or not upward]

    def _mined(self, scope: Scope, links: Callable[[str], Iterable[tuple[Tree, Pair, float]]], acyclic: bool) -> Mined:
        mined = {}
        for view in VIEWS:
            found: dict[Tree, list[Link]] = {tree: [] for tree in self.trees[view]}
            for tree, (source, target, _), score in links(view):
                found[tree].append(Link(source=source.id, target=target.id, polarity=self._sides[scope], score=score))
            mined[view] = [
                tree.thread.model_copy(update={"links": one_way(some) if acyclic else some})
                for tree, some in found.items()
            ]
        return mined


def is_linked(tree: Tree, pair: Pair) -> bool:
    return any(link.target == pair.target.id for link in tree.links_from[pair.source.id])
