"""Who has written so far, and which of them a comment names."""

import re
from collections import defaultdict
from typing import NamedTuple

from rejoinder.mining.replies.comment import Comment

_MAX_NAMED = 5
_SHORTEST_PART = 3
_PREFIXES = range(4, 11)
_PART = re.compile(r"[A-Z]?[^\WA-Z\d_]+|[A-Z]+")


class Naming(NamedTuple):
    is_mention: bool
    """With an @."""
    is_whole: bool
    """By the whole name, and not a part such as the first name."""
    place: int
    """In words from the start of the comment."""


class People:
    def __init__(self) -> None:
        self.posts: dict[str | None, list[int]] = defaultdict(list)
        """Each author's places in the conversation."""
        self._whole: dict[str, str] = {}
        self._parts: dict[str, str] = {}

    def add(self, author: str | None, place: int) -> None:
        if author is None:
            return
        self.posts[author].append(place)
        whole = author.lower().lstrip("@")
        self._whole[whole] = author
        parts = [part.lower() for part in _PART.findall(author[:100]) if len(part) >= _SHORTEST_PART]
        # Of two who share a first name, the one who wrote last is meant.
        self._parts |= dict.fromkeys([*parts, *(whole[:size] for size in _PREFIXES)], author)

    def named_by(self, comment: Comment) -> dict[str, Naming]:
        named: dict[str, Naming] = {}
        for place, name in enumerate(comment.names):
            is_mention, key = name[0] == "@", name.lower().lstrip("@")
            whole = self._whole.get(key)
            author = whole or (self._parts.get(key) if is_mention or name[0].isupper() else None)
            if author and author != comment.author and author not in named:
                named[author] = Naming(is_mention, bool(whole), place)
                if len(named) == _MAX_NAMED:
                    break
        return named
