"""The trained pipeline, behind the miner's protocols."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer

from rejoinder.errors import ModelError
from rejoinder.mining.obstacles import EnglishOnly
from rejoinder.mining.protocols import Verdict
from rejoinder.mining.reference.ampersand.networks import Classifier, Summariser
from rejoinder.mining.reference.ampersand.pairs import (
    REACH,
    SCOPES,
    Pair,
    Rule,
    Scope,
    joined,
    one_way,
    pairs_from,
    target_ranks,
    texts_of,
)
from rejoinder.mining.reference.ampersand.propositions import as_units, own_sentences
from rejoinder.thread import Link, Post, Side, Tree, Unit

TOKENIZER = "tokenizer.json"
NO_POLARITY = "the AMPERSAND model does not judge polarity"


@dataclass(frozen=True)
class Linker:
    """What finds the links of one scope."""

    classifier: Classifier
    rule: Rule
    by_relation: list[float]
    """XGBoost's score for each discourse relation. Its input is one-hot, so this table is the whole of it."""
    side: Side
    """The paper does not type links, and a document's links need a side: this is the commoner one in training."""


class Ampersand(EnglishOnly):
    """Finds claims, premises and links. It gives replies no polarity and links no kind."""

    reach = REACH

    def __init__(self, folder: Path, manifest: Mapping[str, Any], device: str) -> None:
        self.name: str = manifest["name"]
        self.hash: str = manifest["hash"]
        tokenizer = Tokenizer.from_buffer((folder / TOKENIZER).read_bytes())

        def classifier(part: str) -> Classifier:
            return Classifier.load(folder / part, tokenizer).to(device)

        self.roles = classifier("roles")
        self.discourse = classifier("discourse")
        self.linkers = {
            scope: Linker(classifier(scope), Rule(**stored["rule"]), stored["by_relation"], stored["side"])
            for scope in SCOPES
            for stored in [manifest[scope]]
        }
        # Every reply below a post asks for the same summary of it.
        self._salience = lru_cache(1024)(Summariser.load(folder / "summariser", tokenizer).to(device).salience)
        # PyTorch spreads one batch over every core, so posts take turns.
        self._turn = threading.Lock()

    def read(self, tree: Tree, post: Post) -> "_Reading":
        return _Reading(self, tree, post)

    def find_units(self, tree: Tree, post: Post) -> list[Unit]:
        spans = own_sentences(tree, post)
        with self._turn:
            return as_units(post, spans, self.roles.chances([post.text[start:end] for start, end in spans]))

    def find_links(self, tree: Tree, post: Post, units: Mapping[str, Sequence[Unit]]) -> list[Link]:
        with self._turn:
            return one_way([link for scope in SCOPES for link in self._links(tree, post, units, scope)])

    def _links(self, tree: Tree, post: Post, units: Mapping[str, Sequence[Unit]], scope: Scope) -> list[Link]:
        linker = self.linkers[scope]
        rule = linker.rule
        pairs = self._admitted(tree, list(pairs_from(tree, post, units, scope)), units, rule)
        scores = [row[1] for row in linker.classifier.chances([texts_of(tree, pair) for pair in pairs])]
        # Either classifier can make a link, so the second is asked only where the first says no.
        second = [0.0] * len(pairs)
        if rule.discourse_threshold is not None:
            refused = [place for place, score in enumerate(scores) if score < rule.threshold]
            relations = self.discourse.classify([joined(tree, pairs[place]) for place in refused])
            for place, relation in zip(refused, relations, strict=True):
                second[place] = linker.by_relation[relation]
        return [
            Link(source=source.id, target=target.id, polarity=linker.side, score=round(score, 3), by=self.name)
            for (source, target, _), score, other in zip(pairs, scores, second, strict=True)
            if rule.accepts(score, other)
        ]

    def _admitted(self, tree: Tree, pairs: list[Pair], units: Mapping[str, Sequence[Unit]], rule: Rule) -> list[Pair]:
        ranks: dict[str, int] = {}
        for post in {pair.target.post for pair in pairs if rule.admits(pair)}:
            if rule.top is not None and len(units[post]) > rule.top:
                ranks |= target_ranks(units[post], self._salience(tree.posts[post].text))
        return [pair for pair in pairs if rule.admits(pair, ranks.get(pair.target.id, 0))]


@dataclass(frozen=True)
class _Reading:
    """Does its work when asked, so that a layer that is kept from the input costs nothing."""

    model: Ampersand
    tree: Tree
    post: Post

    def polarity(self) -> Verdict:
        return Verdict(unjudged=NO_POLARITY)

    def units(self) -> list[Unit]:
        return self.model.find_units(self.tree, self.post)

    def links(self, units: Mapping[str, Sequence[Unit]]) -> list[Link]:
        return self.model.find_links(self.tree, self.post, units)


def load(folder: Path, manifest: Mapping[str, Any], device: str) -> Ampersand:
    if device == "cuda" and not torch.cuda.is_available():
        raise ModelError("PyTorch finds no CUDA GPU; use --device cpu")
    return Ampersand(folder, manifest, device)
