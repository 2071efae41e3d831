"""Finding where a text names a person."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

_HANDLE = r"\w(?:[\w.-]{0,250}\w)?"
_HOST = r"[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}"
# Each alternative has one group, the name. Markdown may put a backslash before an underscore in it.
_MARKED = re.compile(
    rf"(?<![\w@])[@＠]({_HANDLE}(?:@{_HOST})?)"
    r"|(?<![^\W_])u/((?:[\w-]|\\_){1,64})"
    rf"|(?<![\w.+-])([\w.+-]{{1,64}}@{_HOST})"
    r"|\b(did:(?:plc|web):[\w.-]*\w)",
    re.IGNORECASE,
)
_LINK = re.compile(
    r"\b(?:https?://|at://|(?:www\.|old\.)?(?:reddit|twitter|x)\.com/|bsky\.app/)[^\s<>\"]*[^\s<>\".,;:!?)\]']",
    re.IGNORECASE,
)
# Profiles, and permalinks that lead to a post and so to its author.
_PERSONAL_LINK = re.compile(
    r"^at://|/(?:u|users?|profile)/|/(?:@|%40|~)|\b(?:twitter|x)\.com/\w|\bredd\.it/|\breddit\.com/(?:\S{0,99}/)?(?:comments|s)/"
    r"|\bycombinator\.com/\w+\?id=|\blobste\.rs/[sc]/",
    re.IGNORECASE,
)
_WORD = re.compile(r"\w+")


class Mention(NamedTuple):
    start: int
    end: int
    name: str | None
    """In lower case. None stands for a whole link."""


class Names:
    """The authors of one thread, to look for in its texts."""

    def __init__(self, authors: Iterable[str]) -> None:
        self._authors: dict[str, str] = {}
        """Each way to write an author, and the author."""
        for author in authors:
            self._authors[name_of(author)] = name_of(author)
        for author in list(self._authors):
            # Mastodon shows ann@host.example as @ann.
            self._authors.setdefault(author.partition("@")[0].removesuffix(".bsky.social"), author)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for name in self._authors:
            if (word := _WORD.search(name)) and len(name) > 2:
                self._lengths[word[0]].add(len(name))

    def mentions(self, text: str, near: Collection[str]) -> Iterator[Mention]:
        """The mentions in a text, in order and without overlap.

        Args:
            near: The authors of this post and its parent. A short name may be an ordinary word, so it counts only here.
        """
        # Most texts name nobody, and looking for a few characters is much quicker than the patterns.
        lower = text.lower()
        found = [] if self._lengths.keys().isdisjoint(_WORD.findall(lower)) else list(self._bare(text, near))
        for match in _MARKED.finditer(text) if any(mark in lower for mark in ("@", "＠", "u/", "did:")) else ():
            start, end = match.span(match.lastindex or 0)
            name = text[start:end].lower().replace("\\", "")
            found.append(Mention(start, end, self._authors.get(name, name)))
        if "/" in text:
            found += [Mention(*link.span(), None) for link in _LINK.finditer(text) if _PERSONAL_LINK.search(link[0])]
        reached = 0
        for mention in sorted(found, key=lambda mention: (mention.start, -mention.end)):
            if mention.end > reached:
                yield mention._replace(start=max(mention.start, reached))
                reached = mention.end

    def _bare(self, text: str, near: Collection[str]) -> Iterator[Mention]:
        for word in _WORD.finditer(text):
            for length in self._lengths.get(word[0].lower(), ()):
                start, end = word.start(), word.start() + length
                name = text[start:end].lower()
                author = self._authors.get(name)
                if author and not _WORD.match(text[end : end + 1]) and (author in near or _is_distinctive(name)):
                    yield Mention(start, end, author)


def name_of(author: str) -> str:
    """An author as a mention would spell them."""
    return author.strip().lower().removeprefix("@").removeprefix("/").removeprefix("u/")


def _is_distinctive(name: str) -> bool:
    return len(name) > 5 or not (name.isalpha() or name.isdigit())
