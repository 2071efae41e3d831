"""Which words are ordinary English. `training.word_list` makes the list."""

from functools import cache
from pathlib import Path


def is_ordinary(word: str) -> bool:
    """Whether a word, given in lower case, is an everyday one, or a name that everyone talks about, such as Google."""
    return word in _words() or word.title() in _words()


@cache
def _words() -> frozenset[str]:
    return frozenset(Path(__file__).with_name("ordinary_words.txt").read_text(encoding="utf-8").split())
