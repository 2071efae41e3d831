"""Reddit: the API's listings and `morechildren` replies, and the flat records of Pushshift and Arctic Shift."""

from collections.abc import Iterator
from typing import Any

from rejoinder.errors import InputError
from rejoinder.sources.assembly import Entry, Piece, Stub
from rejoinder.sources.markup import markdown_text, unescape
from rejoinder.sources.plumbing.columns import holds_replies, senses
from rejoinder.sources.times import iso_time
from rejoinder.sources.values import keyword
from rejoinder.thread import Post

PLATFORM = PREFIX = "reddit"

_GONE = {"[deleted]": "deleted", "[removed]": "removed", "[ Removed by Reddit ]": "removed"}


def recognises(record: dict[str, Any]) -> bool:
    if keyword(record.get("kind")) in ("listing", "t1", "t3") and "data" in record:
        return True
    if isinstance(record.get("json"), dict):
        return "data" in record["json"]
    if isinstance(record.get("data"), list):
        return any(isinstance(item, dict) and _is_flat(item) for item in record["data"][:1])
    return _is_flat(record)


def parse(record: dict[str, Any], name: str = "") -> Iterator[Piece]:
    if "json" in record:
        things = record["json"]["data"]["things"]
    elif "kind" in record and "data" in record:
        things = [record]
    else:
        if any(record.get(key) and isinstance(record[key], list) for key in ("comments", "replies")):
            raise InputError("the record holds its replies, unlike the first ones; read the file with --from table")
        yield from map(entry, record["data"] if isinstance(record.get("data"), list) else [record])
        return
    stack = list(reversed(things))
    thread = ""
    stubs = []
    while stack:
        thing = stack.pop()
        kind, data = keyword(thing["kind"]), thing["data"]
        if kind == "listing":
            stack.extend(reversed(data["children"]))
        elif kind == "more":
            stubs.append(data)
        elif kind in ("t1", "t3"):
            found = entry(data, ranked=True)
            thread = str(found.thread)
            yield found
            if data.get("replies"):
                stack.append(data["replies"])
    for stub in stubs:
        # A stub does not name its thread, but the comments beside it do.
        parent = stub["parent_id"]
        ids = tuple(f"t1_{child}" for child in stub["children"])
        yield Stub(f"{PREFIX}-{parent[3:]}" if parent.startswith("t3_") else thread, parent, ids, int(stub["count"]))


def entry(data: dict[str, Any], *, ranked: bool = False) -> Entry:
    """The entry for one comment or submission, as the API or a dump has it."""
    is_comment = "link_id" in data or "body" in data
    own = _bare(data["id"])
    link = _bare(data["link_id"]) if is_comment else own
    field = "body" if is_comment else "selftext"
    rendered = data.get(f"{field}_html")
    escaped = rendered.startswith("&lt;") if rendered else None
    text, gone = comment_text(data.get(field) or data.get("text") or "", escaped)
    title = None if is_comment else (data["title"] if escaped is False else unescape(data["title"])).strip()
    post = Post(
        id=f"t1_{own}" if is_comment else f"t3_{own}",
        parent=_parent(data["parent_id"], link) if is_comment else None,
        author=None if data.get("author") == "[deleted]" else data.get("author"),
        text=text,
        time=iso_time(data.get("created_utc")),
        votes=data.get("score"),
        url=f"https://www.reddit.com/comments/{link}/" + (f"_/{own}/" if is_comment else ""),
        missing=gone,
    )
    total = None if is_comment else data.get("num_comments")
    return Entry(post=post, thread=f"{PREFIX}-{link}", root=f"t3_{link}", title=title, total=total, ranked=ranked)


def comment_text(source: str, escaped: bool | None = None) -> tuple[str, str | None]:
    """The text of a comment's Markdown, and why it is gone, if it is.

    Without raw_json=1 the API escapes every string, and dumps have done both. If `escaped` is None, the text decides.
    """
    if gone := _GONE.get(source.strip()):
        return "", gone
    if escaped is None:
        escaped = "<" not in source and ">" not in source
    return markdown_text(unescape(source) if escaped else source), None


def _is_flat(record: dict[str, Any]) -> bool:
    is_comment = "link_id" in record and "parent_id" in record and "body" in record
    is_submission = "title" in record and "subreddit" in record and ("selftext" in record or "num_comments" in record)
    return "id" in record and (is_comment or is_submission) and not _is_reshaped(record)


def _is_reshaped(record: dict[str, Any]) -> bool:
    """Whether a scraper has nested the replies or renamed the body or author. Such records are read as a table."""
    renamed = {"text"} if "selftext" not in record and "link_id" not in record else set()
    renamed |= {"author"} if "author" not in record or isinstance(record["author"], dict) else set()
    return any(
        renamed & senses(key).keys() or (isinstance(value, list) and holds_replies(key))
        for key, value in record.items()
    )


def _bare(name: str) -> str:
    return name.removeprefix("t1_").removeprefix("t3_")


def _parent(parent: str | int | None, link: str) -> str:
    if isinstance(parent, int):
        # Some months of the dumps give the id as a number instead of in base 36.
        digits = ""
        while parent > 0:
            parent, digit = divmod(parent, 36)
            digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
        parent = digits
    if not parent or parent == link:
        return f"t3_{link}"
    return parent if parent.startswith(("t1_", "t3_")) else f"t1_{parent}"
