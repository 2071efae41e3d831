"""Whether two claims say the same thing."""

import re

import numpy as np

from rejoinder.insight.embedding import Vectors, normalised, shipped
from rejoinder.mining.algebra import product

# The lowest at which 90% of grouped pairs are right on ArgKP's dev split: see benchmarks/keypoints.py.
SAME_POINT = 0.525

_NEGATION = re.compile(r"\b(?:not|no(?!,)|never|cannot|nobody|nothing|none|neither)\b|n['’]t\b", re.IGNORECASE)


def without_topic(vectors: Vectors) -> Vectors:
    """What each row says besides the topic that all share. A few rows say little about that, so less is removed."""
    return normalised(vectors - vectors.sum(0) / np.float32(len(vectors) + 10))


def coverage(one: str, other: str) -> float:
    """How much of each text the other has words for. One telling word in common is not enough for this."""
    words, others = shipped().each_word(one), shipped().each_word(other)
    weights, other_weights = np.linalg.norm(words, axis=1), np.linalg.norm(others, axis=1)
    if not (weights.any() and other_weights.any()):
        return 0.0
    likeness = product(normalised(words), normalised(others).T)
    return float(min(likeness.max(1) @ weights / weights.sum(), likeness.max(0) @ other_weights / other_weights.sum()))


def is_negated(text: str) -> bool:
    return bool(_NEGATION.search(text))
