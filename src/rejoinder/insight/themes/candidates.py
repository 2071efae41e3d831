"""The phrases that could name a theme, each described by the features that the networks read."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from heapq import nlargest
from itertools import pairwise
from math import log1p
from typing import NamedTuple

import numpy as np

from rejoinder.insight.embedding import Vectors, normalised, rarity, shipped
from rejoinder.insight.terms import directions, vector_of
from rejoinder.insight.themes.phrases import CLASSES, Phrase, phrases, set_phrases
from rejoinder.mining.algebra import product
from rejoinder.thread import Post, Tree, voice

# Only so many of a theme's posts are read, and so many of their phrases scored.
READ_POSTS = 25
SCORED = 40
# How many phrases into a post a mention counts half. What a post is about comes early.
EARLY = 15

_KINDS = np.eye(len(CLASSES), dtype=np.float32)


class Use(NamedTuple):
    """A phrase as the `place`-th of a post."""

    phrase: Phrase
    post: Post
    place: int


class Candidates(NamedTuple):
    """Each table has a row for each phrase. `mentions` and `likeness` have a column for each post."""

    phrases: list[Phrase]
    texts: list[str]
    vectors: Vectors
    features: Vectors
    mentions: Vectors
    likeness: Vectors
    theme: Vectors
    """The features of the theme as a whole."""


class Finder:
    """Finds the phrases that set a theme apart from the other posts given."""

    def __init__(self, tree: Tree, posts: Sequence[Post], language: str | None) -> None:
        self.tree, self.language, self.size = tree, language, len(posts)
        self._read: dict[str, dict[str, float]] = {}
        self.uses = Counter(it for post in posts for it in self._stems(post.text))
        self.title = self._stems(tree.thread.title or tree.root.text.partition("\n")[0])
        self.opening = self._stems(tree.root.text)
        self.topic = directions(posts, language).mean(0)
        authors = {part for post in tree.thread.posts if post.author for part in post.author.lower().split()}
        self.authors = {name for name in authors if name not in shipped().rows}

    def candidates(self, posts: Sequence[Post]) -> Candidates | None:
        """The most promising phrases of a theme's posts, of which the most typical come first."""
        posts = posts[:READ_POSTS]
        by_stem, tops = self._by_stem(posts)
        found = self._promising(posts, by_stem)
        if not found:
            return None
        chosen = list(map(_usual_form, found))
        texts = [" ".join(phrase.words) for phrase in chosen]
        vectors = normalised(np.array([vector_of(text, self.language) for text in texts]))
        gists = directions(posts, self.language)
        stems = [self._stems(post.text) for post in posts]
        mentions = np.array([[[own.get(it, 0) for own in stems] for it in _ends(one)] for one in chosen], np.float32)
        mentions = (mentions.mean(1) + mentions.min(1)) / 2
        likeness = product(vectors, normalised(gists - self.topic / 2).T)
        centre = gists.mean(0)
        nearness = np.column_stack(
            [
                product(vectors, normalised(np.array([centre, self.topic, centre - self.topic])).T),
                mentions.mean(1),
                likeness.mean(1),
                np.median(likeness, 1),
                np.sort(likeness)[:, :-1].clip(0).sum(1) / len(posts),
            ]
        )
        own = np.array([self._describe(*both, by_stem) for both in zip(chosen, found, strict=True)], np.float32)
        kinds = _KINDS[[[CLASSES.index(it.classes[place]) for place in (0, 1, -2, -1)] for it in chosen]]
        lengths = np.log1p([len(post.text) for post in posts])
        theme = [
            self.language is None,
            log1p(len(posts)),
            len(posts) / self.size,
            log1p(self.size),
            tops / len(posts),
            np.mean([self.tree.depth[post.id] == 1 for post in posts]),
            lengths.mean(),
            *(np.linalg.norm(it) * len(posts) ** 0.25 for it in (centre, centre - self.topic)),
            normalised(centre) @ normalised(self.topic),
            *nearness[:, 3:].max(0),
        ]
        features = np.column_stack([own, nearness, nearness - nearness.max(0), kinds.reshape(len(chosen), -1)])
        known = vectors * (self.language is None)
        return Candidates(chosen, texts, known, features, mentions, likeness, np.array(theme, np.float32))

    def _by_stem(self, posts: Sequence[Post]) -> tuple[dict[str, tuple[float, ...]], int]:
        """The features of each stem, and how many stretches of the tree the posts make."""
        top: dict[str, str] = {}
        for post in sorted(posts, key=lambda post: self.tree.depth[post.id]):
            top[post.id] = top.get(post.parent or "", post.id)
        weight = Counter(top.values())
        users: defaultdict[str, list[str]] = defaultdict(list)
        for post in posts:
            for it in self._stems(post.text):
                users[it].append(post.id)
        return {
            it: (
                len(ids) / len(posts),
                len(ids) / (max(self.uses[it], len(ids)) + 1),
                log1p(len(ids)),
                self.uses[it] / self.size,
                log1p(len({top[id] for id in ids})),
                sum(weight[id] for id in ids) / len(posts),
                it in self.title,
                it in self.opening,
            )
            for it, ids in users.items()
        }, len(weight)

    def _promising(self, posts: Sequence[Post], by_stem: dict[str, tuple[float, ...]]) -> list[list[Use]]:
        found: defaultdict[tuple[str, ...], list[Use]] = defaultdict(list)
        for post in posts:
            for place, phrase in enumerate(phrases(post.text, self.language)):
                if self.authors.isdisjoint(map(str.lower, phrase.words)):
                    found[phrase.stems].append(Use(phrase, post, place))

        def promise(uses: list[Use]) -> float:
            phrase = uses[0].phrase
            telling = sum(by_stem[it][0] * by_stem[it][1] for it in phrase.stems) / len(phrase.stems) ** 0.5
            return float(telling * len(uses) ** 0.3 * rarity(phrase.words[-1].lower()) ** 0.5)

        return nlargest(SCORED, _terms(found) if self.language else found.values(), key=promise)

    def _describe(self, phrase: Phrase, uses: list[Use], by_stem: dict[str, tuple[float, ...]]) -> list[float]:
        of_stems, words = [by_stem[it] for it in phrase.stems], [word.lower() for word in phrase.words]
        rarities, people = list(map(rarity, words)), len({voice(use.post) for use in uses})
        in_posts = len({use.post.id for use in uses})
        return [
            log1p(people),
            people > 1,
            len(phrase.stems),
            all(" ".join(pair) in set_phrases() for pair in pairwise(words)),
            min(rarities),
            max(rarities),
            *(each(values) for values in zip(*of_stems, strict=True) for each in (min, max)),
            *of_stems[-1][:3],
            rarities[-1],
            " ".join(words[-2:]) in set_phrases(),
            len(phrase.stems) > 1 and people > 1,
            len(words) - len(phrase.stems),
            log1p(len(uses)),
            log1p(in_posts) - min(it[2] for it in of_stems),
            log1p(min(use.place for use in uses)),
            sum(use.phrase.classes[0] in "nxmua" for use in uses) / len(uses),
            sum(use.phrase.classes[-1] in "nsxzmu" for use in uses) / len(uses),
            sum(use.phrase.classes[0] == "d" for use in uses) / len(uses),
            "".join(phrase.words).islower(),
        ]

    def _stems(self, text: str) -> dict[str, float]:
        """The stems of a text's phrases, each with a weight for how early it comes."""
        if text not in self._read:
            backward = reversed(list(enumerate(phrases(text, self.language))))
            self._read[text] = {it: EARLY / (EARLY + place) for place, phrase in backward for it in phrase.stems}
        return self._read[text]


def _terms(found: dict[tuple[str, ...], list[Use]]) -> list[list[Use]]:
    """With no grammar to go by, words belong together if they recur, and a part that is seldom alone is dropped."""
    terms = {stems: uses for stems, uses in found.items() if len(stems) == 1 or len(uses) > 1}
    longer = ((part, len(uses)) for stems, uses in terms.items() for part in (stems[1:], stems[:-1]))
    parts = {part for part, count in longer if count > len(terms.get(part, ())) * 2 / 3}
    return [uses for stems, uses in terms.items() if stems not in parts]


def _ends(phrase: Phrase) -> tuple[str, str]:
    return phrase.stems[0], phrase.stems[-1]


def _usual_form(uses: list[Use]) -> Phrase:
    """A plural needs no article, and people leave out capitals more often than they add them."""
    forms = Counter(use.phrase.words for use in uses)
    form = max(
        forms, key=lambda it: forms[it] * (3 if it[-1].endswith("s") else 1) * (2 if "".join(it).islower() else 3)
    )
    return next(use.phrase for use in uses if use.phrase.words == form)
