"""What the viewer is given. It holds only what the page shows, so sharing a report shares nothing else."""

from typing import Any

from rejoinder.export.report.overview import overview_data
from rejoinder.export.report.sides import sides_data
from rejoinder.export.summary.ballots import ballots
from rejoinder.export.summary.caveats import caveats, why_unjudged
from rejoinder.export.summary.digest import Digest, Lengths, Said, Section, web_address
from rejoinder.insight import insight_of
from rejoinder.mining.obstacles import obstacles
from rejoinder.thread import PERSON, Link, Post, Thread, Tree, Unit, has_inferred_parent
from rejoinder.thread.insight import Insight, Quote, Theme

VERSION = 1
LENGTHS = Lengths(key_points=10, premises=1, contested=0, unanswered=0, concessions=20)
BALLOTS = 3

Data = dict[str, Any]


def viewer_data(thread: Thread) -> Data:
    """A thread as plain data, with each post holding its units and each unit the links that leave it."""
    digest = Digest(_summarised(thread))
    tree = Tree(digest.thread)
    insight = digest.insight
    sections = {section.kind: section for section in digest.sections(LENGTHS)}
    found = obstacles(tree) if any(post.unjudged for post in thread.posts) else {}

    def whole(post: Post) -> Data:
        cause = post.unjudged and why_unjudged(tree, post, found)
        return viewer_post(post) | _units(tree, post, insight) | _present(unjudged=cause)

    return {
        "version": VERSION,
        "id": thread.id,
        "title": digest.title,
        "url": digest.url,
        "platform": thread.platform,
        "model": thread.mined and thread.mined.model,
        "cautions": caveats(digest.thread),
        "overview": overview_data(digest),
        "ballots": [_section(section, insight) for section in ballots(digest, BALLOTS)],
        "themes": [_theme(theme, digest) for theme in insight.themes if theme.posts],
        "coverage": " ".join(sections["themes"].lines) if "themes" in sections else None,
        **sides_data(digest, tree),
        "sections": [_section(section, insight) for kind, section in sections.items() if kind != "themes"],
        "posts": list(map(whole, thread.posts)),
    }


def _summarised(thread: Thread) -> Thread:
    """The thread with its insight. One that has no labels yet is shown at once, with only its opening post."""
    if thread.insight or thread.units or any(post.polarity for post in thread.posts):
        return thread.model_copy(update={"insight": insight_of(thread)})
    root = next(post for post in thread.posts if post.parent is None)
    subject = Quote(post=root.id, start=0, end=len(root.text)) if root.text.strip() else None
    return thread.model_copy(update={"insight": Insight(subject=subject)})


def viewer_post(post: Post) -> Data:
    """A post without its units, which is all there is to show while its thread is being mined."""
    return _present(
        id=post.id,
        parent=post.parent,
        inferred=has_inferred_parent(post) or None,
        moved=post.parent_by == PERSON or None,
        author=post.author,
        text=post.text,
        time=post.time,
        votes=post.votes,
        url=web_address(post.url),
        missing=post.missing,
        excluded=not post.argumentative or None,
        polarity=post.polarity,
        unjudged=post.unjudged,
        **_certainty(post, post.scores.get(post.polarity) if post.scores and post.polarity else None),
    )


def viewer_changes(before: Data, after: Data) -> Data:
    """What `viewer.merge` needs to get from one result of `viewer_data` to another."""
    old = {post["id"]: post for post in before["posts"]}
    changes = {name: value for name, value in after.items() if name != "posts" and value != before.get(name)}
    changed = [post for post in after["posts"] if old.pop(post["id"], None) != post]
    return changes | {"posts": changed, "removed": list(old)}


def _theme(theme: Theme, digest: Digest) -> Data:
    return _present(
        id=theme.id or theme.posts[0],
        name=theme.name,
        posts=theme.posts,
        people=theme.people,
        disputed=theme.disputed_by,
        quote=theme.quote and _said(digest.said(theme.quote)),
        answer=theme.answer and _said(digest.said(theme.answer, "answer", "attack")),
    )


def _section(section: Section, insight: Insight) -> Data:
    entries = [
        _present(lead=_said(entry.lead), under=list(map(_said, entry.under)), note=entry.note, side=entry.side)
        for entry in section.entries
    ]
    if section.kind == "key_points":
        for entry, point in zip(entries, insight.key_points, strict=False):
            entry["echoes"] = [echo.post for echo in point.echoes]
    return {"kind": section.kind, "heading": section.heading, "entries": entries}


def _said(said: Said) -> Data:
    return _present(text=said.text, post=said.quote.post, unit=said.quote.unit, label=said.label, tone=said.tone)


def _units(tree: Tree, post: Post, insight: Insight) -> Data:
    return _present(units=[_unit(tree, unit, insight) for unit in tree.units_in[post.id]] or None)


def _unit(tree: Tree, unit: Unit, insight: Insight) -> Data:
    answered = unit.role != "premise" and unit.id in tree.links_to
    return _present(
        id=unit.id,
        start=unit.start,
        end=unit.end,
        role=unit.role,
        unlinked=unit.unlinked or None,
        strength=_rounded(insight.strength.get(unit.id)) if answered else None,
        links=[_link(link) for link in tree.links_from.get(unit.id, [])] or None,
        **_certainty(unit, unit.score),
    )


def _link(link: Link) -> Data:
    return _present(target=link.target, polarity=link.polarity, kind=link.kind, **_certainty(link, link.score))


def _certainty(label: Post | Unit | Link, score: float | None) -> Data:
    return {"person": True} if label.by == PERSON else {"score": _rounded(score)}


def _rounded(number: float | None) -> float | None:
    return None if number is None else round(number, 2)


def _present(**fields: Any) -> Data:
    return {name: value for name, value in fields.items() if value is not None}
