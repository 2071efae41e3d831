"""A post's text as tokens that point back at its own offsets."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from rejoinder.text.code import CODE_BLOCK
from rejoinder.text.sentences import lines, sentences

Ints = NDArray[np.int32]
Flags = NDArray[np.bool_]

_SPECIAL = re.compile(
    r"(?P<addressees>\A(?:\.?@[\w.@-]+\s+)+)"
    rf"|(?P<code>{CODE_BLOCK.pattern})"
    r"|(?P<indented>(?:^(?: {2,}|\t)[^\n]*(?:\n|\Z))+)"
    r"|(?P<link>(?<=\]\()https?://[^\s)]+|https?://[^\s<>]*[^\s<>.,;:!?)\]\"'])"
    r"|(?P<emoji>[\u2600-\u27bf\U0001f300-\U0001f3fa\U0001f400-\U0001faff])(?:(?P=emoji)|[\ufe0f\U0001f3fb-\U0001f3ff])*"
    r"|(?P<marker>\[(?=(?:CLS|SEP|PAD|UNK|MASK)\]))",
    re.DOTALL | re.MULTILINE,
)
_CODE_MARKS = re.compile(r"[{}=;<>|\\]|\w\(|\w_\w|--\w|\w/\w+/")
_PLAIN_PUNCTUATION = str.maketrans("’‘“”", "''\"\"")


class Tokens(NamedTuple):
    ids: Ints
    starts: Ints
    ends: Ints
    sentence: Ints
    """The index of the sentence that each token is in."""
    line: Ints
    opens_line: Flags
    code: Flags

    def within(self, start: int, end: int) -> slice:
        """The tokens that overlap these offsets."""
        return slice(int(self.ends.searchsorted(start, "right")), int(self.starts.searchsorted(end, "left")))


class Lexer:
    """Tokenises each text once, though a post is read again as the parent of every reply."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self.tokens = lru_cache(maxsize=256)(self._tokens)

    def _tokens(self, text: str) -> Tokens:
        view, first, last, code = _view(text)
        encoding = self.tokenizer.encode(view, add_special_tokens=False)
        offsets = np.array(encoding.offsets, np.int32).reshape(-1, 2)
        # A word's first token also covers the space before it.
        offsets[:, 0] += np.array([end - start > 1 and view[start].isspace() for start, end in encoding.offsets], bool)
        at, until = offsets[:, 0], np.maximum(offsets[:, 1] - 1, offsets[:, 0])
        starts, ends = first[at], last[until]
        sentence = np.searchsorted([span.end for span in sentences(text)], starts, "right").astype(np.int32)
        line = np.searchsorted([span.end for span in lines(text)], starts, "right").astype(np.int32)
        opens_line = np.diff(line, prepend=-1) > 0
        return Tokens(np.array(encoding.ids, np.int32), starts, ends, sentence, line, opens_line, code[at])


def _view(text: str) -> tuple[str, Ints, Ints, Flags]:
    """The text as the model reads it, with where each character starts and ends in the original, and if it is code."""
    pieces, first, last, code = [], [], [], []
    done = 0

    def copy_until(end: int) -> None:
        pieces.append(text[done:end])
        first.append(np.arange(done, end, dtype=np.int32))
        last.append(first[-1] + 1)
        code.append(np.zeros(end - done, bool))

    for found in _SPECIAL.finditer(text):
        if (stand_in := _stand_in(found)) is not None:
            copy_until(found.start())
            pieces.append(stand_in)
            first.append(np.full(len(stand_in), found.start(), np.int32))
            last.append(np.full(len(stand_in), found.end(), np.int32))
            code.append(np.full(len(stand_in), found.lastgroup in ("code", "indented")))
            done = found.end()
    copy_until(len(text))
    view = "".join(pieces).translate(_PLAIN_PUNCTUATION)
    return view, np.concatenate(first), np.concatenate(last), np.concatenate(code)


def _stand_in(found: re.Match[str]) -> str | None:
    match found.lastgroup:
        case "addressees":
            return ""
        case "indented" if 25 * len(_CODE_MARKS.findall(found[0])) < len(found[0]):
            return None  # People also indent lists and quotations.
        case "code" | "indented":
            return " (code) "
        case "link":
            return "URL"
        case "emoji":
            return f" :{unicodedata.name(found['emoji'], 'emoji').lower()}: "
    return "("
