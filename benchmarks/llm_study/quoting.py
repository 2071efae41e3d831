"""Keeps people's words out of stored answers: ⟦4:9⟧ stands for those characters of the request."""

import re

LEAST_WORDS = 4

_PLACE = re.compile(r"⟦(\d+):(\d+)⟧")
_WORD = re.compile(r"\w+(?:-\w+|['’](?!s\b)\w+)*")
_QUOTE = re.compile(r'(?<="quote":")(?:[^"\\]|\\.)+')
# As `judging.pasted` writes them.
_AUTHOR = re.compile(r"^ *\[([^\]\s]+)\] ", re.MULTILINE)


def restored(stored: str, source: str) -> str:
    return _PLACE.sub(lambda place: source[int(place[1]) : int(place[2])], stored)


def by_place(answer: str, source: str) -> str:
    """The answer with each quote, author's name and run of words from the source replaced by its place there."""

    def place(words: str) -> str:
        return f"⟦{start}:{start + len(words)}⟧" if (start := source.find(words)) >= 0 else words

    authors = set(_AUTHOR.findall(source)) - {"someone"}
    text = _QUOTE.sub(lambda quote: place(quote[0]), answer)
    words = list(_WORD.finditer(text))
    parts, done = [], 0
    for at, first in enumerate(words):
        if first.start() < done:
            continue
        end = first.end() if first[0] in authors else None
        for last in words[at + LEAST_WORDS - 1 :]:
            run = text[first.start() : last.end()]
            if '"' in run or run not in source:
                break
            end = last.end()
        if end:
            parts += [text[done : first.start()], place(text[first.start() : end])]
            done = end
    return "".join([*parts, text[done:]])
