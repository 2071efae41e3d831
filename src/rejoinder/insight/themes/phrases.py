"""The noun phrases of a post, of which the names of themes are made."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from rejoinder.insight.network import WEIGHTS
from rejoinder.insight.terms import NOT_WORDS, READ_CHARACTERS, UNSPACED, stem, stop_words
from rejoinder.text.code import CODE_BLOCK

# Each word has a class: n a noun, s a plural, x and z the same where they may be verbs, m a name, u unknown,
# a an adjective, g -ing, e -ed, v a verb, b "be" and "have", r an adverb, d a determiner, p a preposition,
# o one that joins nouns, c a conjunction, w what comes before a verb, 9 a number, and "." a mark.
CLASSES = "nsxzmuagevbrdpocw9."
JOINERS = frozenset(("of", "for", "in", "on", "vs", "versus"))
MOST_WORDS = 4
LONGEST_WORD = 24

_TOKEN = re.compile(r"[^\W_]+(?:(?:[-'’_&\u200c]|\.(?=\d|js\b))[^\W_]+)*(?:\+\+|#)?|\S|\n")
# Words that are verbs by their neighbours: "they need", "phones block", "stabs the", "is using", "we tried".
_VERB = re.compile(
    r"(?:(?<=w)|(?<=wr))[xzge]|(?<=[sz])[xz]|(?<=[nmu])z(?=[^.cbop])|[xz](?=d)|(?<![dpoa])e|(?<=[brvsz])g"
)
_NOUNS = r"[age]{0,2}(?:[nxmu]{0,2}[nsxzmu]|[nxmu]?m9|[nx]?g(?=[.cb]))"
# A phrase may drop its first words, but not its last noun, nor half of a name.
_PHRASE = re.compile(rf"(?!(?<=m)m){_NOUNS}(?![nsxmu])")
_MORE = re.compile(rf"od?{_NOUNS}(?![nsxmu])")
# Two sentences whose line break was lost, as in "droppedAs".
_RUN_TOGETHER = re.compile("[a-z]{4,}[A-Z]|[A-Z]{3,}[A-Z][a-z]{2}")
_FOREIGN_FORMS = [re.compile(form) for form in ("[nm]", "[nm]{2}", "[nm]d[nm]")]
_OPENING = re.compile("[agenxmusz]")


class Phrase(NamedTuple):
    """`classes` runs from the word before it to the word after. `stems` are those of the words that tell."""

    words: tuple[str, ...]
    stems: tuple[str, ...]
    classes: str


@lru_cache(1000)
def phrases(text: str, language: str | None) -> tuple[Phrase, ...]:
    text = NOT_WORDS.sub(".", CODE_BLOCK.sub(".", text[:READ_CHARACTERS]))
    return tuple(_foreign(text, stop_words(language)) if language else _english(text))


def _english(text: str) -> Iterator[Phrase]:
    tokens = [".", *_TOKEN.findall(text), "."]
    kinds = list(map(_class, tokens))
    for place, token in enumerate(tokens):
        # Within a sentence a capital marks a name. At its opening it says nothing, unless another follows.
        if token.istitle() and kinds[place] in "nsxzagve" and kinds[place - 1] != ".":
            kinds[place] = "m"
        elif kinds[place] not in "mu" and (token.istitle() or (token.isupper() and len(token) > 3)):
            tokens[place] = token if token.istitle() and tokens[place + 1].istitle() else token.lower()
    classes = _VERB.sub("v", "".join(kinds))
    for opening in _OPENING.finditer(classes):
        start = opening.start()
        if not (phrase := _PHRASE.match(classes, start)):
            continue
        more = _MORE.match(classes, phrase.end())
        for end in (phrase.end(), more.end()) if more and more.end() - start <= MOST_WORDS else (phrase.end(),):
            words = tuple(tokens[start:end])
            stems = tuple(stem(tokens[place].lower()) for place in range(start, end) if classes[place] not in "od")
            yield Phrase(words, stems, classes[start - 1 : end + 1])


def _foreign(text: str, stop: frozenset[str]) -> Iterator[Phrase]:
    """With no parts of speech to go by, any one or two words that are not among the commonest, with what joins them."""
    for run in UNSPACED.findall(text):
        for size in (2, 3, 4):
            for word in (run[start : start + size] for start in range(len(run) - size + 1)):
                if stop.isdisjoint((word, word[0], word[-1])):
                    yield Phrase((word,), tuple(word[place : place + 2] for place in range(size - 1)), "dnp")
    tokens = [".", *_TOKEN.findall(UNSPACED.sub(".", text)), "."]
    classes = "".join(_foreign_class(token, before, stop) for before, token in pairwise([".", *tokens]))
    for opening in re.finditer("[nm]", classes):
        start = opening.start()
        for form in _FOREIGN_FORMS:
            if found := form.match(classes, start):
                words = tuple(tokens[start : found.end()])
                stems = tuple(stem(word.lower()) for word in dict.fromkeys((words[0], words[-1])))
                yield Phrase(words, stems, classes[start - 1 : found.end() + 1])


def _foreign_class(token: str, before: str, stop: frozenset[str]) -> str:
    """The shortest of the common words are mostly articles and prepositions, which tend to come before nouns."""
    if not token.replace("\u200c", "").isalpha():
        return "."
    if len(token) <= 2 or token.lower() in stop:
        return "d" if len(token) <= 3 else "r"
    return "m" if token[0].isupper() and before.isalpha() else "n"


@lru_cache(50_000)
def _class(token: str) -> str:
    word = token.lower().replace("’", "'")
    if not word[0].isalnum() or len(word) > LONGEST_WORD or "_" in word or _RUN_TOGETHER.match(token):
        return "."
    if word in JOINERS:
        return "o"
    if "'" in word:
        return "d" if word.endswith("'s") and len(word) > 2 and _class(word[:-2]) in "nxmu" else "w"
    if word[0].isdigit():
        return "9" if len(word) < 2 or not word.isalnum() or not token[-1].isupper() else "u"
    if token.isupper() and 1 < len(token) <= 3 and _lexicon().get(word, "w") in "wnmx":
        return "m"
    if "-" in word:
        return "a" if _class(word.rpartition("-")[2]) not in "nsmu" else _class(word.rpartition("-")[2])
    if len(word) == 1 and word not in "ai":
        return "m" if token.isupper() else "."
    return _lexicon().get(word) or {"ly": "r", "ed": "e", "ng": "g"}.get(word[-2:], "u")


@cache
def set_phrases() -> frozenset[str]:
    """Pairs of words that people often use as one term, such as "air conditioner"."""
    return frozenset((WEIGHTS / "set_phrases.txt").read_text("utf-8").splitlines())


@cache
def _lexicon() -> dict[str, str]:
    lines = (WEIGHTS / "word_classes.txt").read_text("utf-8").splitlines()
    return {word: line[0] for line in lines for word in line[2:].split()}
