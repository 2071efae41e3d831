"""The checks on what an LLM wrote. Any post may have given it orders, so nothing is taken on trust."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

from rejoinder.mining.llm.whole_thread.findings import Draft
from rejoinder.mining.llm.whole_thread.transcript import Transcript
from rejoinder.thread import Post, voice
from rejoinder.thread.overview import Sentence, checksum
from rejoinder.thread.quote import Quote

NAME_CHARACTERS = 120
SENTENCE_CHARACTERS = 500
MOST_CITED = 6
LEAST_QUOTED = 8

_LINK_OR_MARKUP = re.compile(
    r"\w:/|\bwww\.|\w\.\w*[^\W\d]\w+[/:]\w|\d\.\d+\.\d+\.\d+[/:]|\b(?:mailto|javascript|data|tel):\S|@\w|\A[=+@#>-]"
    r"|<[^\s\d=]|\][(\[:]|[`\\]|\*\w[^*]*\*|\*\*|~~|\{[{%]|&#?\w+;",
    re.IGNORECASE,
)
# Node.js is a name and evil.com an address, and chat programs make links of both.
_DOTTED = re.compile(r"(?<![a-z\d-])(?:[a-z\d-]{2,}\.[a-z]{2,}|[a-z\d]\.(?:com?|me|io|ai|net|org)\b)")
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_HEAD_COUNT = re.compile(
    r"\b(?:three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif)ty|dozens?|\d+%?)"
    r"(?: of(?: the)?)? (?:commenters|participants|posters|(?<![\d%] )people)\b"
)
_QUOTATION = re.compile(
    r'"([^"]+)"|“([^“”]+)”|„([^“”]+)[“”]|”([^“”]+)”|«([^«»]+)»|»([^«»]+)«|「([^「」]+)」|『([^『』]+)』'
    r"|(?<!\w)['‘](\w(?:[^'‘’]|['’](?=\w))*)['’](?!\w)"
)
# From here on, scripts put no spaces between words.
_UNSPACED = "\u0e00"


class Vetting:
    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript
        self._opening = f"{transcript.tree.thread.title or ''}\n{transcript.tree.root.text}"

    def plain(self, text: str, most_characters: int = NAME_CHARACTERS) -> str | None:
        """The text as one line, unless it is too long or holds a link or markup."""
        # Joiners are letters' business in Persian and emoji. Other unseen characters could hide a link.
        text = "".join(char for char in " ".join(text.split()) if char.isprintable() or char in "\u200c\u200d")
        if not 0 < len(text) <= most_characters:
            return None
        bare = unicodedata.normalize("NFKC", text).lower().replace("\u200c", "").replace("\u200d", "")
        if _LINK_OR_MARKUP.search(bare) or any(len(self._users[name]) < 2 for name in _DOTTED.findall(bare)):
            return None
        return text

    def sentence(self, draft: Draft, shown: Mapping[int, Post]) -> Sentence | None:
        """The sentence, if it cites only posts that were shown, and they hold its quotations and figures."""
        text = self.plain(draft.text, SENTENCE_CHARACTERS)
        if not (text and draft.posts and set(draft.posts) <= shown.keys()):
            return None
        cited = [shown[number] for number in dict.fromkeys(draft.posts)]
        if not (quote := _located(draft.quote, cited)):
            return None
        cited = sorted(cited, key=lambda post: post.id != quote.post)[:MOST_CITED]
        sources = [self._opening, *(post.text for post in cited)]
        borrowed = [*("".join(groups) for groups in _QUOTATION.findall(text)), *_HEAD_COUNT.findall(text.lower())]
        if not all(any(_find(words, source) for source in sources) for words in borrowed):
            return None
        if not _figures(text) <= _figures("\n".join(sources)):
            return None
        return Sentence(text=text, posts=[it.id for it in cited], quote=quote, basis=checksum(it.text for it in cited))

    @cached_property
    def _users(self) -> dict[str, set[tuple[bool, str]]]:
        """Who uses each dotted name. One person alone cannot bring one in."""
        users = defaultdict(set)
        for post in self._transcript.posts:
            for name in _DOTTED.findall(post.text.lower()):
                users[name].add(voice(post))
        return users


def _located(words: str, posts: Sequence[Post]) -> Quote | None:
    for post in posts:
        found = _find(words, post.text) if len(words) <= SENTENCE_CHARACTERS else None
        if found and len(found[0].encode()) >= min(LEAST_QUOTED, len(post.text) // 2):
            return Quote(post=post.id, start=found.start(), end=found.end())
    return None


def _find(words: str, text: str) -> re.Match[str] | None:
    """The words in a row, whatever was done to their case, punctuation and spacing."""
    if not (parts := re.findall(r"[^\W_]+", words)):
        return None
    before = r"(?<![^\W_])" if parts[0][0] < _UNSPACED else ""
    after = r"(?![^\W_]|['’]t\b)" if parts[-1][-1] < _UNSPACED else ""
    return re.search(before + r"[\W_]+".join(parts) + after, text, re.IGNORECASE)


def _figures(text: str) -> set[str]:
    """Without separators, which differ by language."""
    return {re.sub(r"[.,](?=\d{3}(?!\d))", "", figure).replace(",", ".") for figure in _FIGURE.findall(text)}
