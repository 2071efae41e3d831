"""Finding authors' names, and parts of them, where nothing marks them as names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from rejoinder.text.vocabulary import is_ordinary

# Scripts without spaces between words, in which a name can begin anywhere.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0300-\u036f])+")
_HANDLE_PART = re.compile(r"[A-Z]?[a-z]{3,}")
_JOINER = re.compile(r"[ \t_.'’\\-]{0,3}")
_MOST_WORDS = 12
_SPACED = {code: " " for code in range(128) if not chr(code).isalnum()}

_PRONOUN = re.compile(r"(?:some|any|every|no)(?:one|body|thing)|people|others?|one|you|they|she|who|this|that|the|and")
_SPEAKS = r"(?:is|was) (?:right|wrong|correct)|sa(?:id|ys)|wr(?:ote|ites)|point(?:s|ed) out|(?:mention|suggest)(?:s|ed)"
_GREETED = re.compile(
    r"(?:^|[.!?]\s+)(?:thanks|thank you|hi|hello|hey|dear|cc|ping),? \Z|\b(?:mr|mrs|ms|miss|dr|prof)\.? \Z",
    re.IGNORECASE | re.MULTILINE,
)
_ENDS_ADDRESS = re.compile(r" ?(?:[,.:;!?]|$)|(?: for | and | - )", re.MULTILINE)
_CITED = re.compile(r"(?:^|[.!?,]\s+|\b(?:as|like|what|think|but|and) )\Z", re.IGNORECASE | re.MULTILINE)
_IS_QUOTED = re.compile(rf" (?:{_SPEAKS})\b|['’]s (?:comment|post|point|reply)\b")
_ACTS = re.compile(
    r"[,:]|['’]s\b| (?:is|was|has|had|does|did|can|will|would|never|always|and|[a-z]{2,}(?<!thi)s|\w+ed)\b"
)
_WITHIN_SENTENCE = re.compile(r"[a-z,;] $|\bI $")
_CAPITAL_NEXT = re.compile(r" (?!I\b)[A-Z]")
_OPENS_LINE = re.compile(r"\n[>| ]*\Z")
_SIGNED = re.compile(r"(?:\n|[-–—~] ?|[,.] )\Z")


class Mention(NamedTuple):
    start: int
    end: int
    name: str | None
    """As `name_of` gives it. None stands for a link or an id, and "" for a name that several authors share."""


class _Spelling(NamedTuple):
    author: str
    is_sure: bool
    """Whether these letters can only be a name. Otherwise the words around them must show it."""
    is_personal: bool = False
    """Whether it is from a first name and a surname, which people write with capitals."""
    is_stray: bool = False
    """Whether it is just an ordinary word within a handle, as guys is in nice_guys."""


class Names:
    """The authors of one thread, to look for in its texts."""

    def __init__(self, authors: Iterable[str]) -> None:
        self._authors: dict[str, str] = {}
        self._spellings: dict[str, list[_Spelling]] = defaultdict(list)
        self._openings: set[str] = set()
        for author in dict.fromkeys(authors):
            self._add(author)
        self._long = {key for key, found in self._spellings.items() if len(key) > 5 and found[0].is_sure}
        self._lengths = {len(key) for key in self._long}

    def author(self, handle: str) -> str:
        """The author whom a handle means. Mastodon shows ann@host.example as @ann."""
        return self._authors.get(handle, handle)

    def find(self, text: str, near: Collection[str]) -> Iterator[Mention]:
        """`near` are the authors of this post and its parent, who are the likeliest to be meant."""
        # Most texts name nobody.
        plain = text.translate(_SPACED).lower().split() if text.isascii() else map(_folded, _WORD.findall(text))
        if self._openings.isdisjoint(plain):
            return
        words, reached = list(_WORD.finditer(text)), 0
        for place in [place for place, word in enumerate(words) if _folded(word[0]) in self._openings]:
            if words[place].start() >= reached and (
                it := self._longest(text, words[place : place + _MOST_WORDS], near)
            ):
                yield it
                reached = it.end

    def is_in_link(self, link: str) -> bool:
        """Links run names together, as in tomwhitfield.example or /in/twhitfield."""
        words = [_folded(word) for word in _WORD.findall(link[:500])]
        joined = "".join(words)
        pieces = (joined[start : start + size] for size in self._lengths for start in range(len(joined) - size + 1))
        owner = _folded("".join(link.split("/")[3:4]))
        return (
            any(it.is_sure for word in words for it in self._spellings.get(word, ()))
            or not self._long.isdisjoint(pieces)
            or owner in self._authors
        )

    def _add(self, written: str) -> None:
        author = name_of(written)
        short = written.strip().lstrip("@/").removeprefix("u/").partition("@")[0].removesuffix(".bsky.social")
        self._authors[author] = author
        self._authors.setdefault(short.lower(), author)
        words = _WORD.findall(short)
        is_full_name = len(short.replace(",", " ").split()) > 1
        is_personal = is_full_name and short[:1].isupper()
        self._spell(_WORD.findall(author), author, is_personal=is_personal)
        self._spell(words, author, is_personal=is_personal)
        if is_full_name:
            for word in words:
                self._spell([word], author, is_personal=is_personal)
        else:
            # The maria of maria_g may be her name, and the firebase of firebase_fan is not.
            for part in _HANDLE_PART.findall(short):
                self._spell([part], author, may_be_sure=False)

    def _spell(self, words: list[str], author: str, *, is_personal: bool = False, may_be_sure: bool = True) -> None:
        key = "".join(map(_folded, words))
        if len(key) < 2 or (key.isdigit() and len(key) < 6) or _PRONOUN.fullmatch(key):
            return
        is_sure = may_be_sure and (len(key) > 2 or not key.isascii()) and not is_ordinary(key)
        if all(author != known.author for known in self._spellings[key]):
            self._spellings[key].append(_Spelling(author, is_sure, is_personal, not may_be_sure and is_ordinary(key)))
            self._spellings[key].sort(key=lambda it: not it.is_sure)
        self._openings |= {key, _folded(words[0])}

    def _longest(self, text: str, words: list[re.Match[str]], near: Collection[str]) -> Mention | None:
        """The longest name that opens these words."""
        found, key, start = None, "", words[0].start()
        end = start
        for word in words:
            if not _JOINER.fullmatch(text, end, word.start()):
                break
            key, end = key + _folded(word[0]), word.end()
            meant = [
                it.author for it in self._spellings.get(key, ()) if _is_meant(it, text, start, end, it.author in near)
            ]
            if meant := [author for author in meant if author in near] or meant:
                whole = [author for author in meant if author == text[start:end].lower()] or meant
                found = Mention(start, end, whole[0] if len(whole) == 1 else "")
        return found


def name_of(author: str) -> str:
    """An author as a mention would spell them."""
    return author.strip().lower().removeprefix("@").removeprefix("/").removeprefix("u/")


def _is_meant(spelling: _Spelling, text: str, start: int, end: int, is_near: bool) -> bool:
    written = text[start:end]
    # "a random guy" is not the author RandomGuy.
    if " " in written and all(len(word) == 1 or is_ordinary(_folded(word)) for word in written.split()):
        return spelling.is_personal and written.istitle()
    if spelling.is_stray and not (is_near and written.istitle()):
        return False
    return spelling.is_sure or _is_used_as_name(text, start, end, spelling.is_personal, is_near)


def _is_used_as_name(text: str, start: int, end: int, is_personal: bool, is_near: bool) -> bool:
    """Whether an ordinary word stands for a person here: greeted, quoted, signed, or with a capital of its own."""
    before, after = text[max(start - 20, 0) : start], text[end : end + 30]
    before = before if start <= 20 else f"…{before}"
    if (_GREETED.search(before) and _ENDS_ADDRESS.match(after)) or (_CITED.search(before) and _IS_QUOTED.match(after)):
        return True
    is_capitalised = text[start:end].istitle()
    if is_near and not start and after.startswith((",", ":")):
        return True
    if is_personal and is_capitalised and _OPENS_LINE.search(before) and after[:1] in ("", "\n"):
        return True
    if is_near and not after.strip() and _SIGNED.search(before) and (is_personal or before[-2:] not in (", ", ". ")):
        return is_capitalised or before[-1] != "\n"
    if not (is_personal and is_capitalised) or _CAPITAL_NEXT.match(after):
        return False
    return bool(_WITHIN_SENTENCE.search(before) or _GREETED.search(before) or _ACTS.match(after))


@lru_cache(50_000)
def _folded(word: str) -> str:
    """In lower case and without accents, which people leave out."""
    return "".join(it for it in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(it))
