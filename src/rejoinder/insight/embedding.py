"""Static sentence vectors: the sum of a table's vector for each word. `training.insight` builds the table."""

from collections.abc import Sequence
from functools import cache, lru_cache
from hashlib import shake_128
from math import log1p
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rejoinder.errors import ModelError
from rejoinder.text.sentences import words

FORMAT = 1
TABLE = Path(__file__).with_name("embedding.npz")
# The table lists the most used words first, and about this many of them say nothing of a subject.
COMMON = 100

Vectors = NDArray[np.float32]


class Embedding:
    def __init__(self, path: Path) -> None:
        with np.load(path) as stored:
            if stored["format"] != FORMAT:
                raise ModelError(f"{path} is from another version of Rejoinder; install Rejoinder again")
            self.rows = {word: row for row, word in enumerate(stored["words"].tobytes().decode().split())}
            self.vectors, self.scales = stored["vectors"], stored["scales"]

    def __call__(self, text: str) -> Vectors:
        """The vector of a text."""
        vector: Vectors = self.each_word(text).sum(0)
        return vector

    def each_word(self, text: str) -> Vectors:
        """A row for each distinct word. The more a word tells, the longer its vector."""
        return self.of_words(list(dict.fromkeys(words(text))))

    def of_words(self, said: Sequence[str]) -> Vectors:
        rows = [self.rows[word] for word in said if word in self.rows]
        known: Vectors = self.scales[rows] * self.vectors[rows]
        if len(rows) == len(said):
            return known
        return np.concatenate([known, [_rare(word, known.shape[1]) for word in said if word not in self.rows]])


@lru_cache(50_000)
def rarity(word: str) -> float:
    """About 0 for the commonest words, and 1 for one that the table lacks."""
    rows = shipped().rows
    return log1p(rows.get(word, len(rows)) / COMMON) / log1p(len(rows) / COMMON)


@lru_cache(10_000)
def _rare(word: str, size: int) -> Vectors:
    # A direction of its own makes a name or a term of art match itself and nothing else.
    noise = np.frombuffer(shake_128(word.encode()).digest(size), np.int8)
    return normalised(noise.astype(np.float32))


@cache
def shipped() -> Embedding:
    return Embedding(TABLE)


def normalised(vectors: Vectors) -> Vectors:
    """The vectors at length one. A zero vector stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    scaled: Vectors = vectors / np.maximum(lengths, np.float32(1e-6))
    return scaled
