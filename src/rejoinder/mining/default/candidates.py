"""The links that a post's units could have, each described by the features that the link scorer reads."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rejoinder.mining.algebra import product
from rejoinder.mining.default.outputs import KEY, KIND, QUERY, TAG, Floats, softmax
from rejoinder.mining.default.passes import Layout, Pass, rarity
from rejoinder.mining.default.spans import claim_share
from rejoinder.mining.default.tokens import Flags, Lexer, Tokens
from rejoinder.text.quotations import quotes
from rejoinder.text.sentences import Span
from rejoinder.thread import Post, Tree, Unit

Indices = NDArray[np.intp]


class Candidates(NamedTuple):
    """The choices of one window's units. Arrays are source by target, and the last target is "no link"."""

    sources: list[Unit]
    targets: list[Unit]
    features: Floats
    allowed: Flags
    quoted: Flags
    """Whether the target is what the nearest quotation above the source repeats."""
    nearest: Flags
    """Whether the source is a premise and the target is its nearest claim."""


class _Block:
    """Units of one post, with the unit that each of its tokens is in, or -1."""

    def __init__(self, level: int, tokens: Tokens, units: Sequence[Unit]) -> None:
        self.level, self.tokens, self.units = level, tokens, list(units)
        self.starts = np.array([unit.start for unit in units], int)
        self.ends = np.array([unit.end for unit in units], int)
        owner = self.ends.searchsorted(tokens.starts, "right")
        self.owner: Indices = np.where(np.append(self.starts, np.inf)[owner] < tokens.ends, owner, -1)
        self.first = np.minimum(tokens.ends.searchsorted(self.starts, "right"), max(len(tokens.ids) - 1, 0))
        self.size = np.bincount(self.owner + 1, minlength=len(units) + 1)[1:]

    def bags(self, vocabulary: NDArray[np.int32]) -> Floats:
        """For each unit, the rarity of each token of `vocabulary` that it has, scaled by its length."""
        bags = np.zeros((len(self.units), len(vocabulary)), np.float32)
        shared = np.isin(self.tokens.ids, vocabulary) & (self.owner >= 0)
        bags[self.owner[shared], vocabulary.searchsorted(self.tokens.ids[shared])] = rarity(self.tokens.ids[shared])
        scaled: Floats = bags / np.sqrt(self.size + 4, dtype=np.float32)[:, None]
        return scaled


def candidates(
    lexer: Lexer,
    tree: Tree,
    post: Post,
    layout: Layout,
    columns: Sequence[Floats],
    polarity: Floats,
    units: Mapping[str, Sequence[Unit]],
) -> Iterator[Candidates]:
    """Targets are the post's own units, its parent's, those that it quotes from its grandparent, and the main claim."""
    own = _Block(0, layout.tokens, units[post.id])
    quoted = _quoted_units(tree, post, layout, units)
    blocks = [own]
    above = list(islice(tree.ancestors(post), 2))
    if above and tree.root.id not in (ancestor.id for ancestor in above):
        above.append(tree.root)
    every_quoted = set().union(*quoted)
    for level, ancestor in enumerate(above, 1):
        near = [
            unit for unit in units[ancestor.id] if level == 1 or unit.role == "main_claim" or unit.id in every_quoted
        ]
        if near:
            blocks.append(_Block(level, lexer.tokens(ancestor.text), near))
    for one, outputs in zip(layout.passes, columns, strict=True):
        in_window = np.flatnonzero((own.first >= one.window.start) & (own.first < one.window.stop))
        if chosen := [place for place in in_window.tolist() if own.units[place].role != "main_claim"]:
            yield _describe(np.array(chosen), blocks, one, outputs, polarity, [quoted[place] for place in chosen])


def _quoted_units(tree: Tree, post: Post, layout: Layout, units: Mapping[str, Sequence[Unit]]) -> list[set[str]]:
    """For each of the post's units, the units that the nearest quotation above it repeats."""
    origins: dict[Span, list[str]] = {quote.span: [] for quote in layout.quotes}
    for ancestor in islice(tree.ancestors(post), 2):
        if not all(origins.values()):
            for span, origin in quotes(post.text, ancestor.text):
                if origin and origins.get(span) == []:
                    origins[span] = [unit.id for unit in units[ancestor.id] if origin.overlap(unit.start, unit.end)]
    waiting = list(reversed(origins.items()))
    current: set[str] = set()
    found = []
    for unit in units[post.id]:
        if waiting and waiting[-1][0].start < unit.start:
            current = set()
            while waiting and waiting[-1][0].start < unit.start:
                current.update(waiting.pop()[1])
        found.append(current)
    return found


def _describe(
    chosen: Indices, blocks: list[_Block], one: Pass, outputs: Floats, polarity: Floats, quoted_ids: list[set[str]]
) -> Candidates:
    own = blocks[0]
    sources = [own.units[place] for place in chosen]
    targets = [unit for block in blocks for unit in block.units]

    def per_target(values: Any, none: float = 0) -> Any:
        return np.concatenate([*values, [none]])[None]

    level = per_target((np.full(len(block.units), block.level) for block in blocks), -1)
    place = per_target(np.arange(len(block.units)) for block in blocks)
    count = per_target((np.full(len(block.units), len(block.units)) for block in blocks), 1)
    size = per_target((block.size for block in blocks), 1)
    role = np.array([[*(unit.role for unit in targets), ""]])
    quoted = np.array([[*(unit.id in ids for unit in targets), False] for ids in quoted_ids])
    source = chosen[:, None]
    allowed = (level != 0) | (place != source)

    # Each source's tokens vote, through the pointer, for the tokens of the pass.
    members = (own.owner[one.window] == source).astype(np.float32)
    members /= np.maximum(members.sum(1, keepdims=True), 1)
    votes = product(members, softmax(product(outputs[one.own, QUERY], outputs[:, KEY].T)))
    target_at = np.full(len(one.ids), -1)
    target_at[one.own] = own.owner[one.window]
    target_at[len(one.context) + 1] = len(targets)
    if len(blocks) > 1 and blocks[1].level == 1:
        owner = blocks[1].owner[one.context]
        target_at[1 : len(one.context) + 1] = np.where(owner < 0, -1, owner + len(own.units))
    holds = (target_at[:, None] == np.arange(len(targets) + 1)).astype(np.float32)
    mass, seen = product(votes, holds) * allowed, holds.sum(0, keepdims=True)
    unseen_share = (1 - seen / np.maximum(size, 1)).clip(0, 1)

    vocabulary = np.unique(one.ids[one.own])
    bags = np.concatenate([*(block.bags(vocabulary) for block in blocks), np.zeros((1, len(vocabulary)), np.float32)])
    overlap = product(bags[chosen], bags.T) * allowed

    is_claim = (role != "premise")[0, : len(own.units)]
    claims_before = np.cumsum(is_claim) - is_claim
    within, own_place = level == 0, np.where(level == 0, place, 0)
    distance = (place - source) * within
    claims_between = np.where(
        distance > 0,
        claims_before[own_place] - claims_before[source] - is_claim[source],
        claims_before[source] - claims_before[own_place] - is_claim[own_place],
    ).clip(0)
    line, sentence = np.cumsum(own.tokens.opens_line)[own.first], own.tokens.sentence[own.first]
    nearest = within & (place == _nearest_claim(role[0, : len(own.units)])[source]) & ~is_claim[source]
    tags = softmax(outputs[one.own, TAG])
    features = [
        *(level == each for each in (-1, 0, 1)),
        *(role == each for each in ("main_claim", "claim", "premise")),
        (place + 0.5) / count,
        place == 0,
        place == count - 1,
        np.log(count) / 2,
        np.log1p(size) / 3,
        # The source, and what the encoder says of it.
        is_claim[source],
        np.array([[claim_share(tags[row > 0])] for row in members]),
        (source + 0.5) / len(own.units),
        source == 0,
        claims_before[source] == 0,
        np.log(len(own.units)) / 2,
        np.log1p(own.size[source]) / 3,
        len(one.context) == 0,
        *np.log(members @ softmax(outputs[one.own, KIND]) + 0.01).T[:, :, None] / 2 + 1,
        *polarity,
        # The pointer.
        mass,
        np.log(mass + 1e-3) / 4,
        np.log(mass / np.maximum(seen, 1) + 1e-4) / 4,
        mass == mass.max(1, keepdims=True),
        unseen_share,
        votes[:, :1] * unseen_share,
        mass[:, -1:],
        (mass * within).sum(1, keepdims=True),
        # Shared words and quotations.
        np.log1p(overlap),
        overlap / ((overlap * (level > 0)).max(1, keepdims=True) + 1) * (level > 0),
        np.log1p(bags.sum(1))[None] * (level > 0),
        quoted,
        quoted.any(1, keepdims=True),
        # Layout within the post.
        *(distance == each for each in (-2, -1, 1)),
        distance > 0,
        np.log1p(abs(distance)),
        within & (claims_between == 0),
        within * np.log1p(claims_between),
        within & (line[own_place] == line[source]),
        within & (sentence[own_place] == sentence[source]),
        4 * nearest,  # Scaled up, so that weight decay finds the rule cheap to follow.
    ]
    stacked = np.empty((len(features), *allowed.shape), np.float32)
    for row, feature in zip(stacked, features, strict=True):
        row[:] = feature
    return Candidates(sources, targets, stacked.transpose(1, 2, 0), allowed, quoted, nearest)


def _nearest_claim(roles: NDArray[np.str_]) -> Indices:
    """For each unit, the nearest claim before it, or else the first one after it, or else -1."""
    claims = np.append(np.flatnonzero(roles == "claim"), -1)
    nearest: Indices = claims[(claims[:-1].searchsorted(np.arange(len(roles))) - 1).clip(0)]
    return nearest
