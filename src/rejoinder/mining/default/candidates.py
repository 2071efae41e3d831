"""The links that a post's units could have, each described by the features that the link scorer reads."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rejoinder.mining.algebra import product
from rejoinder.mining.default.outputs import KEY, KIND, QUERY, TAG, Floats, softmax
from rejoinder.mining.default.passes import Layout, Pass, rarity
from rejoinder.mining.default.spans import claim_share
from rejoinder.mining.default.tokens import Flags, Ints, Lexer, Tokens
from rejoinder.parallel import stop_if_abandoned
from rejoinder.text.quotations import quotes
from rejoinder.text.sentences import Span
from rejoinder.thread import Post, Tree, Unit

Indices = NDArray[np.intp]

NEAR = 48
"""How many units to either side, or from the parent's start, a link can reach without other evidence."""
_START, _END = attrgetter("start"), attrgetter("end")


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
    """Some units of one post. Its cost does not depend on the length of the post."""

    def __init__(self, level: int, tokens: Tokens, units: Sequence[Unit]) -> None:
        self.level, self.tokens, self.units = level, tokens, list(units)
        self.starts = np.array([unit.start for unit in units], np.int32)
        self.ends = np.array([unit.end for unit in units], np.int32)
        first, last = tokens.ends.searchsorted(self.starts, "right"), tokens.starts.searchsorted(self.ends)
        self.first = np.minimum(first, max(len(tokens.ids) - 1, 0))
        # A token that two units share belongs to the first.
        first[1:] = np.maximum(first[1:], last[:-1])
        self.size = (last - first).clip(0)
        self._owners = np.repeat(np.arange(len(units)), self.size)
        self._ids = tokens.ids[np.arange(len(self._owners)) + (first - self.size.cumsum() + self.size)[self._owners]]

    def owner(self, places: slice | Ints) -> Indices:
        """The unit that each of these tokens is in, or -1."""
        owner = self.ends.searchsorted(self.tokens.starts[places], "right")
        return np.where(np.append(self.starts, np.inf)[owner] < self.tokens.ends[places], owner, -1)

    def bags(self, vocabulary: Ints) -> Floats:
        """For each unit, the rarity of each token of `vocabulary` that it has, scaled by its length."""
        bags = np.zeros((len(self.units), len(vocabulary)), np.float32)
        places = vocabulary.searchsorted(self._ids)
        shared = np.append(vocabulary, -1)[places] == self._ids
        bags[self._owners[shared], places[shared]] = rarity(self._ids[shared])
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
    own, quoted = units[post.id], _quoted_units(tree, post, layout, units)
    above = list(islice(tree.ancestors(post), 2))
    if above and tree.root.id not in (ancestor.id for ancestor in above):
        above.append(tree.root)
    main = [place for place, unit in enumerate(units[tree.root.id]) if unit.role == "main_claim"]
    firsts = layout.tokens.ends.searchsorted([unit.start for unit in own], "right").clip(max=len(layout.quoted) - 1)
    for one, outputs in zip(layout.passes, columns, strict=True):
        stop_if_abandoned()
        start, end = firsts.searchsorted([one.window.start, one.window.stop]).tolist()
        if not (chosen := [place for place in range(start, end) if own[place].role != "main_claim"]):
            continue
        near = sorted({*range(max(start - NEAR, 0), min(end + NEAR, len(own))), *([] if above else main)})
        blocks = [_Block(0, layout.tokens, [own[place] for place in near])]
        repeated = [quoted[place] for place in chosen]
        for level, ancestor in enumerate(above, 1):
            theirs = units[ancestor.id]
            places = {place for each in repeated for place in each.get(ancestor.id, ())}
            places.update(main if ancestor is tree.root else ())
            if level == 1:
                places.update(range(min(2 * NEAR, len(theirs))), _in_context(layout.parent, one, theirs))
            if places:
                blocks.append(_Block(level, lexer.tokens(ancestor.text), [theirs[place] for place in sorted(places)]))
        ids = [{units[name][place].id for name, places in each.items() for place in places} for each in repeated]
        yield _describe(np.searchsorted(near, chosen), blocks, one, outputs, polarity, ids)


def _overlapping(units: Sequence[Unit], start: int, end: int) -> range:
    return range(bisect_right(units, start, key=_END), bisect_left(units, end, key=_START))


def _in_context(parent: Tokens, one: Pass, units: Sequence[Unit]) -> Iterator[int]:
    """In a parent with many units, those that the pass shows."""
    for token in one.context if len(units) > 2 * NEAR else ():
        yield from _overlapping(units, parent.starts[token], parent.ends[token])


def _quoted_units(
    tree: Tree, post: Post, layout: Layout, units: Mapping[str, Sequence[Unit]]
) -> list[dict[str, set[int]]]:
    """For each of the post's units, the units that the nearest quotation above it repeats, by post and place."""
    origins: dict[Span, tuple[str, range] | None] = {quote.span: None for quote in layout.quotes}
    for ancestor in islice(tree.ancestors(post), 2):
        if not all(origins.values()):
            for span, origin in layout.quotes if ancestor.id == post.parent else quotes(post.text, ancestor.text):
                if origin and not origins.get(span, True) and (places := _overlapping(units[ancestor.id], *origin)):
                    origins[span] = ancestor.id, places
    waiting = list(reversed(origins.items()))
    current: dict[str, set[int]] = {}
    found = []
    for unit in units[post.id]:
        if waiting and waiting[-1][0].start < unit.start:
            current = {}
            while waiting and waiting[-1][0].start < unit.start:
                if repeats := waiting.pop()[1]:
                    current.setdefault(repeats[0], set()).update(repeats[1][:NEAR])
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
    owners = own.owner(one.window)
    members = (owners == source).astype(np.float32)
    members /= np.maximum(members.sum(1, keepdims=True), 1)
    votes = product(members, softmax(product(outputs[one.own, QUERY], outputs[:, KEY].T)))
    target_at = np.full(len(one.ids), -1)
    target_at[one.own] = owners
    target_at[len(one.context) + 1] = len(targets)
    if len(blocks) > 1 and blocks[1].level == 1:
        owner = blocks[1].owner(one.context)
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
    line, sentence = own.tokens.line[own.first], own.tokens.sentence[own.first]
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
