"""What a reader should know before trusting a summary, in whole sentences."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from rejoinder.export.summary.digest import counted, one_line
from rejoinder.mining.obstacles import Obstacle, obstacles
from rejoinder.thread import Post, Thread, Tree, has_inferred_parent

REASONS = 4


@dataclass
class Caveats:
    """What one or more threads lack, and what in them is a guess."""

    absent: Counter[str] = field(default_factory=Counter)
    absent_uncounted: bool = False
    inferred: int = 0
    unjudged: Counter[str] = field(default_factory=Counter)
    failures: Counter[str] = field(default_factory=Counter)

    def add(self, thread: Thread) -> None:
        for gap in thread.gaps:
            self.absent[one_line(gap.reason, 120)] += gap.count or 0
            self.absent_uncounted |= gap.count is None
        self.inferred += sum(map(has_inferred_parent, thread.posts))
        if unjudged := [it for it in thread.posts if it.unjudged and it.parent is not None and it.text.strip()]:
            tree = Tree(thread)
            found = obstacles(tree)
            self.unjudged.update(why_unjudged(tree, post, found) for post in unjudged)
        self.failures.update(thread.insight.failures if thread.insight else [])

    def sentences(self) -> Iterator[str]:
        if absent := self.absent:
            least = "at least " if self.absent_uncounted else ""
            amount = least + counted(absent.total(), "post") if absent.total() else "some posts"
            yield f"This copy lacks {amount} ({'; '.join(_commonest(absent))})."
        if self.inferred:
            yield (
                f"For {counted(self.inferred, 'reply')} the source does not say who is being answered. "
                "Rejoinder inferred it, and gets one in five or more wrong."
            )
        if total := self.unjudged.total():
            lead = f"{counted(total, 'reply')} {'was' if total == 1 else 'were'} not judged"
            yield f"{lead}{':' if len(self.unjudged) > 1 else ','} {', '.join(_commonest(self.unjudged, 'because '))}."
        yield from (f"{one_line(failure)}." for failure, _ in self.failures.most_common(REASONS))


def caveats(thread: Thread) -> list[str]:
    found = Caveats()
    found.add(thread)
    return list(found.sentences())


def _commonest(reasons: Counter[str], lead: str = "") -> list[str]:
    named = [f"{n:,} " * bool(n and len(reasons) > 1) + lead + why for why, n in reasons.most_common(REASONS)]
    return named + ["more for other reasons"] * (len(reasons) > REASONS)


def why_unjudged(tree: Tree, post: Post, found: dict[str, Obstacle]) -> str:
    """Words that can follow "because", for one reply or many."""
    own, above = found.get(post.id), found.get(post.parent or "")
    if own and own.kind == "left_out":
        return "the branch is marked as not argumentative"
    if above and above.kind == "no_text":
        return "the opening post is missing" if post.parent == tree.root.id else "the post above is missing"
    # An LLM reads any language, so a reason that it gave stands.
    if any(it and (post.unjudged or "").endswith(it.reason) for it in (own, above)):
        return "the exchange is not in English"
    return one_line(post.unjudged or "", 120)
