"""What follows from a thread's labels: themes, sides, key points, disputes and concessions."""

from collections.abc import Iterable

from rejoinder.insight.concessions import concessions
from rejoinder.insight.debate import Debate
from rejoinder.insight.disputes import contested, unanswered
from rejoinder.insight.freshness import is_stale, quotes_in, stamped
from rejoinder.insight.key_points import key_points
from rejoinder.insight.responses import Responses
from rejoinder.insight.sides.quotes import divisive, with_quotes
from rejoinder.insight.stance import stances
from rejoinder.insight.strength import strengths
from rejoinder.insight.themes import themes
from rejoinder.mining.thread_stages import readable_posts
from rejoinder.thread import Thread
from rejoinder.thread.insight import Insight, Stance, Theme

__all__ = ["analyse", "insight_of", "quotes_in", "refreshed", "with_themes"]

_DIGITS = 3


def analyse(thread: Thread, *, previous: Thread | None = None) -> Thread:
    """Return a copy of a checked thread with its insight worked out afresh, from whatever labels it has.

    Args:
        previous: An earlier state of the thread, whose themes are carried on. By default it is the thread itself.
    """
    return stamped(thread.model_copy(update={"insight": _worked_out(thread, previous)}))


def with_themes(thread: Thread, named: Iterable[tuple[str, Iterable[str]]], *, by: str) -> Thread:
    """Return an analysed copy whose themes have these names and post ids. Later analyses keep them."""
    given = [Theme(name=name, posts=list(posts), by=by) for name, posts in named]
    insight = (thread.insight or Insight()).model_copy(update={"themes": given})
    return analyse(thread.model_copy(update={"insight": insight}))


def refreshed(thread: Thread) -> Thread:
    """The thread itself, or a copy analysed afresh if it was edited since. Every output goes through this."""
    return analyse(thread) if is_stale(thread) else thread


def insight_of(thread: Thread) -> Insight:
    """The thread's stored insight, or a fresh one if it has none that still holds."""
    return refreshed(thread).insight or _worked_out(thread)


def _worked_out(thread: Thread, previous: Thread | None = None) -> Insight:
    debate = Debate(thread)
    stance = ((post, round(pro, _DIGITS), round(con, _DIGITS)) for post, (pro, con) in stances(debate.tree).items())
    responses = Responses(debate)
    disputes = contested(debate, responses)
    found, grouped_at = themes(debate, responses, previous or thread)
    earlier = (previous or thread).insight or Insight()
    return Insight(
        subject=debate.subject,
        two_sided=debate.two_sided,
        overview=earlier.overview and earlier.overview.within({it.id: it.text for it in readable_posts(debate.tree)}),
        failures=earlier.failures,
        statements=[with_quotes(debate, statement) for statement in debate.counted],
        divisive=divisive(debate, disputes),
        themes=found,
        themes_from=grouped_at,
        key_points=key_points(debate, responses),
        contested=disputes,
        unanswered=unanswered(debate, responses),
        concessions=concessions(debate),
        stance={post: Stance(pro=pro, con=con) for post, pro, con in stance if pro or con},
        strength={unit: round(strength, _DIGITS) for unit, strength in strengths(debate.tree).items()},
    )
