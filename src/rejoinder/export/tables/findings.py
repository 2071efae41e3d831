"""The tables of what a thread is about and who is on which side."""

import re
from collections import Counter
from collections.abc import Iterator

from rejoinder.export.summary.sides import verdict
from rejoinder.export.tables.columns import Columns, Row, Table, typed
from rejoinder.insight.sides import counted
from rejoinder.sources.assembly import ABSENT, REPLIED_TO
from rejoinder.sources.times import iso_time
from rejoinder.thread import POLARITIES, Thread, Tree, authors_in, voice
from rejoinder.thread.insight import Insight, Quote
from rejoinder.thread.statements import Count, Estimate, Position, Statement

_SUBREDDIT = re.compile(r"https?://(?:\w+\.)?reddit\.com/r/(\w+)")


def statements_of(thread: Thread) -> list[Statement]:
    """True labels come without a count, so get theirs here."""
    stored = thread.insight.statements if thread.insight else []
    return [counted(Tree(thread), it) if it.is_labelled and not it.count else it for it in stored]


def sides_read(statement: Statement) -> dict[str, Position]:
    """By post id, the side of each post that was read. One that was not has none, and is not "neither"."""
    read: dict[str, Position] = dict.fromkeys([*statement.chances, *statement.llm_sides], "neither")
    return read | statement.sides


def _threads(thread: Thread) -> Iterator[Row]:
    tree, insight = Tree(thread), thread.insight or Insight()
    root, subreddit = tree.root, _SUBREDDIT.match(thread.url or "")
    began = min(filter(None, (iso_time(post.time) for post in thread.posts)), default=None)
    polarities = Counter(post.polarity for post in thread.posts if post.parent is not None)
    statement = next(iter(statements_of(thread)), None)
    count = statement.count if statement else None
    yield (
        *(thread.id, thread.title, thread.url, thread.platform, subreddit and subreddit[1], root.author, began),
        *(root.votes, len(thread.posts), sum(post.missing is not None for post in thread.posts)),
        sum(gap.count or 0 for gap in thread.gaps if gap.reason != REPLIED_TO),
        max(tree.depth.values()),
        *(polarities[polarity] for polarity in (*POLARITIES, None)),
        *(len(thread.units), len(thread.links), root.missing != ABSENT, thread.insight and insight.two_sided),
        len(authors_in(thread.posts)),
        *(insight.themes[0].name if insight.themes else None, statement and statement.text, count and count.leader),
        *(_share(count) if count else [None] * 3),
    )


def _themes(thread: Thread) -> Iterator[Row]:
    tree = Tree(thread)
    for rank, theme in enumerate(thread.insight.themes if thread.insight else (), 1):
        people = theme.people or len({voice(tree.posts[post]) for post in theme.posts})
        sizes = len(theme.posts), people, theme.disputed_by
        yield thread.id, rank, theme.name, *sizes, *_quoted(tree, theme.quote), *_quoted(tree, theme.answer), theme.by


def _statements(thread: Thread) -> Iterator[Row]:
    for number, statement in enumerate(statements_of(thread), 1):
        origin = "llm" if statement.proposed else "opening" if statement.opening else "given"
        row: Row = thread.id, number, statement.text, origin, statement.by, statement.llm
        if count := statement.count:
            row += verdict(count), count.leader, count.rests_on
            row += *_figures(count, count.for_), *_figures(count, count.against), *_share(count)
            row += count.people, count.checks, count.declared, count.declared_for, count.unread
        yield row + (None,) * (len(STATEMENTS.columns) - len(row))


def _sides(thread: Thread) -> Iterator[Row]:
    for number, statement in enumerate(statements_of(thread), 1):
        sides, sure = sides_read(statement), set(statement.sure)
        for post in thread.posts:
            if post.text.strip():
                said = thread.id, number, statement.text, post.id, post.author, sides.get(post.id), post.id in sure
                yield *said, *statement.chances.get(post.id, (None, None))


def _key_points(thread: Thread) -> Iterator[Row]:
    tree = Tree(thread)
    for rank, point in enumerate(thread.insight.key_points if thread.insight else (), 1):
        post, author, text = _quoted(tree, point.quote)
        rebuttal_post, _, rebuttal = _quoted(tree, point.rebuttal)
        reach = point.authors, point.supporters, point.attackers
        yield thread.id, rank, post, point.quote.unit, author, text, point.side, *reach, rebuttal_post, rebuttal


def _quoted(tree: Tree, quote: Quote | None) -> tuple[str | None, str | None, str | None]:
    if quote is None:
        return None, None, None
    post = tree.posts[quote.post]
    return post.id, post.author, post.text[quote.start : quote.end]


def _figures(count: Count, estimate: Estimate) -> tuple[float | None, float, float]:
    """Where the summary gives only a range, so does a table."""
    is_shown = count.leader is not None or estimate.low == estimate.high
    return estimate.value if is_shown else None, estimate.low, estimate.high


def _share(count: Count) -> Row:
    """There is no share of nobody."""
    return _figures(count, count.share) if count.for_.high + count.against.high else (None, None, None)


def _estimated(name: str) -> Columns:
    return typed("double", f"{name} {name}_low {name}_high")


THREADS = Table(
    {
        **typed("string", "thread title url platform subreddit author"),
        "time": "time",
        **typed("long", "votes posts missing unread depth support attack neutral unjudged units links"),
        **typed("boolean", "has_opening two_sided"),
        "people": "long",
        **typed("string", "top_theme statement leader"),
        **_estimated("share_for"),
    },
    _threads,
)
THEMES = Table(
    {
        "thread": "string",
        "theme_rank": "long",
        "theme": "string",
        **typed("long", "posts people disputed_by"),
        **typed("string", "quote_post quote_author quote answer_post answer_author answer by"),
    },
    _themes,
)
STATEMENT_COLUMNS: Columns = {"thread": "string", "statement_number": "long", "statement": "string"}
STATEMENTS = Table(
    {
        **STATEMENT_COLUMNS,
        **typed("string", "origin by llm verdict leader rests_on"),
        **_estimated("people_for"),
        **_estimated("people_against"),
        **_estimated("share_for"),
        **typed("long", "people checks declared declared_for unread"),
    },
    _statements,
)
SIDES = Table(
    {
        **STATEMENT_COLUMNS,
        **typed("string", "post author side"),
        "sure": "boolean",
        **typed("double", "p_for p_against"),
    },
    _sides,
)
KEY_POINTS = Table(
    {
        "thread": "string",
        "rank": "long",
        **typed("string", "post unit author text side"),
        **typed("long", "authors supporters attackers"),
        **typed("string", "rebuttal_post rebuttal"),
    },
    _key_points,
)
