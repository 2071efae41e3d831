"""The tables of a thread's authors: what each did, the sides they take, and who answers whom."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rejoinder.export.tables.columns import Columns, Row, Table, typed
from rejoinder.export.tables.findings import STATEMENT_COLUMNS, sides_read, statements_of
from rejoinder.insight.sides.people import side_of
from rejoinder.thread import POLARITIES, Post, Thread, has_inferred_parent
from rejoinder.thread.statements import Position, Statement

CAUTION = "A model's labels are often wrong for a single post. Do not use them to judge a person."
TIE_COLUMNS: Columns = typed("long", "replies support attack neutral unjudged inferred sign")

Tie = defaultdict[str, int]
"""The replies of one person to another, by the names in `TIE_COLUMNS`."""


class _Position(NamedTuple):
    side: Position | None
    sure: bool
    checked: bool


def no_tie() -> Tie:
    return defaultdict(int)


def authors_of(thread: Thread) -> dict[str, list[Post]]:
    authors = defaultdict(list)
    for post in thread.posts:
        if post.author:
            authors[post.author].append(post)
    return authors


def ties_of(thread: Thread) -> dict[tuple[str, str], Tie]:
    """By who wrote the replies and who got them. Answering oneself is no tie."""
    author: dict[str | None, str | None] = {post.id: post.author for post in thread.posts}
    ties: dict[tuple[str, str], Tie] = defaultdict(no_tie)
    for post in thread.posts:
        if post.author and (answered := author.get(post.parent)) and answered != post.author:
            tie = ties[post.author, answered]
            tie["replies"] += 1
            tie[post.polarity or "unjudged"] += 1
            tie["inferred"] += has_inferred_parent(post)
    return ties


def tie_values(tie: Tie) -> Row:
    lead = tie["support"] - tie["attack"]
    sign = (lead > 0) - (lead < 0) if tie["unjudged"] < tie["replies"] else None
    return tie["replies"], *(tie[name] for name in POLARITIES), tie["unjudged"], tie["inferred"], sign


def _people(thread: Thread) -> Iterator[Row]:
    authors, themes = authors_of(thread), thread.insight.themes if thread.insight else []
    ranks = {post: rank for rank, theme in enumerate(themes) for post in theme.posts}
    positions = [_positions_on(statement, authors) for statement in statements_of(thread)]
    given: dict[str, Tie] = defaultdict(no_tie)
    received: dict[str, Tie] = defaultdict(no_tie)
    for (source, target), tie in ties_of(thread).items():
        for name, replies in tie.items():
            given[source][name] += replies
            received[target][name] += replies
    is_judged = any(post.polarity for post in thread.posts)

    def tallies(tie: Tie) -> Row:
        return tie["replies"], *((tie["support"], tie["attack"]) if is_judged else (None, None))

    for author, posts in authors.items():
        own = [position[author] for position in positions]
        votes = [post.votes for post in posts if post.votes is not None]
        yield (
            *(thread.id, author, len(posts), sum(votes) if votes else None),
            any(post.parent is None for post in posts),
            [themes[rank].name for rank in sorted({ranks[post.id] for post in posts if post.id in ranks})],
            *((own[0].side, own[0].sure) if own else (None, None)),
            [position.side for position in own],
            *tallies(given[author]),
            *tallies(received[author]),
        )


def _positions(thread: Thread) -> Iterator[Row]:
    authors = authors_of(thread)
    for number, statement in enumerate(statements_of(thread), 1):
        for author, position in _positions_on(statement, authors).items():
            yield thread.id, number, statement.text, author, *position


def _positions_on(statement: Statement, authors: dict[str, list[Post]]) -> dict[str, _Position]:
    sides, sure = sides_read(statement), set(statement.sure)
    checks = {check.post: check.side for check in statement.checks}

    def position(posts: Sequence[Post]) -> _Position:
        if answers := [checks[post.id] for post in posts if post.id in checks]:
            return _Position(answers[-1], sure=True, checked=True)
        side = side_of(posts, sides) if any(post.id in sides for post in posts) else None
        return _Position(side, any(post.id in sure and sides[post.id] == side for post in posts), checked=False)

    return {author: position(posts) for author, posts in authors.items()}


def _network(thread: Thread) -> Iterator[Row]:
    return ((thread.id, *ends, *tie_values(tie)) for ends, tie in ties_of(thread).items())


PEOPLE = Table(
    {
        **typed("string", "thread author"),
        **typed("long", "posts votes"),
        "opened": "boolean",
        "themes": "strings",
        "side": "string",
        "sure": "boolean",
        "sides": "strings",
        **typed("long", "replies_given support_given attacks_given replies_received support_received attacks_received"),
    },
    _people,
    CAUTION,
)
POSITIONS = Table(
    {**STATEMENT_COLUMNS, **typed("string", "author side"), **typed("boolean", "sure checked")}, _positions, CAUTION
)
NETWORK = Table({**typed("string", "thread source target"), **TIE_COLUMNS}, _network, CAUTION)
