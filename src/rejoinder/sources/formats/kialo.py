"""Kialo's text export: a numbered outline of claims, each marked Pro or Con by its author."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rejoinder.errors import InputError
from rejoinder.sources.assembly import told_apart
from rejoinder.sources.markup import markdown_text
from rejoinder.sources.plumbing.inputs import Input
from rejoinder.thread import PERSON, Polarity, Post, Thread, check

_TITLE = "Discussion Title:"
_CLAIM = re.compile(r"(\d{1,9}(?:\.\d{1,9})*)\.(?:\s+|$)(?:(Pro|Con|Contra|Thesis|Question):\s*)?(.*)")
_REFERENCE = re.compile(r"-> See (\d+(?:\.\d+)*)\.?")
# Colours, as a terminal program leaves them in text that was piped through it. grep also clears to the line's end.
_COLOUR = re.compile(r"\x1b(?:\[[\d;:]*[mK]|\(B)")
_SIDES: dict[str, Polarity] = {"Pro": "support", "Con": "attack", "Contra": "attack"}
_ELSEWHERE = re.compile(r"-> See discussion #\d+:\s*")
_QUESTION = "0"


@dataclass
class _Claim:
    number: str
    side: str | None
    lines: list[str]


def claims(source: Input) -> bool:
    return _plain("".join(source.head)).startswith(_TITLE)


def read(source: Input) -> Iterator[Thread]:
    title, found = _outline(source)
    if not found:
        raise InputError("there are no numbered claims; export the discussion from Kialo as text again")
    texts = {number: markdown_text("\n".join(claim.lines)) for number, claim in found.items()}
    posts = []
    for number, claim in found.items():
        text = texts[number]
        if reference := _REFERENCE.fullmatch(text):
            # The same claim stands in two places. One in another discussion is not in the file.
            text = texts.get(reference[1], "")
        text = _ELSEWHERE.sub("", text)
        post = Post(id=number, parent=number.rpartition(".")[0] or None, text=text, missing=None if text else "linked")
        if post.parent and claim.side in _SIDES:
            post.polarity, post.by = _SIDES[claim.side], PERSON
        posts.append(post)
    theses = [post for post in posts if post.parent is None]
    if len(theses) > 1:
        for thesis in theses:
            thesis.parent = _QUESTION
        posts.insert(0, Post(id=_QUESTION, parent=None, text=title or ""))
    elif title and not posts[0].text.startswith(title):
        posts[0].text = f"{title}\n\n{posts[0].text}".rstrip()
    yield told_apart(check(Thread(id=f"kialo-{source.stem}", title=title, platform="kialo", posts=posts)))


def _outline(source: Input) -> tuple[str | None, dict[str, _Claim]]:
    title = None
    has_heading = False
    found: dict[str, _Claim] = {}
    claim = None
    for place, line in enumerate(map(_plain, source.lines()), 1):
        opening = _CLAIM.fullmatch(line)
        if not found and line.startswith(_TITLE):
            title, has_heading = line.removeprefix(_TITLE).strip() or None, True
        elif line == "Sources:":
            claim = None
        elif opening and (opening[2] or _comes_next(opening[1], found)):
            number = opening[1]
            parent = number.rpartition(".")[0]
            if number in found or (parent and parent not in found):
                problem = "comes twice" if number in found else f"has no claim {parent} before it"
                raise InputError(f"line {place}: claim {number} {problem}; correct its number")
            claim = found[number] = _Claim(number, opening[2], [opening[3]])
        elif claim:
            claim.lines.append(line)
        elif has_heading and not found:
            title = title or line or None
    return title, found


def _plain(text: str) -> str:
    return _COLOUR.sub("", text).strip()


def _comes_next(number: str, found: dict[str, _Claim]) -> bool:
    """Whether a number without Pro or Con opens a thesis, and is not just part of a claim's text."""
    parent, _, last = number.rpartition(".")
    previous = f"{parent}.{int(last) - 1}".lstrip(".")
    return number not in found and parent in ("", "1") and (previous in found or (last == "1" and len(found) <= 1))
