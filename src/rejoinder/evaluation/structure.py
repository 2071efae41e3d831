"""Scores for units and links.

In a corpus, what has no label is known to be nothing. In a mined thread that a person has corrected here and there,
it is unknown, so only the corrected units, and the links that leave a corrected source, are scored.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from rejoinder.evaluation.tally import Figures, Tally
from rejoinder.evaluation.truth import true_links, true_units
from rejoinder.text.sentences import Span
from rejoinder.thread import Link, Tree, Unit, is_truth

# Part of the measure's definition, so not the miner's sentence splitter, which is free to improve.
_SENTENCE = re.compile(r"\w.*?(?:[.!?](?=\s)|$)", re.MULTILINE)
_MIN_WORDS = 3


class _Scoped(NamedTuple):
    link: Link
    scope: str


def count_structure(tally: Tally, gold: Tree, mined: Tree, posts: Collection[str]) -> None:
    """Count the units in these posts and the links that leave them."""
    twins = {
        unit.id: other.id
        for other in true_units(gold.thread)
        for unit in mined.units_in[other.post]
        if 2 * _overlap(other, unit) > max(unit.end - unit.start, other.end - other.start)
    }
    all_units = bool(gold.thread.units) and all(map(is_truth, gold.thread.units))
    _count_units(tally, gold, mined, posts, twins, complete=all_units)
    _count_links(tally, gold, mined, posts, twins, complete=all_units and all(map(is_truth, gold.thread.links)))


def structure_figures(tally: Tally) -> Figures:
    """Corrections alone give no score for a class that none of them has."""
    figures = {}
    for role in ("claim", "premise", "none"):
        if tally["complete", "units"] or tally["role true", role]:
            figures[f"{role}_f1"] = tally.f1("role", role)
    if tally["span true", "unit"]:
        figures["span_f1"] = tally.f1("span", "unit")
    for scope in ("intra", "inter"):
        if tally["complete", "links"] or tally["scope true", scope]:
            figures[f"{scope}_f1"] = tally.f1("scope", scope)
    if tally["complete", "links"] or tally["graph true", "link"]:
        figures["link_polarity_f1"] = tally.f1("sign", "support", "attack")
        figures["graph_f1"] = tally.f1("graph", "link")
        figures["kind_accuracy"] = tally.mean("kind")
    return figures


def _count_units(
    tally: Tally, gold: Tree, mined: Tree, posts: Collection[str], twins: Mapping[str, str], *, complete: bool
) -> None:
    tally["complete", "units"] += complete
    roles = list(dict.fromkeys(map(_role, mined.thread.units)))
    for post in posts:
        wanted, found = list(filter(is_truth, gold.units_in[post])), mined.units_in[post]
        stretches = [(Span(unit.start, unit.end), _role(unit)) for unit in wanted]
        if complete:
            stretches += [(span, "none") for span in _sentences_outside(gold.posts[post].text, wanted)]
        else:
            stretches += [(Span(*span), "none") for span in gold.posts[post].dismissed]
            found = [unit for unit in found if any(span.overlap(unit.start, unit.end) for span, _ in stretches)]
        for span, role in stretches:
            tally.classify("role", role, _covering_role(span, found, roles))
        tally["span true", "unit"] += len(wanted)
        tally["span found", "unit"] += len(found)
        tally["span right", "unit"] += sum(unit.id in twins for unit in found)


def _count_links(
    tally: Tally, gold: Tree, mined: Tree, posts: Collection[str], twins: Mapping[str, str], *, complete: bool
) -> None:
    tally["complete", "links"] += complete
    wanted = {(each.link.source, each.link.target): each for each in _leaving(gold, true_links(gold.thread), posts)}
    sources = {source for source, _ in wanted} | {unit.id for unit in gold.thread.units if unit.unlinked}
    # A unit with no twin gets a name that no gold unit can have.
    found = {
        tuple(twins.get(end, (end,)) for end in (each.link.source, each.link.target)): each
        for each in _leaving(mined, mined.thread.links, posts)
        if complete or twins.get(each.link.source) in sources
    }
    tally["graph true", "link"] += len(wanted)
    tally["graph found", "link"] += len(found)
    for ends, truth in wanted.items():
        guess = found.pop(ends, None)
        tally.classify("scope", truth.scope, guess.scope if guess else None)
        if guess:
            tally["graph right", "link"] += truth.link.polarity == guess.link.polarity
            tally.average("kind", truth.link.kind == guess.link.kind)
            if truth.scope == "inter":
                tally.classify("sign", truth.link.polarity, guess.link.polarity)
    for invented in found.values():
        tally.classify("scope", None, invented.scope)


def _leaving(tree: Tree, links: Sequence[Link], posts: Collection[str]) -> Iterator[_Scoped]:
    for link in links:
        source, target = tree.units[link.source], tree.units[link.target]
        if source.post not in posts:
            continue
        if source.post == target.post:
            scope = "intra" if source.role == "premise" and target.role != "main_claim" else "other"
        else:
            scope = "inter" if source.role != "premise" and source.post != tree.root.id else "other"
        yield _Scoped(link, scope)


def _sentences_outside(text: str, units: Sequence[Unit]) -> Iterator[Span]:
    starts, ends = [0, *(unit.end for unit in units)], [*(unit.start for unit in units), len(text)]
    for start, end in zip(starts, ends, strict=True):
        for sentence in _SENTENCE.finditer(text, start, end):
            if len(sentence[0].split()) >= _MIN_WORDS:
                yield Span(*sentence.span())


def _covering_role(span: Span, units: Sequence[Unit], roles: Sequence[str]) -> str:
    """The role that covers most of the span. A tie goes to the earlier of `roles`, and never to "none"."""
    cover = dict.fromkeys(roles, 0)
    for unit in units:
        cover[_role(unit)] += span.overlap(unit.start, unit.end)
    cover["none"] = span.end - span.start - sum(cover.values())
    return max(cover, key=cover.__getitem__)


def _role(unit: Unit) -> str:
    return "premise" if unit.role == "premise" else "claim"


def _overlap(unit: Unit, other: Unit) -> int:
    return Span(unit.start, unit.end).overlap(other.start, other.end)
