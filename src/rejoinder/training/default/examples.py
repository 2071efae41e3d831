"""From threads to the encoder's training examples."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rejoinder.evaluation.truth import true_replies
from rejoinder.mining.default.outputs import BEGIN_CLAIM, BEGIN_PREMISE, KINDS, OUTSIDE, Floats
from rejoinder.mining.default.passes import Layout, Pass, lay_out
from rejoinder.mining.default.tokens import Ints, Lexer
from rejoinder.thread import POLARITIES, Polarity, Post, Thread, Tree, is_truth

UNKNOWN = -1
_OUT_OF_SIGHT, _NO_LINK, _FIRST_UNIT = range(3)
_AIMS, _OWNERS = 2, 3


@dataclass(slots=True)
class Example:
    """One pass with its labels. A teacher's lesson fills in where there is no label."""

    ids: Ints
    marks: Ints
    has_parent: bool
    """Whether there is a parent or a statement for the polarity to be toward."""
    polarity: tuple[float, ...] | None = None
    weight: float = 0.0
    sides_only: bool = False
    """The corpus has no neutral class, so the label only weighs support against attack."""
    structure: NDArray[np.int16] | None = None
    """For each token: its tag, its link's kind, the number of the unit that it answers, and of the one it is in."""
    lesson: tuple[Floats, Floats] | None = None
    turns: int = 1
    """How often it comes round in an epoch."""
    opposite: Ints | None = None
    """In a pass that asks for a side, the tokens of the statement that swaps the sides, or none if it is unknown."""

    @property
    def asks_side(self) -> bool:
        """Whether `polarity` is toward a statement: for, against and neither."""
        return self.opposite is not None

    @property
    def is_labelled(self) -> bool:
        return self.polarity is not None or self.structure is not None

    @property
    def shows_a_link(self) -> bool:
        """Whether both ends of some link are in the pass."""
        return self.structure is not None and bool((self.structure[_AIMS] >= _FIRST_UNIT).any())


def class_weights(corpus: Sequence[Thread]) -> dict[Polarity, float]:
    """Weights that go half of the way to balancing a corpus, and count one without a neutral class for less."""
    counts = Counter(post.polarity for thread in corpus for post in true_replies(thread) if post.polarity)
    mean = sum(count**0.5 for count in counts.values()) / max(counts.total(), 1)
    # A handful of corrections may lack a neutral one by chance.
    if "neutral" not in counts and counts.total() >= 200:
        return {polarity: 0.6 * count**-0.5 / mean for polarity, count in counts.items()}
    return {polarity: max(counts[polarity], 1) ** -0.5 / mean if mean else 1.0 for polarity in POLARITIES}


def examples_of(
    lexer: Lexer, thread: Thread, weights: dict[Polarity, float] | None, every_post: bool
) -> Iterator[Example]:
    """The passes of the labelled posts, or of every post. Without `weights`, labels are left off."""
    tree = Tree(thread)
    complete = bool(thread.units) and all(unit.by is None for unit in thread.units)
    for post in thread.posts:
        parent = tree.parent(post)
        has_parent = bool(parent and parent.text.strip())
        has_polarity = bool(weights and has_parent and post.polarity and is_truth(post))
        judged = (is_truth(unit) or unit.unlinked or unit.id in tree.links_from for unit in tree.units_in[post.id])
        has_structure = bool(weights) and (complete or bool(post.dismissed) or any(judged))
        if not post.text.strip() or not (every_post or has_polarity or has_structure):
            continue
        layout = lay_out(lexer, tree, post)
        for one in layout.passes:
            example = Example(one.ids, one.marks, has_parent)
            if weights and post.polarity and has_polarity:
                shares = post.scores or {post.polarity: 1.0}
                example.polarity = tuple(shares.get(polarity, 0.0) for polarity in POLARITIES)
                example.weight = weights[post.polarity] * (0.3 if one.window.start else 1.0)
                example.sides_only = "neutral" not in weights
            if has_structure:
                example.structure = _structure(tree, post, layout, one, complete)
            yield example


def _structure(tree: Tree, post: Post, layout: Layout, one: Pass, complete: bool) -> NDArray[np.int16]:
    """Where only some units are labelled, as in a person's corrections, nothing is said of the other tokens."""
    own = np.full((4, len(layout.tokens.ids)), UNKNOWN, np.int16)
    above = np.full(len(layout.parent.ids), UNKNOWN, np.int16)
    tags, kinds, aims, owners = own
    units = [*tree.units_in[post.id], *(tree.units_in[post.parent] if post.parent else [])]
    numbers = {unit.id: number for number, unit in enumerate(units, _FIRST_UNIT)}
    for unit in units:
        tokens, owner = (layout.tokens, owners) if unit.post == post.id else (layout.parent, above)
        owner[tokens.within(unit.start, unit.end)] = numbers[unit.id]
    seen = {*owners[one.window].tolist(), *above[one.context].tolist()}
    tags[:] = OUTSIDE if complete else UNKNOWN
    for start, end in post.dismissed:
        tags[layout.tokens.within(start, end)] = OUTSIDE
    for unit in tree.units_in[post.id]:
        span = layout.tokens.within(unit.start, unit.end)
        if is_truth(unit):
            begin = BEGIN_PREMISE if unit.role == "premise" else BEGIN_CLAIM
            tags[span] = begin + 1
            tags[span][:1] = begin
        links = [link for link in tree.links_from.get(unit.id, []) if is_truth(link)]
        if link := next((link for link in links if numbers.get(link.target) in seen), links[0] if links else None):
            aims[span] = numbers[link.target] if numbers.get(link.target) in seen else _OUT_OF_SIGHT
            kinds[span] = KINDS.index(link.kind) if link.kind else UNKNOWN
        elif complete or unit.unlinked:
            aims[span] = _NO_LINK
    structure = np.full((4, len(one.ids)), UNKNOWN, np.int16)
    structure[:, one.own] = own[:, one.window]
    structure[_OWNERS, : one.own.start] = [_OUT_OF_SIGHT, *above[one.context], _NO_LINK]
    return structure
