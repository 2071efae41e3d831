"""Who is on which side of a statement, and how many. Nothing here runs a model."""

from rejoinder.insight.sides.counting import counted
from rejoinder.thread import Tree
from rejoinder.thread.statements import Statement

__all__ = ["counted", "recounted"]


def recounted(tree: Tree) -> list[Statement]:
    """The thread's stored statements, counted again over its posts and labels as they stand."""
    insight = tree.thread.insight
    return [counted(tree, statement) for statement in insight.statements] if insight else []
