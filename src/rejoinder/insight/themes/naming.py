"""Names for themes: the one or two phrases of their posts that are likeliest to be in a reader's name for them."""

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
from rejoinder.thread import Post, Tree

# Only so many of a theme's posts are read, and so many of their phrases scored.
READ_POSTS = 25
SCORED = 40
SHORTLIST = 10
# The chance at which a second phrase joins a single word, and a longer phrase.
WORTH_ADDING = 0.2, 0.35

_KINDS = np.eye(len(CLASSES), dtype=np.float32)


class Candidates(NamedTuple):
    phrases: list[Phrase]
    texts: list[str]
    vectors: Vectors
    features: Vectors

    def shortlisted(self, judge: Network) -> tuple[NDArray[np.intp], Vectors]:
        """The rows likeliest to be in a reader's name, and their features for judging how well they read as one."""
        odds = np.log(judge(np.hstack([self.features, self.vectors])) + 1e-6)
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
        authors = {post.author.lower() for post in tree.thread.posts if post.author}
        self.authors = {name for name in authors if name not in shipped().rows}

    def name(self, posts: Sequence[Post], former: str = "", taken: Collection[str] = ()) -> str | None:
        """The former name while it is still apt. None if the posts have no phrase at all, as with a run of emoji."""
        found = self.candidates(posts)
        if not found.phrases:
            return None
        shortlist, features = found.shortlisted(network("names"))
        worth = np.zeros(len(found.phrases))
        worth[shortlist] = network("names_again")(features)
        joint = ", " if self.language else " and "
        if {found.texts[row].lower() for row in shortlist} >= set(former.lower().split(joint)):
            return former
        worth *= [0.5 if text.lower() in {name.split(joint)[0] for name in taken} else 1 for text in found.texts]
        first = int(worth.argmax())
        adds = worth * [set(phrase.stems).isdisjoint(found.phrases[first].stems) for phrase in found.phrases]
        enough = WORTH_ADDING[len(found.phrases[first].stems) > 1]
        rows = [first, int(adds.argmax())] if adds.max() > enough else [first]
        name = joint.join(found.texts[row] for row in rows)
        return name[0].upper() + name[1:] if name.split()[0].islower() else name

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
                leading[it] += weight[post.id] if post.parent not in ids else 0
            for place, phrase in enumerate(phrases(post.text, self.language)):
                if self.authors.isdisjoint(word.lower() for word in phrase.words):
                    found[phrase.stems].append((phrase, post, place))

        if self.language:
            # With no grammar to go by, only repetition shows that words belong together.
            repeated = {stems: uses for stems, uses in found.items() if len(stems) == 1 or len(uses) > 1}
            found = defaultdict(list, repeated)

        def own(it: str) -> float:
            return inside[it] / (max(self.uses[it], inside[it]) + 1)

        def promise(stems: tuple[str, ...]) -> float:
            rare = rarity(found[stems][0][0].words[-1].lower())
            return float(
                sum(inside[it] * own(it) for it in stems) / len(stems) ** 0.5 * len(found[stems]) ** 0.3 * rare**0.5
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
                    own(it),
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
            return Candidates([], [], np.zeros((0, 0), np.float32), np.zeros((0, 0), np.float32))
        vectors = normalised(np.array([vector_of(text, self.language) for text in texts]))
        centre = normalised(normalised(np.array([gist(post.text, self.language) for post in posts])).mean(0))
        likeness = product(vectors, np.column_stack([centre, self.topic, normalised(centre - self.topic)]))
        kinds = _KINDS[[[CLASSES.index(it.classes[place]) for place in (0, 1, -2, -1)] for it in chosen]]
        features = np.column_stack([rows, likeness, likeness - likeness.max(0), kinds.reshape(len(chosen), -1)])
        return Candidates(chosen, texts, vectors * (self.language is None), features)

    def _stems(self, text: str) -> set[str]:
        if text not in self._read:
            self._read[text] = {it for phrase in phrases(text, self.language) for it in phrase.stems}
        return self._read[text]


def _preference(form: tuple[str, ...]) -> float:
    """A plural needs no article, and people leave out capitals more often than they add them."""
    return (3 if form[-1].endswith("s") else 1) * (1 if "".join(form).islower() else 1.5)
