"""What `rejoinder watch` prints: a line for each change, and the summary whenever its themes or a lead change."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text
from tqdm import tqdm

from rejoinder.export.anonymity import anonymized
from rejoinder.export.summary import terminal
from rejoinder.export.summary.ascii_text import encodable
from rejoinder.export.summary.digest import NAME_CHARACTERS, Digest, counted, one_line
from rejoinder.live.changes import Changes
from rejoinder.miner import OnPost
from rejoinder.thread import Post, Thread

LINES_PER_POLL = 30

_LABELS = {"support": ("+ supports", "blue"), "attack": ("- attacks", "yellow"), "neutral": ("o neutral", "dim")}
_UNJUDGED = ("? unjudged", "dim")


class Ticker:
    """Only ever adds lines, so a terminal, a pipe and a log file all read the same."""

    def __init__(self, *, to_stderr: bool = False, anonymize: bool = False) -> None:
        self._console = Console(stderr=to_stderr)
        self._notes = Console(stderr=True)
        self._anonymize = anonymize
        self._points: list[str] | None = None
        self._unshown: Thread | None = None
        self._changes = Changes(set(), set(), set())
        self._unlisted: set[str] = set()
        self._listed = 0

    def note(self, line: str) -> None:
        self._notes.print(_stamped(Text(one_line(line, 600), "dim")), soft_wrap=True)

    @contextmanager
    def mining(self, thread: Thread, changes: Changes, *, early: bool) -> Iterator[OnPost]:
        """Yield what to call with each labelled post. With `early`, its label is final and is printed at once."""
        is_first = len(changes.new) == sum(not post.missing for post in thread.posts)
        self._changes, self._listed = changes, 0
        self._unlisted = set() if is_first else changes.new | changes.edited
        authors = _authors(thread)
        quiet = None if is_first else True
        with tqdm(total=len(thread.posts), desc="Mining", unit=" posts", delay=1, leave=False, disable=quiet) as bar:

            def on_post(post: Post) -> None:
                bar.update()
                if early and not self._anonymize and post.id in self._unlisted:
                    self._list(post.id, post, authors)

            yield on_post

    def show(self, mined: Thread) -> None:
        shown = next(anonymized([mined])) if self._anonymize else mined
        authors = _authors(shown)
        for original, post in zip(mined.posts, shown.posts, strict=True):
            if original.id in self._unlisted:
                self._list(original.id, post, authors)
        digest = Digest(shown)
        if self._changes.size and self._points is not None:
            sizes = [f"{len(posts):,} {name}" for name, posts in self._changes._asdict().items() if posts]
            facts = [", ".join(sizes), f"Now {counted(len(shown.posts), 'post')}", *digest.facts[1:2]]
            self._print(_stamped(Text(". ".join(facts), "dim")))
        self._unshown = shown
        quotes = (digest.said(it.quote).text for it in digest.insight.key_points[: terminal.LENGTHS.key_points])
        points = sorted(theme.name for theme in digest.insight.themes) or sorted(quotes)
        points += [f"{it.text} {it.count.leader}" for it in digest.insight.statements if it.count]
        if points != self._points:
            self.finish()
            self._points = points

    def finish(self) -> None:
        """Print the summary, unless the last one printed is up to date."""
        if self._unshown:
            self._console.line(self._points is not None)
            terminal.show([self._unshown], self._console)
            self._console.line()
        self._unshown = None

    def _list(self, id: str, post: Post, authors: dict[str | None, str]) -> None:
        self._unlisted.discard(id)
        self._listed += 1
        if self._listed > LINES_PER_POLL:
            return
        label, colour = _LABELS.get(post.polarity or "", _UNJUDGED) if post.parent else ("  opening", "dim")
        answers = f" to {authors[post.parent]}" if post.parent else ""
        edited = " (edited)" if id in self._changes.edited else ""
        own = " ".join(line for line in post.text.splitlines() if not line.startswith(">")) or post.text
        who = Text.assemble((authors[post.id], "bold"), (f"{answers}{edited}: ", "dim"))
        line = _stamped(Text.assemble((f"{label:<11}", colour), who, one_line(own)))
        line.truncate(max(self._console.width, 80), overflow="ellipsis")
        self._print(line)

    def _print(self, line: Text) -> None:
        self._console.print(encodable(line, self._console.encoding), soft_wrap=True)


def _authors(thread: Thread) -> dict[str | None, str]:
    return {post.id: one_line(post.author or "", NAME_CHARACTERS) or "someone" for post in thread.posts}


def _stamped(text: Text) -> Text:
    return Text.assemble((time.strftime("%H:%M:%S "), "dim"), text)
