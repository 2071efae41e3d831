"""Which language a post is in."""

import re
import unicodedata
from functools import lru_cache

import pycld2

from rejoinder.text.code import CODE_BLOCK
from rejoinder.thread import Post

_NOT_PROSE = re.compile(rf"{CODE_BLOCK.pattern}|^(?: {{2,}}|\t)[^\n]*|https?://\S+|[@#]\w+", re.DOTALL | re.MULTILINE)
_NOT_LETTERS = re.compile(r"[^\w'’]+|[\d_]+")
_SAMPLE = 2000
_ENGLISH_OR_UNKNOWN = ("en", "un", "und", "sco", "zzp")
# The detector takes short English headlines, full of names, for Danish or Latin.
_MIN_LOWER_CASE_WORDS = 5


def foreign_language(post: Post) -> str | None:
    """The code of the post's language, if that is surely not English."""
    return _foreign_language(post.text[:_SAMPLE], (post.language or "").split("-")[0].lower())


# A thread that is followed comes by whole for each new comment.
@lru_cache(maxsize=30_000)
def _foreign_language(sample: str, hint: str) -> str | None:
    prose = _NOT_LETTERS.sub(" ", _NOT_PROSE.sub(" ", sample))
    reliable, _, guesses = pycld2.detect(prose, isPlainText=True)
    code: str = guesses[0][1]
    if any(guess[1] == "en" and guess[2] >= 30 for guess in guesses):
        return None
    long_enough = sum(map(str.islower, prose.split())) >= _MIN_LOWER_CASE_WORDS
    if reliable and code not in _ENGLISH_OR_UNKNOWN and (long_enough or not _is_latin(prose)):
        return code
    if not _is_latin(prose):
        return hint or "another script"
    # The detector gives up on short posts. Platforms' tags are often just the author's setting, so both must agree.
    guess = pycld2.detect(prose, isPlainText=True, bestEffort=True)[2][0][1]
    return hint if hint == guess and hint not in _ENGLISH_OR_UNKNOWN else None


def _is_latin(prose: str) -> bool:
    if prose.isascii():
        return True
    letters = [letter for letter in prose if letter.isalpha()]
    others = [letter for letter in letters if not unicodedata.name(letter, "").startswith("LATIN")]
    # A stray letter, as in an emoticon or a delta, is not another language.
    return len(set(others)) < 2 or 2 * len(others) <= len(letters)
