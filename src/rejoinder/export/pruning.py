"""PolArg's last filter: only chains of support and attack stay attached to the root."""

from rejoinder.insight import analyse
from rejoinder.thread import Gap, Thread, Tree


def without_neutral_branches(thread: Thread) -> Thread:
    """A copy without the neutral replies and everything below them. Replies that were not judged stay."""
    gone: set[str] = set()
    for post in Tree(thread).walk():
        if post.parent is not None and (post.polarity == "neutral" or post.parent in gone):
            gone.add(post.id)
    if not gone:
        return thread
    units = [unit for unit in thread.units if unit.post not in gone]
    kept = {unit.id for unit in units}
    gaps = [gap.model_copy(update={"post": None}) if gap.post in gone else gap for gap in thread.gaps]
    pruned = thread.model_copy(
        update={
            "posts": [post for post in thread.posts if post.id not in gone],
            "units": units,
            "links": [link for link in thread.links if link.source in kept and link.target in kept],
            "gaps": [*gaps, Gap(reason="pruned as neutral branches", count=len(gone))],
        }
    )
    return analyse(pruned) if thread.insight else pruned
