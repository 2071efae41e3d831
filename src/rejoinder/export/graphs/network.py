"""The signed network of who answers whom, as GraphML. One name on one platform is one person in every thread."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from rejoinder.export.graphs.graphml import GraphML
from rejoinder.export.tables.columns import typed
from rejoinder.export.tables.people import CAUTION, TIE_COLUMNS, Tie, authors_of, no_tie, tie_values, ties_of
from rejoinder.thread import Thread

Person = tuple[str, str | None]


def render(threads: Iterable[Thread]) -> Iterator[str]:
    people: dict[Person, Counter[str]] = defaultdict(Counter)
    ties: dict[tuple[Person, Person], Tie] = defaultdict(no_tie)
    for thread in threads:
        for author, posts in authors_of(thread).items():
            people[author, thread.platform].update(posts=len(posts), threads=1)
        for (source, target), tie in ties_of(thread).items():
            for name, replies in tie.items():
                ties[(source, thread.platform), (target, thread.platform)][name] += replies
    keys = {person: f"p{number}" for number, person in enumerate(people, 1)}
    # Layouts take `weight` for a pull, and cannot use one below zero.
    file = GraphML(typed("string", "label platform") | typed("long", "posts threads"), TIE_COLUMNS | {"weight": "long"})
    yield file.head(CAUTION)
    for person, sizes in people.items():
        yield file.node(keys[person], (*person, sizes["posts"], sizes["threads"]))
    for (writer, answered), tie in ties.items():
        ends = keys[writer], keys[answered]
        yield file.edge(",".join(ends), *ends, (*tie_values(tie), tie["replies"]))
    yield file.FOOT
