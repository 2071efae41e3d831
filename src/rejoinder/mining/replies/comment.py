"""What a comment's own text shows of whom it answers."""

import re
from datetime import UTC, datetime

from rejoinder.text.quotations import UNMARKED_ORIGINAL
from rejoinder.text.sentences import words
from rejoinder.thread import PERSON, Post

RUN = 4
"""The words in a run that shows one text to repeat another."""

_MAX_CHARACTERS = 20_000
_MAX_RUNS = 40
_OPENING_WORDS = 12
_DEPTH = re.compile(r"[ \t]{0,3}((?:>[ \t]{0,2})*)")
_ADDRESS = re.compile(r"https?://\S+")
_NAME = re.compile(r"(?<![\w/])@?\w[\w-]*")
_POST_NUMBER = re.compile(r"\d{6,}")


class Comment:
    def __init__(self, post: Post) -> None:
        self.id, self.author = post.id, post.author
        self.number = "".join(_POST_NUMBER.findall(post.id)[-1:])
        """What a link to this comment ends in."""
        # Nothing is put below a bot's post. One that a person leaves out takes its replies along, as they expect.
        self.can_be_answered = bool(post.text) and (post.argumentative or post.by == PERSON)
        self.time = _seconds(post.time)
        own, quoted = _parted(post.text[:_MAX_CHARACTERS])
        self.linked = [number for link in _ADDRESS.findall(own) for number in _POST_NUMBER.findall(link)[-1:]]
        own = _ADDRESS.sub(" ", own)
        self.words = words(own)
        self.text = f" {' '.join(self.words)} "
        self.vocabulary = frozenset(self.words)
        self.names: list[str] = _NAME.findall(own)
        """Every word as it was written, since any may be someone's name."""
        self.asks = "?" in own
        self.quotations = [said for passage in quoted if (said := words(passage))]
        self.quoted_runs = [run for said in self.quotations for run in _runs(said)][:_MAX_RUNS]
        self.own_runs = _runs(self.words)[:_MAX_RUNS] if len(self.words) >= RUN else []
        self.opening = list(dict.fromkeys([*(f"^{word}" for word in self.words[:1]), *self.words[:_OPENING_WORDS]]))


def _parted(text: str) -> tuple[str, list[str]]:
    """The author's own text, and each passage that it quotes at first hand."""
    text, *original = UNMARKED_ORIGINAL.split(text, 2)
    own: list[str] = []
    quoted: list[list[str]] = [[]]
    for line in text.splitlines():
        marks = _DEPTH.match(line)
        depth = marks[1].count(">") if marks else 0
        if depth == 1:
            quoted[-1].append(line)
        else:
            own += [line] * (depth == 0)
            quoted += [[]] * bool(quoted[-1])
    return "\n".join(own), ["\n".join(lines) for lines in quoted] + original[:1]


def _runs(said: list[str]) -> list[str]:
    return [f" {' '.join(said[start : start + RUN])} " for start in range(0, max(len(said) - RUN, 0) + 1, RUN)]


def _seconds(time: str | None) -> float | None:
    try:
        moment = datetime.fromisoformat(time or "")
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except ValueError:
        return None
