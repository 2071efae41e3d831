"""Names for themes: up to three phrases of their posts, which between them are about most of those posts."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from heapq import nlargest
from itertools import pairwise
from math import log1p
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rejoinder.insight.embedding import Vectors, normalised, rarity, shipped
from rejoinder.insight.network import Network, network
from rejoinder.insight.terms import gist, vector_of
from rejoinder.insight.themes.phrases import CLASSES, Phrase, phrases, set_phrases
from rejoinder.mining.algebra import product
from rejoinder.thread import Post, Tree, voice

# Only so many of a theme's posts are read, and so many of their phrases scored.
READ_POSTS = 25
SCORED = 40
SHORTLIST = 10
MOST_PHRASES = 3
# A further phrase must add this share of what the first gave, and more if it is the third and one person's.
WORTH_ADDING, WORTH_A_THIRD = 0.05, 0.16
# What a post counts for once the name is about it, and toward a phrase that it may be alone in using.
AGAIN, SOURCE = 0.5, 0.4
# What a phrase is still worth if only one person put its words together, if it has one person's unknown word, which
# is often a typo, and if the title or another theme says it already.
UNATTESTED, STRAY, REPEATED = 0.6, 0.4, 0.45
# A longer term replaces a phrase if this share of its users use that, or if it reads this many times better.
OFTEN, FAR_BETTER = 0.4, 1.5
ROOT_LETTERS = 4

_JOINT = re.compile(", | and ")
_KINDS = np.eye(len(CLASSES), dtype=np.float32)


class Candidates(NamedTuple):
    """`people` used each phrase. `own` is how much of its use in the thread falls inside the theme."""

    phrases: list[Phrase]
    texts: list[str]
    vectors: Vectors
    features: Vectors
    people: list[int]
    own: list[float]

    def odds(self, judge: Network) -> Vectors:
        """The log of each phrase's chance of being in a reader's name."""
        odds: Vectors = np.log(judge(np.hstack([self.features, self.vectors])) + 1e-6)
        return odds

    def is_term(self, row: int) -> bool:
        """Whether its words are known to belong together, by more than one person's use of them."""
        words = self.texts[row].lower().split()
        return self.people[row] > 1 or all(" ".join(pair) in set_phrases() for pair in pairwise(words))

    def shortlisted(self, judge: Network) -> tuple[NDArray[np.intp], Vectors]:
        """The rows likeliest to be in a reader's name, and their features for judging how well they read as one."""
        odds = self.odds(judge)
        rows = np.argsort(-odds - [len(phrase.stems) > 1 for phrase in self.phrases], kind="stable")[:SHORTLIST]
        return rows, np.column_stack([odds, odds - odds.max(), self.features])[rows]


class Namer:
    """Names each theme by what sets it apart from the other posts given."""

    def __init__(self, tree: Tree, posts: Sequence[Post], language: str | None) -> None:
        self.tree, self.language, self.size = tree, language, len(posts)
        self._read: dict[str, set[str]] = {}
        self.uses = Counter(it for post in posts for it in self._stems(post.text))
        self.title = self._stems(tree.thread.title or tree.root.text.partition("\n")[0])
        self.opening = self._stems(tree.root.text)
        self.topic = normalised(normalised(np.array([gist(post.text, language) for post in posts])).mean(0))
        authors = {part for post in tree.thread.posts if post.author for part in post.author.lower().split()}
        self.authors = {name for name in authors if name not in shipped().rows}

    def name(self, posts: Sequence[Post], former: str = "", taken: Collection[str] = ()) -> str | None:
        """The former name while it is still apt. None if the posts have no phrase at all, as with a run of emoji."""
        found = self.candidates(posts)
        if not found.phrases:
            return None
        if {text.lower() for text in found.texts} >= set(_JOINT.split(former.lower())):
            return former
        worth, reads = self._worth(found, {part for name in taken for part in _JOINT.split(name)})
        rows = _covering(found, worth, reads, self._bearing(found, posts[:READ_POSTS]))
        *first, last = (found.texts[row] for row in rows)
        name = f"{', '.join(first)}{', ' if self.language else ' and '}{last}" if first else last
        return name[0].upper() + name[1:] if name.split()[0].rstrip(",").islower() else name

    def _worth(self, found: Candidates, taken: Collection[str]) -> tuple[Vectors, Vectors]:
        """How well each phrase would serve in a name, were it true of every post, and the chance that it reads well."""
        odds = found.odds(network("names"))
        reads = network("names_again")(np.column_stack([odds, odds - odds.max(), found.features]))
        worth = (np.exp(odds) * reads.clip(0.001)) ** 0.6
        for row, text in enumerate(map(str.lower, found.texts)):
            rarest = max(map(rarity, text.split()))
            worth[row] *= (
                found.own[row] ** 0.4
                * (rarest + 0.01) ** 0.5
                * (1 if found.is_term(row) else UNATTESTED)
                * (STRAY if rarest == 1 and found.people[row] == 1 else 1)
                * (REPEATED if text in taken or self.title.issuperset(found.phrases[row].stems) else 1)
            )
        return worth, reads

    def _bearing(self, found: Candidates, posts: Sequence[Post]) -> Vectors:
        """From 0 to 1, how far each post (a column) is about each phrase, in its very words or in like ones."""
        stems = [self._stems(post.text) for post in posts]
        same = np.array([[len(own.intersection(it.stems)) / len(it.stems) for own in stems] for it in found.phrases])
        gists = normalised(np.array([gist(post.text, self.language) for post in posts]))
        bearing = np.maximum(
            same**2, product(found.vectors, normalised(gists - self.topic / np.float32(2)).T).clip(0, 0.5)
        )
        bearing[np.arange(len(bearing)), bearing.argmax(1)] *= SOURCE
        written = Counter(map(voice, posts))
        return np.asarray(bearing / np.sqrt([written[voice(post)] for post in posts]), np.float32)

    def candidates(self, posts: Sequence[Post]) -> Candidates:
        """The most promising phrases of a theme's posts, of which the most typical come first."""
        posts = posts[:READ_POSTS]
        ids = {post.id for post in posts}
        inside: Counter[str] = Counter()
        branches: defaultdict[str, set[str]] = defaultdict(set)
        leading: Counter[str] = Counter()
        found: defaultdict[tuple[str, ...], list[tuple[Phrase, Post, int]]] = defaultdict(list)
        top: dict[str, str] = {}
        for post in sorted(posts, key=lambda post: self.tree.depth[post.id]):
            top[post.id] = top.get(post.parent or "", post.id)
        weight = Counter(top.values())
        for post in posts:
            inside.update(self._stems(post.text))
            for it in self._stems(post.text):
                branches[it].add(top[post.id])
            if post.parent not in ids:
                leading.update(dict.fromkeys(self._stems(post.text), weight[post.id]))
            for place, phrase in enumerate(phrases(post.text, self.language)):
                if self.authors.isdisjoint(map(str.lower, phrase.words)):
                    found[phrase.stems].append((phrase, post, place))

        if self.language:
            # With no grammar to go by, only repetition shows that words belong together.
            repeated = {stems: uses for stems, uses in found.items() if len(stems) == 1 or len(uses) > 1}
            found = defaultdict(list, repeated)

        own = {it: count / (max(self.uses[it], count) + 1) for it, count in inside.items()}

        def promise(stems: tuple[str, ...]) -> float:
            rare = rarity(found[stems][0][0].words[-1].lower())
            return float(
                sum(inside[it] * own[it] for it in stems) / len(stems) ** 0.5 * len(found[stems]) ** 0.3 * rare**0.5
            )

        chosen, rows, texts = [], [], []
        for stems in nlargest(SCORED, found, key=promise):
            uses = found[stems]
            forms = Counter(phrase.words for phrase, _, _ in uses)
            form = max(forms, key=lambda form: forms[form] * _preference(form))
            chosen.append(next(phrase for phrase, _, _ in uses if phrase.words == form))
            texts.append(" ".join(form))
            by_stem = [
                (
                    inside[it] / len(posts),
                    log1p(inside[it]),
                    own[it],
                    self.uses[it] / self.size,
                    log1p(len(branches[it])),
                    leading[it] / len(posts),
                    it in self.title,
                    it in self.opening,
                )
                for it in stems
            ]
            rarities = [rarity(word.lower()) for word in form]
            in_posts = len({post.id for _, post, _ in uses})
            rows.append(
                [
                    *(each(values) for values in zip(*by_stem, strict=True) for each in (min, max)),
                    *by_stem[-1][:3],
                    min(rarities),
                    max(rarities),
                    len(stems),
                    all(" ".join(pair).lower() in set_phrases() for pair in pairwise(form)),
                    " ".join(form[-2:]).lower() in set_phrases(),
                    len(stems) > 1 and in_posts > 1,
                    len(form) - len(stems),
                    log1p(len(uses)),
                    log1p(in_posts),
                    in_posts / min(inside[it] for it in stems),
                    log1p(min(place for _, _, place in uses)),
                    log1p(len(posts)),
                    sum(phrase.classes[0] in "nxmua" for phrase, _, _ in uses) / len(uses),
                    sum(phrase.classes[-1] in "nsxzmu" for phrase, _, _ in uses) / len(uses),
                ]
            )
        if not chosen:
            return Candidates([], [], np.zeros((0, 0), np.float32), np.zeros((0, 0), np.float32), [], [])
        vectors = normalised(np.array([vector_of(text, self.language) for text in texts]))
        centre = normalised(normalised(np.array([gist(post.text, self.language) for post in posts])).mean(0))
        likeness = product(vectors, np.column_stack([centre, self.topic, normalised(centre - self.topic)]))
        kinds = _KINDS[[[CLASSES.index(it.classes[place]) for place in (0, 1, -2, -1)] for it in chosen]]
        features = np.column_stack([rows, likeness, likeness - likeness.max(0), kinds.reshape(len(chosen), -1)])
        people = [len({voice(post) for _, post, _ in found[it.stems]}) for it in chosen]
        owns = [max(own[it] for it in phrase.stems) for phrase in chosen]
        return Candidates(chosen, texts, vectors * (self.language is None), features, people, owns)

    def _stems(self, text: str) -> set[str]:
        if text not in self._read:
            self._read[text] = {it for phrase in phrases(text, self.language) for it in phrase.stems}
        return self._read[text]


def _covering(found: Candidates, worth: Vectors, reads: Vectors, bearing: Vectors) -> list[int]:
    """The rows of the phrases that between them say most about the most posts, no two with a word in common."""
    roots = [{word[:ROOT_LETTERS] for it in phrase.stems for word in it.split("-")} for phrase in found.phrases]
    rows: list[int] = []
    wanting, first = np.ones(bearing.shape[1]), 0.0
    while len(rows) < MOST_PHRASES and (gains := worth * (bearing * wanting).sum(1)).max() > WORTH_ADDING * first:
        row = int(gains.argmax())
        if len(rows) > 1 and found.people[row] == 1 and gains[row] < WORTH_A_THIRD * first:
            break
        first = first or gains[row]
        wanting *= 1 - (1 - AGAIN) * bearing[row]
        rows.append(_in_full(found, row, worth, reads))
        worth = worth * [it.isdisjoint(roots[rows[-1]]) for it in roots]
    return rows


def _in_full(found: Candidates, row: int, worth: Vectors, reads: Vectors) -> int:
    """The longer term in which people often use the phrase, as with "bounding boxes", or which reads far better."""
    stems = set(found.phrases[row].stems)
    longer = [other for other, phrase in enumerate(found.phrases) if stems < set(phrase.stems) and worth[other]]
    usual = [it for it in longer if found.is_term(it) and found.people[it] >= OFTEN * found.people[row]]
    clearer = [it for it in longer if reads[it] >= FAR_BETTER * reads[row]]
    return max(usual or clearer, key=lambda it: (found.people[it], worth[it]), default=row)


def _preference(form: tuple[str, ...]) -> float:
    """A plural needs no article, and people leave out capitals more often than they add them."""
    return (3 if form[-1].endswith("s") else 1) * (1 if "".join(form).islower() else 1.5)
