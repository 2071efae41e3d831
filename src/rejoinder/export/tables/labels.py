"""The tables of posts, of units, and of what joins them."""

from collections.abc import Iterator

from rejoinder.export.tables.columns import Columns, Row, Table, typed
from rejoinder.thread import Thread, Tree, has_inferred_parent
from rejoinder.thread.insight import Insight

EDGE_COLUMNS: Columns = {"polarity": "string", "kind": "string", "score": "double", "by": "string"}
_LINK_COLUMNS: Columns = {
    **typed("string", "thread source target"),
    **EDGE_COLUMNS,
    **typed("string", "source_author target_author source_text target_text source_post target_post"),
    "parent_inferred": "boolean",
}


def _posts(thread: Thread) -> Iterator[Row]:
    tree, insight = Tree(thread), thread.insight or Insight()
    themes = {post: (rank, theme.name) for rank, theme in enumerate(insight.themes, 1) for post in theme.posts}
    for post in thread.posts:
        scores, stance = post.scores or {}, insight.stance.get(post.id)
        yield (
            *(thread.id, post.id, post.parent, post.author, post.text, post.polarity),
            *(scores.get("support"), scores.get("attack"), scores.get("neutral")),
            *((stance.pro, stance.con) if stance else (None, None)),
            *(tree.depth[post.id], len(tree.replies[post.id]), post.votes),
            *(post.time, post.url, post.by, post.unjudged, post.missing),
            *(post.parent_by, has_inferred_parent(post), *themes.get(post.id, (None, None))),
        )


def _units(thread: Thread) -> Iterator[Row]:
    posts, strength = {post.id: post for post in thread.posts}, (thread.insight or Insight()).strength
    for unit in thread.units:
        post = posts[unit.post]
        said = thread.id, unit.id, post.id, post.author, post.text[unit.start : unit.end], unit.role
        yield *said, unit.start, unit.end, unit.score, strength.get(unit.id), post.url, unit.by


def _replies(thread: Thread) -> Iterator[Row]:
    posts = {post.id: post for post in thread.posts}
    for post in thread.posts:
        if post.parent is not None:
            parent = posts[post.parent]
            score = post.scores.get(post.polarity) if post.scores and post.polarity else None
            yield (
                *(thread.id, post.id, parent.id, post.polarity, None, score, post.by),
                *(post.author, parent.author, post.text, parent.text, post.id, parent.id, has_inferred_parent(post)),
            )


def _links(thread: Thread) -> Iterator[Row]:
    tree = Tree(thread)
    for link in thread.links:
        source, target = tree.units[link.source], tree.units[link.target]
        post, answered = tree.posts[source.post], tree.posts[target.post]
        yield (
            *(thread.id, source.id, target.id, link.polarity, link.kind, link.score, link.by),
            *(post.author, answered.author, tree.text_of(source), tree.text_of(target), post.id, answered.id),
            post.parent == answered.id and has_inferred_parent(post),
        )


POSTS = Table(
    {
        **typed("string", "thread id parent author text polarity"),
        **typed("double", "p_support p_attack p_neutral p_for_root p_against_root"),
        **typed("long", "depth replies votes"),
        "time": "time",
        **typed("string", "url by unjudged missing parent_by"),
        "parent_inferred": "boolean",
        "theme_rank": "long",
        "theme": "string",
    },
    _posts,
)
UNITS = Table(
    {
        **typed("string", "thread id post author text role"),
        **typed("long", "start end"),
        **typed("double", "score strength"),
        **typed("string", "url by"),
    },
    _units,
)
REPLIES = Table(_LINK_COLUMNS, _replies)
LINKS = Table(_LINK_COLUMNS, _links)
