"""Who is on which side of a statement, and how many. Nothing here runs a model."""

from collections.abc import Sequence

from rejoinder.insight.sides.counting import counted_in
from rejoinder.insight.sides.evidence import Crowd
from rejoinder.insight.sides.opening import opening_position
from rejoinder.thread import Tree
from rejoinder.thread.statements import CAMPS, Camp, Statement

__all__ = ["counted", "opening_position", "recounted", "sure_sides"]


def counted(tree: Tree, statement: Statement) -> Statement:
    """A copy of the statement with its lists and its count worked out afresh from its evidence."""
    return counted_in(Crowd(tree), statement)


def recounted(tree: Tree) -> list[Statement]:
    """The thread's stored statements, counted again over its posts and labels as they stand."""
    if not (tree.thread.insight and tree.thread.insight.statements):
        return []
    crowd = Crowd(tree)
    return [counted_in(crowd, statement) for statement in tree.thread.insight.statements]


def sure_sides(tree: Tree, statements: Sequence[Statement]) -> dict[str, Camp]:
    """By post id, the sides toward the opening post that are sure enough to stand beside a quote."""
    opening = next((statement for statement in statements if statement.opening), None)
    if opening is None:
        # Votes and a person's labels need no model.
        opening = counted(tree, Statement(text="", by="nobody", opening=True))
    sides = opening.sides
    return {post: camp for post in opening.sure for camp in CAMPS if sides[post] == camp}
