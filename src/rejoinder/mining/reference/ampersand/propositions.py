"""The stretches of a post that are classified as a claim, a premise or neither."""

from collections.abc import Iterable, Sequence

from rejoinder.text.quotations import quotes
from rejoinder.text.sentences import Span, sentences
from rejoinder.thread import Post, Role, Tree, Unit, unit_id

NAME = "ampersand"
ROLES: tuple[Role | None, ...] = ("claim", "premise", None)


def own_sentences(tree: Tree, post: Post) -> list[Span]:
    """The sentences that a post does not quote. The paper is given its spans; from raw text, these stand in."""
    parent = tree.parent(post)
    quoted = {quote.span for quote in quotes(post.text, parent.text if parent else "")}
    return [span for span in sentences(post.text) if span not in quoted]


def as_units(post: Post, spans: Sequence[Span], chances: Iterable[Sequence[float]]) -> list[Unit]:
    """The spans whose likeliest role, given their chances of each of `ROLES`, is claim or premise."""
    units = []
    for (start, end), row in zip(spans, chances, strict=True):
        best = max(range(len(ROLES)), key=row.__getitem__)
        if role := ROLES[best]:
            name, score = unit_id(post.id, start, end), round(row[best], 3)
            units.append(Unit(id=name, post=post.id, start=start, end=end, role=role, score=score, by=NAME))
    return units
