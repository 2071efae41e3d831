"""The thread document: input, output, training data and corrections are all this one shape."""

from rejoinder.thread.checks import check, parse
from rejoinder.thread.document import (
    KIND_POLARITY,
    PERSON,
    POLARITIES,
    SOURCE,
    Gap,
    Kind,
    Link,
    Polarity,
    Post,
    Provenance,
    Role,
    Side,
    Thread,
    Unit,
    has_inferred_parent,
    is_truth,
    unit_id,
)
from rejoinder.thread.tree import Tree

__all__ = [
    "KIND_POLARITY",
    "PERSON",
    "POLARITIES",
    "SOURCE",
    "Gap",
    "Kind",
    "Link",
    "Polarity",
    "Post",
    "Provenance",
    "Role",
    "Side",
    "Thread",
    "Tree",
    "Unit",
    "check",
    "has_inferred_parent",
    "is_truth",
    "parse",
    "unit_id",
]
