"""Which posts a model can read, and why it cannot read the others."""

from rejoinder.text.language import foreign_language
from rejoinder.thread import Tree

NO_TEXT = "no text"
LEFT_OUT = "marked as not argumentative"


def obstacles(tree: Tree) -> dict[str, str]:
    """By post id, why a post cannot be read."""
    found: dict[str, str] = {}
    for post in tree.walk():
        if not post.argumentative or found.get(post.parent or "") == LEFT_OUT:
            found[post.id] = LEFT_OUT
        elif not post.text.strip():
            found[post.id] = NO_TEXT
        elif language := foreign_language(post):
            found[post.id] = f"not in English ({language})"
    return found
