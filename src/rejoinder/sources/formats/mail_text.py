"""From the body of a message to what its author wrote, with the quotations that it answers point by point."""

import re
from functools import lru_cache

from rejoinder.text.quotations import UNMARKED_ORIGINAL

# Most patterns open with a line break, which lets a search skip ahead.
_ENDING = re.compile(r"\n(?:-+ next part -+\n|\s?\[\[alternative HTML|_{20,}\n(?:.*\n){0,2}?.*listinfo)")
_SIGNATURE = re.compile(r"\n-- ?\n")
_QUOTATION = re.compile(r"(\n>.*(?:\n>.*)*)")
_OTHER_MARK = re.compile(r"\n(?: {1,2}>|\|(?!.*\|\n)|\s{0,4}[A-Z]{2,4}>)(?=[ >|\n])")
_ATTRIBUTION = re.compile(
    r"(?:wrote|writes|a .crit|escribi.|escreveu|scritto) ?[:,]$|(?:schrieb|skrev|schreef|napisa).*:$|:\d\d.*>:$"
)
_DATED = re.compile(r"(?:On|Am|Le|El|Den|Op|Il|Em|W dniu) .*\d")
_CLOSING = re.compile(
    r"(?:(?:With |All the |My )?(?:[Bb]ests?|[Kk]ind(?:ly)?|[Ww]arm|Many)(?: regards| wishes| thanks)?|Regards|Cheers"
    r"|Sincerely|Yours|HTH|(?:Thanks|Thank you)(?: again| in advance| a lot)?|Sent from my .*)(?:[,.!] *(?:[A-Z]\w*)?)?"
)
_SAYS_MORE = re.compile(r"\n(?:\W{0,3}[Pp]\.? ?[Ss]\b|\[\d\]|\*+:? |```|[A-Z]\w*> |(?<=[a-z][?:]\n))")
_POINTS_BELOW = re.compile(r"in-?line|below", re.IGNORECASE)
_WRAP = re.compile(r"\n(?![\s>#]|--|[*-] |\d+[.)] )(?:(?<=.{55}\n)|(?=[a-z])(?<=.{30}[a-z,]\n))")
_BLANK_LINES = re.compile(r"\n\n\n+")
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_SIGNATURE_LINES = 30
_NAME_CHARACTERS = 60
_PROMPT_LINES = 3


def own_text(body: str, author: str | None, *, is_answer: bool) -> str:
    """The text, unwrapped, without its signature, the list's footer and the quotation that trails it."""
    body = "\n" + body.replace("\n> wrote:", "> wrote:")
    if ending := _ENDING.search(body):
        body = body[: ending.start()]
    if is_answer:
        body = _above_original(_OTHER_MARK.sub("\n>", body))
    # The author's passages, with a quotation between each two.
    parts = _QUOTATION.split(body)
    parts[-1] = _above_signature(parts[-1])
    if len(parts) > 1:
        _drop_trailing_quotations(parts, is_answer=is_answer)
        parts[-1] = _above_signature(parts[-1])
    last = _unwrapped(_above_closing(parts.pop(), author or "", any(map(str.strip, parts[::2]))))
    passages = [_quoted(part) if place % 2 else _unwrapped(part) for place, part in enumerate(parts)]
    text = "\n\n".join(filter(None, [*passages, last]))
    return _BLANK_LINES.sub("\n\n", text) if "\n\n\n" in text else text


def _drop_trailing_quotations(parts: list[str], *, is_answer: bool) -> None:
    """Take out the lines that introduce quotations too."""
    said = parts[:-1:2]
    parts[:-1:2] = bare = list(map(_above_attribution, said))
    if is_answer and any(map(str.strip, parts[::2])):
        # A few lines that open with ">" and that nothing introduces may have been typed at a prompt.
        while not parts[-1].strip("\n\t [.]") and parts[1:] and (bare != said or parts[-2].count("\n") > _PROMPT_LINES):
            del parts[-2:]


def _above_original(body: str) -> str:
    """Some programs mark only where the answered message begins. An answer that is written into it keeps it."""
    if not (found := UNMARKED_ORIGINAL.search(body)):
        return body
    above, below = body[: found.start()], body[found.end() :].partition("\n\n")[2].lstrip()
    is_on_top = above.strip() and not _POINTS_BELOW.search(above[:400]) and not below.startswith(">")
    return above.rstrip("_-\n ") if is_on_top else body


def _above_attribution(text: str) -> str:
    """Without the "On Monday, Ann wrote:" that leads into a quotation."""
    above, _, last = text.rstrip().rpartition("\n")
    if not (last.endswith(("wrote:", "writes:")) or (last.endswith((":", ",")) and _ATTRIBUTION.search(last[-200:]))):
        return text
    further, _, wrapped = above.rpartition("\n")
    return further if _DATED.match(wrapped) and not _DATED.match(last) else above


def _above_signature(text: str) -> str:
    found = _SIGNATURE.search(text)
    return text[: found.start()] if found and _is_signature(text[found.end() :]) else text


def _above_closing(text: str, author: str, has_more: bool) -> str:
    """Without the author's name on a line of its own, the "Best," above it and the address below."""
    lines = text.rstrip().rsplit("\n", _SIGNATURE_LINES)
    names, kept = _names(author), text
    for at, line in enumerate(lines):
        if len(line) < _NAME_CHARACTERS and line.strip("-/~., ").lower() in names:
            kept = "\n".join(lines[:at]) if _is_signature("\n".join(lines[at + 1 :])) else text
            break
    above, _, last = kept.rstrip().rpartition("\n")
    if _CLOSING.fullmatch(last.strip()) and (has_more or _says_something(above)):
        return above
    return kept if kept is text or has_more or _says_something(kept) else text


def _says_something(text: str) -> bool:
    return len(text.split(maxsplit=3)) > 3


@lru_cache(maxsize=4096)
def _names(author: str) -> frozenset[str]:
    names = {author.lower(), *author.lower().replace(",", " ").split()} - {""}
    # Pipermail writes a question mark for each letter outside ASCII.
    return frozenset(names | {_NOT_ASCII.sub("?", name) for name in names})


def _is_signature(text: str) -> bool:
    return text.strip().count("\n") <= _SIGNATURE_LINES and not _SAYS_MORE.search(f"\n{text}\n")


def _unwrapped(text: str) -> str:
    if " \n" in text:
        text = "\n".join(map(str.rstrip, text.split("\n")))
    return _WRAP.sub(" ", text.strip("\n").rstrip())


def _quoted(quotation: str) -> str:
    """What is quoted at first hand. What that quotes in turn was said further up."""
    lines = "\n".join(map(str.strip, quotation.split("\n>"))).replace("\n|", "\n>")
    passages = _QUOTATION.split(lines)[::2]
    first_hand = _unwrapped("\n".join([*map(_above_attribution, passages[:-1]), passages[-1]]))
    if not first_hand:
        return quotation.strip() if lines.strip("\n> ") else ""
    return "\n".join([line and f"> {line}" for line in first_hand.split("\n")])
