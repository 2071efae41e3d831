"""The words by which posts are compared, in any language."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from rejoinder.insight.embedding import Vectors, normalised, rarity, shipped
from rejoinder.text.language import foreign_language
from rejoinder.text.language import language_of as language_of_text
from rejoinder.text.sentences import words
from rejoinder.thread import Post

# A live thread is analysed again after every comment, and most of the work is in reading texts that have not changed.
CACHED_POSTS = 25_000
READ_CHARACTERS = 3000
STEM_LETTERS = 6
LANGUAGE_SAMPLE = 30

NOT_WORDS = re.compile(r"https?://\S+|@[\w.@-]+")
UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+")


class Terms(NamedTuple):
    """`rarity` is each stem's in the language. Every word counts alike in `manner`, so it shows jokes and thanks."""

    rarity: dict[str, float]
    manner: Vectors


def language_of(posts: Sequence[Post]) -> str | None:
    """The code of the language that most of the posts are in, if that is not English."""
    sample = posts[:: len(posts) // LANGUAGE_SAMPLE + 1]
    found = Counter(filter(None, map(foreign_language, sample)))
    # A short post's language cannot be told, so it counts for neither.
    english = sum(language_of_text(post.text[:READ_CHARACTERS]) == "en" for post in sample)
    return found.most_common(1)[0][0] if found.total() > max(english, len(sample) / 10) else None


@cache
def stop_words(language: str) -> frozenset[str]:
    from stopwordsiso import stopwords

    return frozenset(stopwords(language))


@lru_cache(50_000)
def stem(word: str) -> str:
    return sys.intern(word.removesuffix("s")[:STEM_LETTERS])


def vector_of(text: str, language: str | None) -> Vectors:
    """In another language it matches the same words only."""
    vector: Vectors = shipped().of_words(_said(text, language)).sum(0)
    return vector


gist = lru_cache(CACHED_POSTS)(vector_of)
"""The vector of a whole post."""


def directions(posts: Iterable[Post], language: str | None) -> Vectors:
    """A row for each post: its vector at length one."""
    return normalised(np.array([gist(post.text, language) for post in posts]))


@lru_cache(1000)
def terms(text: str, language: str | None) -> Terms:
    table, said = shipped(), _said(text, language)
    manner = table.vectors[[table.rows[word] for word in said if word in table.rows]].sum(0, dtype=np.float32)
    return Terms({stem(word): rarity(word) for word in said}, normalised(manner))


def _said(text: str, language: str | None) -> list[str]:
    text = NOT_WORDS.sub(" ", text[:READ_CHARACTERS])
    if language is None:
        return list(dict.fromkeys(words(text)))
    # Where a script has no spaces, each pair of characters stands for a word.
    pairs = [run[place : place + 2] for run in UNSPACED.findall(text) for place in range(len(run) - 1)]
    said = dict.fromkeys([*words(UNSPACED.sub(" ", text)), *pairs])
    # The mark keeps a word from being taken for the English one that is spelled the same.
    return [f"{stem(word)}_" for word in said if len(word) > 1 and word not in stop_words(language)]
