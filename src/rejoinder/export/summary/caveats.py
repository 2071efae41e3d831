"""What a reader should know before trusting a summary, in whole sentences."""

from collections import Counter
from collections.abc import Iterator

from rejoinder.export.summary.digest import REASONS, counted, one_line
from rejoinder.mining.obstacles import Obstacle, obstacles
from rejoinder.thread import Post, Thread, Tree
from rejoinder.thread.document import has_inferred_parent


def caveats(tree: Tree) -> list[str]:
    failures = tree.thread.insight.failures if tree.thread.insight else []
    return [*_absent(tree.thread), *_inferred(tree), *_unjudged(tree), *(f"{one_line(it)}." for it in failures)]


def _absent(thread: Thread) -> Iterator[str]:
    if thread.gaps:
        reasons: Counter[str] = Counter()
        for gap in thread.gaps:
            reasons[one_line(gap.reason, 120)] += gap.count or 0
        least = "at least " if any(gap.count is None for gap in thread.gaps) else ""
        amount = least + counted(reasons.total(), "post") if reasons.total() else "some posts"
        named = [f"{n:,} {why}" if n and len(reasons) > 1 else why for why, n in reasons.most_common(REASONS)]
        yield f"This copy lacks {amount} ({'; '.join(named)})."


def _inferred(tree: Tree) -> Iterator[str]:
    if inferred := sum(map(has_inferred_parent, tree.thread.posts)):
        yield (
            f"For {counted(inferred, 'reply')} the source does not say who is being answered. "
            "Rejoinder inferred it, and may be wrong."
        )


def _unjudged(tree: Tree) -> Iterator[str]:
    unjudged = [post for post in tree.thread.posts if post.unjudged and post.parent is not None and post.text.strip()]
    found = obstacles(tree) if unjudged else {}
    causes = Counter(why_unjudged(tree, post, found) for post in unjudged)
    if causes:
        lead = f"{counted(len(unjudged), 'reply')} {'was' if len(unjudged) == 1 else 'were'} not judged"
        parts = [f"{number:,} because {cause}" for cause, number in causes.most_common(REASONS)]
        yield f"{lead}: {', '.join(parts)}." if len(causes) > 1 else f"{lead}, because {next(iter(causes))}."


def why_unjudged(tree: Tree, post: Post, found: dict[str, Obstacle]) -> str:
    """Words that can follow "because", for one reply or many."""
    own, above = found.get(post.id), found.get(post.parent or "")
    if own and own.kind == "left_out":
        return "the branch is marked as not argumentative"
    if above and above.kind == "no_text":
        return "the opening post is missing" if post.parent == tree.root.id else "the post above is missing"
    if own or above:
        return "the exchange is not in English"
    return one_line(post.unjudged or "", 120)
