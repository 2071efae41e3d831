"""Names for themes: the one to three phrases of their posts that a reader is likeliest to accept as a name."""

import re
from collections.abc import Collection, Sequence
from itertools import combinations
from unicodedata import combining, normalize

import numpy as np

from rejoinder.insight.embedding import Vectors, normalised
from rejoinder.insight.network import Network, network
from rejoinder.insight.terms import UNSPACED
from rejoinder.insight.themes.candidates import Candidates
from rejoinder.mining.algebra import product

SHORTLIST = 10
MOST_PHRASES = 3
ROOT_LETTERS = 4
# How many of a phrase's features, from the first, also count toward a name.
CARRIED = 22

_JOINT = re.compile(", | and ")


def best_name(found: Candidates, language: str | None, former: str, taken: Collection[str]) -> str | None:
    """The former name while it is still apt. None if every name is taken."""
    if {text.lower() for text in found.texts} >= set(_JOINT.split(former.lower())):
        return former
    names = (written(found, rows, language) for rows in ranked(found, network("phrases"), network("names")))
    return next((name for name in names if name.lower() not in taken), None)


def ranked(found: Candidates, phrases: Network, names: Network) -> list[tuple[int, ...]]:
    """Choices of phrases, best first. One network judges each phrase, and the other the names that they make."""
    aptness = phrases(phrase_features(found))
    choices = options(found, aptness)
    return [choices[row] for row in np.argsort(-names(name_features(found, aptness, choices)), kind="stable")]


def written(found: Candidates, rows: Sequence[int], language: str | None) -> str:
    *first, last = (found.texts[row] for row in rows)
    name = f"{', '.join(first)}{', ' if language else ' and '}{last}" if first else last
    return name[0].upper() + name[1:] if name.split()[0].rstrip(",").islower() else name


def phrase_features(found: Candidates) -> Vectors:
    return np.hstack([found.features, np.tile(found.theme, (len(found.texts), 1)), found.vectors])


def options(found: Candidates, aptness: Vectors) -> list[tuple[int, ...]]:
    """Each choice among the aptest phrases in which no two have a word in common, with the aptest first."""
    rows = np.argsort(-aptness, kind="stable")[:SHORTLIST].tolist()
    roots = {row: _roots(found.phrases[row].stems) for row in rows}
    every = (choice for size in range(MOST_PHRASES) for choice in combinations(rows, size + 1))
    return [it for it in every if all(roots[one].isdisjoint(roots[other]) for one, other in combinations(it, 2))]


def _roots(stems: Sequence[str]) -> set[str]:
    """The opening letters of each word, without accents, or each character of a script without spaces."""
    plain = "".join(it for it in normalize("NFD", "-".join(stems)) if not combining(it))
    return set(plain) - {"-"} if UNSPACED.match(plain) else {word[:ROOT_LETTERS] for word in plain.split("-")}


def name_features(found: Candidates, aptness: Vectors, choices: Sequence[Sequence[int]]) -> Vectors:
    """How apt each choice's phrases are, and how much of the theme they are about between them."""
    # A shorter name repeats its last phrase, which changes no least or greatest value.
    rows = np.array([[*it, *[it[-1]] * (MOST_PHRASES - len(it))] for it in choices])
    counted = np.arange(MOST_PHRASES) < np.array(list(map(len, choices)))[:, None]
    each = np.column_stack([np.log(aptness + 1e-4), aptness / aptness.max(), found.features[:, :CARRIED]])[rows]
    whole = normalised((found.vectors[rows] * counted[..., None]).sum(1))
    alike = (found.vectors[rows] * found.vectors[np.roll(rows, 1, 1)]).sum(2)
    mentions, likeness = found.mentions[rows].max(1), found.likeness[rows].max(1)
    return np.column_stack(
        [
            counted[:, 1:],
            (aptness[rows] * counted).sum(1),
            each.min(1),
            each.max(1),
            (alike * (rows != np.roll(rows, 1, 1))).max(1),
            mentions.mean(1),
            (mentions > 0.3).mean(1),
            likeness.mean(1),
            np.median(likeness, 1),
            product(whole, normalised(product(aptness[None], found.vectors)).T),
            np.tile([*found.theme, aptness.max(), aptness.sum()], (len(choices), 1)),
        ]
    )
