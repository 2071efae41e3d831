"""Static sentence vectors: the sum of a table's vector for each word. `training.embedding` builds the table."""

from functools import cache
from hashlib import shake_128
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rejoinder.errors import ModelError
from rejoinder.text.sentences import words

FORMAT = 1
TABLE = Path(__file__).with_name("embedding.npz")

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
        said = dict.fromkeys(words(text))
        rows = [self.rows[word] for word in said if word in self.rows]
        known: Vectors = self.scales[rows] * self.vectors[rows]
        if len(rows) == len(said):
            return known
        return np.vstack([known, *(self._rare(word) for word in said if word not in self.rows)])

    def _rare(self, word: str) -> Vectors:
        # A direction of its own makes a name or a term of art match itself and nothing else.
        size = self.vectors.shape[1]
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
