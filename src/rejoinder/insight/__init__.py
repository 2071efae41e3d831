"""What follows from a thread's labels: stance, strength, key points, disputes and concessions."""

from rejoinder.insight.concessions import concessions
from rejoinder.insight.debate import Debate
from rejoinder.insight.disputes import contested, unanswered
from rejoinder.insight.freshness import is_stale, quotes_in, stamped
from rejoinder.insight.key_points import key_points
from rejoinder.insight.sides import recounted
from rejoinder.thread import Thread
from rejoinder.thread.insight import Insight, Stance

__all__ = ["analyse", "insight_of", "quotes_in", "refreshed"]

_DIGITS = 3


def analyse(thread: Thread) -> Thread:
    """Return a copy of a checked thread with its insight worked out afresh, from whatever labels it has."""
    return stamped(thread.model_copy(update={"insight": _worked_out(thread)}))


def refreshed(thread: Thread) -> Thread:
    """The thread itself, or a copy analysed afresh if it was edited since. Every output goes through this."""
    return analyse(thread) if is_stale(thread) else thread


def insight_of(thread: Thread) -> Insight:
    """The thread's stored insight, or a fresh one if it has none that still holds."""
    return refreshed(thread).insight or _worked_out(thread)


def _worked_out(thread: Thread) -> Insight:
    debate = Debate(thread)
    stance = ((post, round(pro, _DIGITS), round(con, _DIGITS)) for post, (pro, con) in debate.stance.items())
    return Insight(
        subject=debate.subject,
        two_sided=debate.two_sided,
        statements=recounted(debate.tree),
        key_points=key_points(debate),
        contested=contested(debate),
        unanswered=unanswered(debate),
        concessions=concessions(debate),
        stance={post: Stance(pro=pro, con=con) for post, pro, con in stance if pro or con},
        strength={unit: round(strength, _DIGITS) for unit, strength in debate.strength.items()},
    )
