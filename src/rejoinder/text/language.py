"""Which language a post is in."""

import re
import threading
import unicodedata
from functools import lru_cache

import gcld3

from rejoinder.text.code import CODE_BLOCK
from rejoinder.thread import Post

_NOT_PROSE = re.compile(
    rf"{CODE_BLOCK.pattern}|^(?: {{2,}}|\t)[^\n]*|https?://\S+|[@#]\w+|\b[\da-f]{{7,}}\b", re.DOTALL | re.MULTILINE
)
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
# Frequent in English, and rare as words of other languages.
_ENGLISH = re.compile(
    r"\b(?:the|and|that|this|with|your?|it|its|are|were|been|have|has|not|but|what|they|there|she|just|would|can|like"
    r"|about|from|if|how|why|who|\w+n't|i'm)\b"
)
_SAMPLE = 2000
_detectors = threading.local()


def foreign_language(post: Post) -> str | None:
    """The code of the post's language, if that is surely not English."""
    found = language_of(post.text[:_SAMPLE], (post.language or "").split("-")[0].lower())
    return None if found == "en" else found


# A thread that is followed comes by whole for each new comment.
@lru_cache(maxsize=30_000)
def language_of(text: str, tag: str = "") -> str | None:
    """The code of a text's language, or None if it is too short to tell. `tag` is what the platform says."""
    words = _WORD.findall(_NOT_PROSE.sub(" ", text[:_SAMPLE]).replace("’", "'"))
    prose = " ".join(words)
    is_latin = _is_latin(prose)
    if is_latin and len(_ENGLISH.findall(prose.lower())) >= max(len(words) / 10, 1):
        return "en"
    code, chance = _guess(prose)
    if not is_latin:
        return code if chance > 0.9 and code != "en" else tag or "another script"
    # The detector is sure of almost anything, and takes short English, full of names, for Afrikaans or Frisian.
    least_words, least_chance = (6, 0.97) if prose.isascii() else (4, 0.7)
    if sum(map(str.islower, words)) >= least_words and chance > least_chance:
        return code
    # A platform's tag is often just the author's setting, so the detector must agree with it.
    return tag if words and tag == code else None


def _guess(prose: str) -> tuple[str, float]:
    if not hasattr(_detectors, "own"):
        _detectors.own = gcld3.NNetLanguageIdentifier(min_num_bytes=0, max_num_bytes=500)
    guess = _detectors.own.FindLanguage(text=prose)
    code, _, script = guess.language.partition("-")
    # It is at its worst on languages written in a script that is not their own.
    return code, 0.0 if script else guess.probability


def _is_latin(prose: str) -> bool:
    if prose.isascii():
        return True
    letters = [letter for letter in prose if letter.isalpha()]
    others = [letter for letter in letters if not unicodedata.name(letter, "").startswith("LATIN")]
    # A stray letter, as in an emoticon or a delta, is not another language.
    return len(set(others)) < 2 or 2 * len(others) <= len(letters)
