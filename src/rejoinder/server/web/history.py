"""A thread's corrections, in words."""

from pydantic import BaseModel, Field

from rejoinder.export.summary.digest import one_line
from rejoinder.live.corrections import EXCERPT, Correction, Posts, corrected
from rejoinder.mining.obstacles import left_out
from rejoinder.server.web.item import Item
from rejoinder.thread import Tree

_HOLD_IN_ANY_BRANCH = ("branch", "parent", "statement")


class Made(BaseModel):
    """A stored correction."""

    id: int
    kind: str = Field(description="The kind of the edit. One of selected words is listed as `role`.")
    post: str
    text: str = Field(description="The start of the words that it is about.")
    change: str = Field(description="What was decided, in words.")
    lapsed: bool = Field(default=False, description="What it is about has changed or is gone, so it does not apply.")
    left_out: bool = Field(default=False, description="Its post is in a branch that is not argumentative.")
    undone: bool = False


def history(item: Item, with_undone: bool = False) -> list[Made]:
    """Oldest first."""
    corrections, undone = item.corrections, item.undone if with_undone else {}
    if item.source is None:
        return []
    thread, places = corrected(item.source, list(corrections.values()))
    ids, decided = list(corrections), Tree(thread)
    lapsed, excluded = {ids[place] for place in places}, left_out(Tree(item.mined or thread), decided.posts)
    entries = [made(id, it, decided.posts) for id, it in sorted((corrections | undone).items())]
    for entry in entries:
        entry.undone, entry.lapsed = entry.id in undone, entry.id in lapsed
        entry.left_out = entry.post in excluded and entry.kind not in _HOLD_IN_ANY_BRANCH
    return entries


def made(id: int, correction: Correction, posts: Posts) -> Made:
    post, text, change = correction.told(posts)
    return Made(id=id, kind=correction.kind, post=post, text=one_line(text, EXCERPT), change=change)
