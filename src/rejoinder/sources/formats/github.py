"""GitHub's issues, pull requests and discussions, as the REST API, GraphQL, `gh --json` and backups give them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any
from zlib import crc32

from rejoinder.sources.assembly import Entry
from rejoinder.sources.markup import markdown_text
from rejoinder.sources.times import iso_time
from rejoinder.sources.values import identifier
from rejoinder.thread import SOURCE, Post

PLATFORM = PREFIX = "github"

_ROOT = "opening"
_ADDRESS = re.compile(r"(?:/([\w.-]+)/([\w.-]+))?/(issues|pulls?|discussions)/(\d+)(?=$|[/#?])")
_in_address = lru_cache(maxsize=64)(_ADDRESS.search)
_ADDRESS_KEYS = ("issue_url", "pull_request_url", "html_url", "url")
_ANCHOR = re.compile(r"#(issuecomment-|discussion_r|r|pullrequestreview-|discussioncomment-)(\d+)$")
# Comments, reviews and comments on code are numbered apart.
_ID_PREFIXES = {"discussion_r": "r", "r": "r", "pullrequestreview-": "review"}
_WRAPPERS: tuple[str, ...] = ("data", "repository", "issue", "pull", "pullRequest", "discussion", "issues")
_WRAPPERS += ("pullRequests", "discussions", "items", "nodes", "edges", "node")
_LISTS: tuple[str, ...] = ("comments", "replies", "reviews", "reviewThreads", "events", "timeline", "timelineItems")
_LISTS += (
    "review_comments",
    "comment",
    "comment_data",
    "comment_regular_data",
    "review_data",
    "nodes",
    "edges",
    "node",
)
_OWN_KEYS = ("issue_url", "pull_request_url", "author_association", "authorAssociation", "reactionGroups")
_HIDDEN = re.compile(r"(```.*?```|`[^`\n]*`)|<!--(?:(?!<!--).)*?-->", re.DOTALL)


def recognises(record: dict[str, Any]) -> bool:
    if "event" in record and ("node_id" in record or _has_login(record.get("actor"))):
        return True
    first = next(_unwrapped(record), record)
    return _is_githubs(first) or any(_is_githubs(comment) for comment, _ in _comments(first))


def parse(record: dict[str, Any], name: str = "") -> Iterator[Entry]:
    # A backup has the issue beside its comments, and everything else has it around them.
    beside = next((record[key] for key in ("issue", "pull") if isinstance(record.get(key), dict)), None)
    for item in [record] if beside or _is_post(record) else list(_unwrapped(record)) or [record]:
        opening = beside or (item if _is_opening(item) else None)
        comments = list(_comments(item)) + [(item, None)] * (_is_post(item) and item is not opening)
        if opening or comments:
            thread, is_flat = _thread([*filter(None, [opening]), *(comment for comment, _ in comments)], name)
            if opening:
                yield _opening(opening, thread, is_flat)
            yield from (_comment(comment, above, thread, is_flat) for comment, above in comments if _has_say(comment))


def _is_post(item: dict[str, Any]) -> bool:
    return "body" in item and any(key in item for key in ("user", "author", "actor", "title"))


def _is_opening(item: dict[str, Any]) -> bool:
    return "title" in item or ("body" in item and "comments" in item)


def _has_login(person: object) -> bool:
    return isinstance(person, dict) and "login" in person


def _is_githubs(item: dict[str, Any]) -> bool:
    has_login = _has_login(item.get("user") or item.get("author"))
    has_shape = "number" in item or "createdAt" in item or bool(_place(item))
    return _is_post(item) and (any(key in item for key in _OWN_KEYS) or (has_login and has_shape))


def _inside(item: dict[str, Any], keys: tuple[str, ...]) -> Iterator[tuple[str, dict[str, Any]]]:
    for key in filter(item.__contains__, keys):
        value = item[key]
        if isinstance(value, dict | list):
            yield from ((key, it) for it in (value if isinstance(value, list) else [value]) if isinstance(it, dict))


def _unwrapped(record: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The issues in a page of search results or a GraphQL reply."""
    for _, item in () if "title" in record else _inside(record, _WRAPPERS):
        yield from [item] if "title" in item or "comments" in item else _unwrapped(item)


def _comments(item: dict[str, Any], above: str | None = None) -> Iterator[tuple[dict[str, Any], str | None]]:
    """Every comment inside an item, with the id of the one in whose replies it is listed."""
    for key, inner in _inside(item, _LISTS):
        listed_under = _id(item) if key == "replies" else above
        if _is_post(inner):
            yield inner, listed_under
        yield from _comments(inner, listed_under)


def _place(item: dict[str, Any]) -> re.Match[str] | None:
    addresses = (item[key].partition("#")[0] for key in _ADDRESS_KEYS if isinstance(item.get(key), str))
    return next(filter(None, map(_in_address, addresses)), None)


def _thread(items: list[dict[str, Any]], name: str) -> tuple[str, bool]:
    """The thread's id, and whether it is flat. Only discussions have a button for replying."""
    if place := next(filter(None, map(_place, items)), None):
        return "-".join(filter(None, (PREFIX, *place.group(1, 2, 4)))).lower(), place[3] != "discussions"
    is_discussion = any("replies" in item or "discussion_id" in item for item in items)
    # Comments that come one by one, with no address, are of one thread.
    first = items[0]
    known = (identifier(first.get("number")), first.get("title") or (len(items) > 1 and first.get("body")))
    return f"{PREFIX}-{name}-{_checksum(known)}", not is_discussion


def _opening(item: dict[str, Any], thread: str, is_flat: bool) -> Entry:
    counts = [count for key in ("comments", "review_comments") if isinstance(count := item.get(key), int)]
    post = _post(item, _ROOT, None)
    title = item.get("title", "").strip()
    return Entry(post=post, thread=thread, root=_ROOT, title=title, total=sum(counts), flat=is_flat)


def _has_say(item: dict[str, Any]) -> bool:
    """A review that only holds comments on code, or only approves, has no text."""
    return bool(item["body"]) or "state" not in item


def _comment(item: dict[str, Any], above: str | None, thread: str, is_flat: bool) -> Entry:
    # A reply names the first comment of its group, whichever one it answers.
    if first := identifier(item.get("in_reply_to_id")):
        above = f"r{first}"
    elif first := identifier(item.get("parent_id")):
        above = str(first)
    post = _post(item, _id(item), above or _ROOT)
    post.within = above
    if "diff_hunk" in item or "diffHunk" in item:
        post.parent_by = None if above else SOURCE
    elif is_flat and _is_bot(item):
        post.argumentative = False
    return Entry(post=post, thread=thread, root=_ROOT, flat=is_flat, replies=item.get("child_comment_count"))


def _id(item: dict[str, Any]) -> str:
    if anchor := _ANCHOR.search(item.get("html_url") or item.get("url") or ""):
        return _ID_PREFIXES.get(anchor[1], "") + anchor[2]
    kind = "review" if "state" in item else "r" if "pull_request_url" in item or "diff_hunk" in item else ""
    return kind + str(identifier(item.get("id")) or _checksum((_time(item), item.get("body"))))


def _checksum(value: object) -> str:
    return f"{crc32(ascii(value).encode()):08x}"


def _is_bot(item: dict[str, Any]) -> bool:
    person = _person(item)
    return "Bot" in (person.get("type"), person.get("__typename")) or person.get("login") == "github-actions"


def _person(item: dict[str, Any]) -> dict[str, Any]:
    person = item.get("user") or item.get("author") or item.get("actor") or {}
    return person if isinstance(person, dict) else {"login": person}


def _time(item: dict[str, Any]) -> str | None:
    return iso_time(next(filter(None, map(item.get, ("created_at", "createdAt", "submitted_at", "submittedAt"))), None))


def _votes(item: dict[str, Any]) -> int | None:
    if isinstance(reactions := item.get("reactions"), dict) and "+1" in reactions:
        return int(reactions["+1"] - reactions.get("-1", 0))
    if "reactionGroups" not in item:
        return item.get("upvoteCount")
    counts = {it["content"]: (it.get("users") or it["reactors"])["totalCount"] for it in item["reactionGroups"] or ()}
    return int(counts.get("THUMBS_UP", 0) - counts.get("THUMBS_DOWN", 0))


def _post(item: dict[str, Any], own: str, parent: str | None) -> Post:
    body, author = item.get("body") or "", _person(item).get("login")
    return Post(
        id=own,
        parent=parent,
        # Every deleted account is "ghost".
        author=None if author == "ghost" else author or None,
        text=markdown_text(_HIDDEN.sub(lambda found: found[1] or "", body) if "<!--" in body else body),
        time=_time(item),
        votes=_votes(item),
        url=item.get("html_url") or (item.get("url") if "node_id" not in item else None),
    )
