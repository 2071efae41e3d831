"""What the viewer is given about each statement."""

from typing import Any

from rejoinder.export.summary.digest import Digest, counted, one_line
from rejoinder.export.summary.sides import amount, basis, is_unread, origin, verdict
from rejoinder.insight.sides.people import people_of, side_of
from rejoinder.thread import Post, Tree
from rejoinder.thread.insight import Theme
from rejoinder.thread.statements import CAMPS, Camp, Count, Statement

THEMES_A_SIDE = 3

Data = dict[str, Any]


def sides_data(digest: Digest, tree: Tree) -> Data:
    statements = digest.insight.statements
    people = people_of(tree) if statements else []
    return {
        "statements": [_statement(digest, people, it, it.count) for it in statements if it.count],
        "divisive": [digest.said(claim).text for claim in digest.insight.divisive],
    }


def _statement(digest: Digest, people: list[list[Post]], statement: Statement, count: Count) -> Data:
    data: Data = {"text": statement.text, "origin": origin(statement), "verdict": verdict(count), "sides": []}
    data["checkable"] = not statement.is_labelled
    if is_unread(count):
        return data
    data |= {"basis": basis(statement, count), "people": counted(count.people, "person")}
    data["sides"] = [_side(digest, people, statement, count, camp) for camp in CAMPS]
    if count.for_.value + count.against.value:
        data["share"] = count.share.model_dump(include={"low", "high", "value"} if count.leader else {"low", "high"})
    return data


def _side(digest: Digest, people: list[list[Post]], statement: Statement, count: Count, camp: Camp) -> Data:
    sides, sure = statement.sides, {*statement.sure}
    checked = {check.post for check in statement.checks}
    own = {
        place: [post.id for post in person if sides.get(post.id) == camp]
        for place, person in enumerate(people)
        if side_of(person, sides) == camp
    }
    person_of = {post: place for place, posts in own.items() for post in posts}
    listed = [
        {"posts": posts, "sure": any(post.id in sure or post.id in checked for post in people[place])}
        for place, posts in own.items()
    ]
    themes = [(theme, [post for post in theme.posts if post in person_of]) for theme in digest.insight.themes]
    sizes = [len({person_of[post] for post in posts}) for _, posts in themes]
    largest = sorted(range(len(themes)), key=lambda place: -sizes[place])[:THEMES_A_SIDE]
    quotes = [digest.said(quote) for quote in statement.quotes if sides.get(quote.post) == camp]
    return {
        "side": camp,
        "amount": amount(count, count.for_ if camp == "for" else count.against),
        "people": sorted(listed, key=lambda person: not person["sure"]),
        "quotes": [{"text": said.text, "post": said.quote.post, "unit": said.quote.unit} for said in quotes],
        "themes": [_named(themes[it][0]) for it in largest if sizes[it] > 1],
    }


def _named(theme: Theme) -> Data:
    return {"id": theme.id or theme.posts[0], "name": one_line(theme.name)}
