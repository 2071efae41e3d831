"""PolArg's filters. All are off by default."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from rejoinder.errors import InputError
from rejoinder.sources.assembly import REPLIED_TO
from rejoinder.text.language import language_of
from rejoinder.thread import Gap, Post, Thread, Tree

_UNTAGGED = ("", "und", "un")


@dataclass(kw_only=True)
class Filters:
    """Removes posts, each with its replies, and whole threads, and counts the posts that each filter removed."""

    min_score: int | None = None
    """The fewest votes of a thread's opening post."""
    min_replies: int | None = None
    max_replies: int | None = None
    """The replies of a thread as the platform counts them: those that were read, and those in its gaps."""
    language: str | None = None
    """Tags such as "en,de". Posts that have none are judged by their text, and stay if it is unclear."""
    min_chars: int | None = None
    min_interactions: int | None = None
    """Likes, replies, reposts and quotes together; where a platform has only votes, votes and direct replies."""
    min_depth: int | None = None
    """Branches whose deepest reply is fewer steps from the opening post are removed."""
    min_posts: int | None = None
    max_posts: int | None = None
    """The size of a thread after the other filters."""
    removed: Counter[str] = field(default_factory=Counter, init=False)
    removed_threads: Counter[str] = field(default_factory=Counter, init=False)

    def __post_init__(self) -> None:
        if wrong := [tag for tag in self._languages() if not re.fullmatch("[a-z]{2,3}", tag)]:
            raise InputError(f"{wrong[0]!r} is not a language tag; write tags such as en,de")

    def pipe(self, threads: Iterable[Thread]) -> Iterator[Thread]:
        """What is left of a stream of threads."""
        return (kept for thread in threads if (kept := self.apply(thread)))

    def apply(self, thread: Thread) -> Thread | None:
        """What is left of a thread, with a gap for each filter that removed posts; None if nothing is."""
        if rule := self._against_story(thread):
            self._drop(thread, rule)
            return None
        rules: dict[str, Callable[[Tree], set[str]]] = {
            "language": lambda tree: {post.id for post in tree.thread.posts if self._is_foreign(post)},
            "min_chars": self._short,
            "min_interactions": self._ignored,
            "min_depth": self._shallow,
        }
        for rule, failing in rules.items():
            if getattr(self, rule):
                tree = Tree(thread)
                if tree.root.id in (unwanted := failing(tree)):
                    self._drop(thread, rule)
                    return None
                thread = self._prune(tree, unwanted, rule)
        if rule := _outside(len(thread.posts), self.min_posts, self.max_posts, "posts"):
            self._drop(thread, rule)
            return None
        return thread

    def report(self) -> list[str]:
        """A line for each filter that is on, saying what it has removed."""
        lines = []
        for rule, value in vars(self).items():
            if isinstance(value, int | str):
                posts, threads = self.removed[rule], self.removed_threads[rule]
                whole = f", including {threads:,} whole thread{'s' * (threads != 1)}" if threads else ""
                lines.append(f"{self._flag(rule)} removed {posts:,} post{'s' * (posts != 1)}{whole}")
        return lines

    def _flag(self, rule: str) -> str:
        return f"--{rule.replace('_', '-')} {getattr(self, rule)}"

    def _against_story(self, thread: Thread) -> str:
        if self.min_score is not None and (Tree(thread).root.votes or 0) < self.min_score:
            return "min_score"
        # Posts that were only replied to already have placeholders.
        absent = sum(gap.count or 0 for gap in thread.gaps if gap.reason != REPLIED_TO)
        return _outside(len(thread.posts) - 1 + absent, self.min_replies, self.max_replies, "replies")

    def _languages(self) -> list[str]:
        return [tag.split("-")[0] for tag in (self.language or "").lower().replace(",", " ").split()]

    def _is_foreign(self, post: Post) -> bool:
        tag = (post.language or "").lower().split("-")[0]
        if tag in _UNTAGGED:
            tag = language_of(post.text) or ""
        return tag not in _UNTAGGED and tag not in self._languages()

    def _short(self, tree: Tree) -> set[str]:
        return {post.id for post in _replies(tree) if len(post.text) < (self.min_chars or 0)}

    def _ignored(self, tree: Tree) -> set[str]:
        def interactions(post: Post) -> int:
            counted = (post.model_extra or {}).get("interactions")
            return counted if isinstance(counted, int) else (post.votes or 0) + len(tree.replies[post.id])

        return {post.id for post in _replies(tree) if interactions(post) < (self.min_interactions or 0)}

    def _shallow(self, tree: Tree) -> set[str]:
        deepest = dict(tree.depth)
        for post in reversed(list(tree.walk())):
            if post.parent is not None:
                deepest[post.parent] = max(deepest[post.parent], deepest[post.id])
        return {post for post, depth in deepest.items() if depth < (self.min_depth or 0)}

    def _drop(self, thread: Thread, rule: str) -> None:
        self.removed[rule] += len(thread.posts)
        self.removed_threads[rule] += 1

    def _prune(self, tree: Tree, unwanted: set[str], rule: str) -> Thread:
        thread = tree.thread
        if not unwanted:
            return thread
        gone = unwanted.copy()
        for post in tree.walk():
            if post.parent in gone:
                gone.add(post.id)
        self.removed[rule] += len(gone)
        units = {unit.id: unit for unit in thread.units if unit.post not in gone}
        gaps = [gap.model_copy(update={"post": None}) if gap.post in gone else gap for gap in thread.gaps]
        left = {
            "posts": [post for post in thread.posts if post.id not in gone],
            "units": list(units.values()),
            "links": [link for link in thread.links if link.source in units and link.target in units],
            "gaps": [*gaps, Gap(reason=f"removed by {self._flag(rule)}", count=len(gone))],
            "insight": None,
        }
        return thread.model_copy(update=left)


def _replies(tree: Tree) -> Iterator[Post]:
    """The posts that a filter may judge. A placeholder with replies stays, since they would go with it."""
    return (
        post for post in tree.thread.posts if post.parent is not None and not (post.missing and tree.replies[post.id])
    )


def _outside(size: int, least: int | None, most: int | None, what: str) -> str:
    if least is not None and size < least:
        return f"min_{what}"
    return f"max_{what}" if most is not None and size > most else ""
