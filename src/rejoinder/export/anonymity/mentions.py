"""Finding where a text names a person, or points at a post and so at its author."""

import re
from collections.abc import Collection, Iterator

from rejoinder.export.anonymity.names import Mention, Names
from rejoinder.text.vocabulary import is_ordinary
from rejoinder.thread import Thread

_HANDLE = r"\w(?:[\w.-]{0,250}\w)?"
_HOST = r"[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}"
# Each alternative has one group, the name. Markdown may put a backslash before an underscore in it.
_MARKED = re.compile(
    rf"(?<![\w@])[@＠]!?({_HANDLE}(?:@{_HOST})?)"
    r"|(?<![^\W_])u/((?:[\w-]|\\_){1,64})"
    rf"|(?<![\w.+-])([\w.+-]{{1,64}}@{_HOST})"
    r"|\b(did:(?:plc|web):[\w.-]*\w)",
    re.IGNORECASE,
)
# How mail archives write an address.
_SPELLED_ADDRESS = re.compile(r"(?<![\w.+-])([\w.+-]{1,64}) at ((?:[\w-]{1,63}\.){1,8}[a-zA-Z]{2,10})\b")
_LINK = re.compile(
    r"(?:\b(?:https?|at)://|(?<![\w.@/-])(?:[\w-]{1,63}\.){1,8}[a-z]{2,10}/|(?<![\w/])(?:/?r/\w{1,30}/|/(?:t|web|comments)/))"
    r"[^\s<>\"]*[^\s<>\".,;:!?)\]']",
    re.IGNORECASE,
)
# Profiles, people's repositories, and permalinks that lead to a post and so to its author.
_PERSONAL_LINK = re.compile(
    r"^at://|/(?:u|users?|profile|people|members?)/|/(?:@|%40|~)"
    r"|\b(?:twitter|x|facebook|instagram)\.com/\w|\blinkedin\.com/in/|\b(?:redd\.it|t\.me)/"
    r"|(?:\breddit\.com|^/?r/\w+)/(?:\S{0,99}/)?(?:comments|s|gallery)/|^/comments/"
    r"|\bycombinator\.com/\w+\?id=|\blobste\.rs/[sc]/"
    r"|/t/(?:[^/]{1,200}/)?\d|/(?:statuses|notice)/\w"
    r"|\b(?:github|githubusercontent|gitlab|bitbucket|travis-ci)\.(?:com|org)/\w|\.github\.io\b"
    r"|\byoutube\.com/(?:channel|c)/|[?&]lc=|\bslack\.com/(?:archives|team)/|\bdiscord(?:app)?\.com/channels/"
    r"|/pipermail/|\bmail-archive\.com/|/hyperkitty/",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"[^\W_]+")
_SITE = re.compile(r"(?:\w+://)?(?:www\.)?([^/?#]*)")
# A shorter id could be any number in a text, or in a link.
_LONG_TOKEN = re.compile(r"[a-zA-Z0-9]{7,}")
_ID_IN_LINK = 3
_MAY_SPELL_ADDRESS = re.compile(r" at [\w-]{1,63}\.\w")


class Mentions:
    """What would give away the people of one thread."""

    def __init__(self, thread: Thread) -> None:
        self._names = Names(post.author for post in thread.posts if post.author)
        self._sites = {_site(url) for url in (thread.url, *(post.url for post in thread.posts)) if url} - {""}
        ids = (token for id in (thread.id, *(post.id for post in thread.posts)) for token in _TOKEN.findall(id)[-1:])
        self._ids = {id for id in ids if len(id) >= _ID_IN_LINK and not id.isalpha()}

    def find(self, text: str, near: Collection[str]) -> Iterator[Mention]:
        """The mentions in a text, in order and without overlap. `near` are the authors of it and of its parent."""
        links = list(_LINK.finditer(text)) if "/" in text else []
        found = [Mention(*link.span(), None) for link in links if self._is_telling(link[0])]
        found += self._names.find(text, near)
        found += self._marked(text)
        found += (Mention(*it.span(), None) for it in _LONG_TOKEN.finditer(text) if it[0] in self._ids)
        reached = 0
        for mention in sorted(found, key=lambda it: (it.start, -it.end, it.name == "")):
            if mention.end > reached:
                yield mention._replace(start=max(mention.start, reached))
                reached = mention.end

    def _is_telling(self, link: str) -> bool:
        return (
            bool(_PERSONAL_LINK.search(link))
            or _site(link) in self._sites
            or not self._ids.isdisjoint(_TOKEN.findall(link))
            or self._names.is_in_link(link)
        )

    def _marked(self, text: str) -> Iterator[Mention]:
        # Looking for a few characters is much quicker than the patterns.
        lower = text.lower()
        for match in _MARKED.finditer(text) if any(mark in lower for mark in ("@", "＠", "u/", "did:")) else ():
            start, end = match.span(match.lastindex or 0)
            yield Mention(start, end, self._names.author(text[start:end].lower().replace("\\", "")))
        for match in _SPELLED_ADDRESS.finditer(text) if _MAY_SPELL_ADDRESS.search(text) else ():
            if not is_ordinary(match[1].lower()) or text[match.start() - 1 : match.start()] == "<":
                yield Mention(*match.span(), self._names.author(f"{match[1]}@{match[2]}".lower()))


def _site(link: str) -> str:
    return "".join(_SITE.findall(link.lower())[:1])
