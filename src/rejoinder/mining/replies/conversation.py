"""The comments so far: which of them a new one could answer, and the evidence for each."""

from collections import Counter, defaultdict
from heapq import nlargest
from math import fsum, log, log1p, sqrt
from typing import NamedTuple

from rejoinder.mining.replies.comment import RUN, Comment
from rejoinder.mining.replies.people import Naming, People

# Each way of finding options gives a few, so a comment costs the same however long the conversation is.
_RECENT = 10
_FEW = 3
_RARE = 4
_TOP = 0


class Options(NamedTuple):
    """The posts that a comment could answer. The first is the opening post."""

    ids: list[str]
    evidence: list[list[float]]
    """A row for each."""
    setting: list[float]
    """What holds for all of them."""
    opening: list[str]


class Conversation:
    def __init__(self, top: Comment) -> None:
        self.comments: list[Comment] = []
        self.people = People()
        self._places: dict[str | None, int] = {}
        self._numbers: dict[str, int] = {}
        self._parents: list[int] = []
        self._answered_by: list[set[str | None]] = []
        self._addressed: dict[str | None, list[int]] = defaultdict(list)
        self._named: list[dict[str, Naming]] = []
        self._lengths: list[float] = []
        self._uses: dict[str, list[int]] = defaultdict(list)
        self._runs: dict[int, int] = {}
        self._returns = self._pointers = 0
        self.add(top, None)

    def add(self, comment: Comment, answered: str | None) -> None:
        place, parent = len(self.comments), self._places.get(answered, _TOP)
        named = self.people.named_by(comment)
        self._returns += bool(self.people.posts[comment.author])
        self._pointers += bool(comment.quotations or any(naming.is_mention for naming in named.values()))
        self._lengths.append(self._length(self._weights(comment)))
        self.comments.append(comment)
        self.people.add(comment.author, place)
        self._places[comment.id] = self._numbers[comment.number] = place
        self._parents.append(parent)
        self._named.append(named)
        self._answered_by.append(set())
        self._answered_by[parent].add(comment.author)
        for author in {*named, *[self.comments[parent].author] * (parent != _TOP)} - {None}:
            self._addressed[author].append(place)
        for word in comment.vocabulary:
            self._uses[word].append(place)
        for start in range(0, len(comment.words) - RUN + 1, RUN):
            self._runs[hash(tuple(comment.words[start : start + RUN]))] = place

    def options(self, comment: Comment) -> Options:
        now, author = len(self.comments), comment.author
        named, weights = self.people.named_by(comment), self._weights(comment)
        own = self.people.posts[author]
        linked = {self._numbers[number] for number in comment.linked[:_FEW] if number in self._numbers}
        if not (own or self._returns or linked or comment.quotations or any(map(_is_address, named.values()))):
            # Nobody has taken a second turn, so these may be answers that their authors gave apart.
            return Options([self.comments[_TOP].id], [], [], [])
        found = {*range(max(now - _RECENT, 0), now), *own[-1:], *self._addressed[author][-_FEW:], *linked}
        found.update(self._quoted(comment), self._alike(weights), *(self.people.posts[it][-_FEW:] for it in named))
        places = [_TOP, *sorted(place for place in found - {_TOP} if self.comments[place].can_be_answered)]
        others = [self.comments[place] for place in places]

        held = [[run in other.text for run in comment.quoted_runs] for other in others]
        quoted = [sum(runs) for runs in held]
        # A run or two of common words can be in any post.
        is_quoted = [count >= min(3, len(comment.quoted_runs) / 2) and count > 0 for count in quoted]
        last_quoted = max((place for place, it in zip(places, is_quoted, strict=True) if it), default=None)
        length = self._length(weights)
        shared = [fsum(map(weights.__getitem__, comment.vocabulary & other.vocabulary)) for other in others]
        alike = [sum / (length * self._lengths[place]) for sum, place in zip(shared, places, strict=True)]
        most_quoted, most_alike, most_shared = max(quoted), max(alike), max(shared)
        since = own[-1] if own else -1
        last_other = next((it for it in reversed(places) if not author or self.comments[it].author != author), _TOP)
        first_named = next(iter(named), None)

        evidence = []
        for row, (place, other) in enumerate(zip(places, others, strict=True)):
            theirs = self.people.posts[other.author]
            is_latest = theirs[-1:] == [place]
            naming = named.get(other.author or "")
            addressed = naming is not None and _is_address(naming)
            is_own = author is not None and other.author == author
            is_reply = place != _TOP
            evidence.append(
                [
                    not is_reply,
                    place == now - 1,
                    place == last_other,
                    is_reply * log(now - place),
                    is_reply * _hours(other, comment),
                    is_reply and is_own,
                    is_reply and is_latest,
                    is_reply and place > since >= 0,
                    is_reply and other.author == self.comments[_TOP].author,
                    is_reply and other.asks,
                    is_reply * log1p(len(other.words)) / 2,
                    quoted[row] / max(len(comment.quoted_runs), 1),
                    is_quoted[row],
                    is_quoted[row] and quoted[row] == most_quoted,
                    is_quoted[row] and any(held[row][:2]),
                    place == last_quoted,
                    log1p(sum(run in other.text for run in comment.own_runs)) if alike[row] else 0,
                    place in linked,
                    naming is not None,
                    naming is not None and naming.is_mention,
                    addressed,
                    addressed and is_latest,
                    addressed and place > since,
                    addressed and other.author == first_named,
                    addressed and is_latest and len(named) == 1,
                    addressed and not is_reply,
                    author in self._named[place],
                    is_reply and bool(self._named[place]) and author not in self._named[place],
                    is_reply and other.words[:1] == comment.words[:1],
                    is_reply and not is_own and place == since + 1,
                    is_reply and is_own and place == now - 1 and self._parents[place] == _TOP,
                    is_reply and self._parents[place] != _TOP and self.comments[self._parents[place]].author == author,
                    is_reply and self._parents[place] == _TOP,
                    is_reply and author is not None and author in self._answered_by[place],
                    is_reply * log1p(len(self._answered_by[place])),
                    place == self._parents[-1],
                    3 * sqrt(alike[row]),
                    alike[row] / (most_alike or 1),
                    shared[row] / (most_shared or 1),
                    is_reply * 3 * sqrt(alike[row]),
                ]
            )
        setting = [
            log1p(len(comment.words)) / 2,
            comment.asks,
            bool(comment.quotations),
            any(is_quoted),
            any(map(_is_address, named.values())),
            not own,
            len(named) > 1,
            self._parents[since] == _TOP,
            self._parents[-1] == _TOP,
            author is not None and author == self.comments[_TOP].author,
            since == now - 1,
            comment.time is None,
            _hours(self.comments[-1], comment),
            3 * self._returns / (now + 2),
            3 * self._pointers / (now + 2),
            log(min(now, 100)) / 2,
        ]
        return Options([other.id for other in others], evidence, setting, comment.opening)

    def _weights(self, comment: Comment) -> dict[str, float]:
        """How much each word tells, going by how few comments have used it."""
        posts = len(self.comments) + 2
        return {word: log(posts / (len(self._uses.get(word, ())) + 1)) ** 2 for word in sorted(comment.vocabulary)}

    @staticmethod
    def _length(weights: dict[str, float]) -> float:
        return sqrt(fsum(weights.values()) + 10)

    def _quoted(self, comment: Comment) -> list[int]:
        runs = (tuple(said[start : start + RUN]) for said in comment.quotations for start in range(len(said)))
        votes = Counter(place for run in runs if (place := self._runs.get(hash(run))) is not None)
        return [place for place, _ in votes.most_common(_FEW)]

    def _alike(self, weights: dict[str, float]) -> list[int]:
        votes: dict[int, float] = defaultdict(float)
        for word, weight in weights.items():
            if len(uses := self._uses.get(word, ())) <= _RARE:
                for place in uses:
                    votes[place] += weight / self._lengths[place]
        return nlargest(_FEW, votes, key=votes.__getitem__)


def _is_address(naming: Naming) -> bool:
    """Whether the comment speaks to the person, and not just of them."""
    return naming.place < 4 or (naming.is_mention and naming.is_whole)


def _hours(earlier: Comment, later: Comment) -> float:
    """On a scale of logarithms; an hour where the times are not known."""
    known = earlier.time is not None and later.time is not None
    return log1p(max((later.time or 0) - (earlier.time or 0), 0) / 600 if known else 6) / 3
