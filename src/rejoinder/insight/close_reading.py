"""Puts what a reader of whole threads found into the insight. Counts and quotes are worked out as for any label."""

from collections.abc import Mapping
from typing import Any

from rejoinder.insight import analyse, with_themes
from rejoinder.mining.thread_stages import Outline, Placing, Question, StageFailed, ThreadReader, readable_posts
from rejoinder.thread import PERSON, Thread, Tree, voice
from rejoinder.thread.statements import Statement

LEAST_PEOPLE = 3


def read_closely(thread: Thread, reader: ThreadReader) -> Thread:
    """A copy of an analysed thread with the reader's themes, sides and overview. What fails stays as it was."""
    if not (insight := thread.insight):
        return thread
    tree = Tree(thread)
    # Checking a proposed statement must not change the question, or the thread would be paid for again.
    given = [it for it in insight.statements if not (it.proposed and (it.checks or it.by == reader.name))]
    open_ones = [statement.text for statement in given if statement.by not in (None, PERSON)]
    stages = reader.stages(Question(tree, open_ones, propose=all(statement.opening for statement in given)))
    if not stages:
        return thread
    try:
        outline = stages.outline()
        placings = stages.sort(outline)
    except StageFailed as failure:
        return _changed(thread, failures=[f"{reader.name} gave no themes, sides or overview: {failure}"])

    failures = []
    if unread := len(readable_posts(tree)) - len(placings):
        failures.append(f"{reader.name} gave no theme or side for {unread:,} of the posts")
    overview = insight.overview
    try:
        overview = stages.overview(outline, placings)
    except StageFailed as failure:
        failures.append(f"{reader.name} gave no {'new ' if overview else ''}overview: {failure}")

    statements = _with_sides(insight.statements, outline, placings, reader.name)
    thread = _changed(thread, statements=statements, overview=overview, failures=failures)
    themes = _themes(tree, outline, placings)
    if not themes or any(theme.by == PERSON for theme in insight.themes):
        return analyse(thread)
    return with_themes(thread, themes, by=reader.name)


def _themes(tree: Tree, outline: Outline, placings: Mapping[str, Placing]) -> list[tuple[str, list[str]]]:
    found = []
    for place, name in enumerate(outline.themes):
        posts = [post for post, placing in placings.items() if placing.theme == place and post != tree.root.id]
        if len({voice(tree.posts[post]) for post in posts}) >= LEAST_PEOPLE:
            found.append((name, posts))
    return found


def _with_sides(old: list[Statement], outline: Outline, placings: Mapping[str, Placing], llm: str) -> list[Statement]:
    statements = {it.text: it for it in old if it.checks or not it.proposed or it.by != llm}
    asked = set(statements)
    for place, text in enumerate(outline.statements):
        statement = statements.get(text) or Statement(text=text, by=llm, proposed=True)
        sides = {post: placing.sides[place] for post, placing in placings.items()}
        if statement.by not in (None, PERSON):
            statements[text] = statement.model_copy(update={"llm": llm, "llm_sides": sides})
    return [it for it in statements.values() if it.text in asked or {"for", "against"} <= set(it.llm_sides.values())]


def _changed(thread: Thread, **fields: Any) -> Thread:
    return thread.model_copy(update={"insight": thread.insight and thread.insight.model_copy(update=fields)})
