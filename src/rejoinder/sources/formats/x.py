"""X: replies of API v2 under both sets of names, twarc2's paged and flat files, v2 arrays, and v1.1 statuses."""

from collections.abc import Iterator, Mapping
from typing import Any

from rejoinder.sources.assembly import Entry, LeftOut
from rejoinder.sources.markup import plain_text, unescape
from rejoinder.sources.plumbing.columns import senses
from rejoinder.sources.times import iso_time
from rejoinder.sources.values import keyword
from rejoinder.thread import Post

PLATFORM = PREFIX = "x"

_V2_KEYS = ("referenced_tweets", "referenced_posts", "public_metrics", "edit_history_tweet_ids")
_INTERACTIONS = ("like_count", "reply_count", "quote_count", "retweet_count", "repost_count")
_REPOST = LeftOut("reposts, whose originals are read where the file has them")


def recognises(record: dict[str, Any]) -> bool:
    if "data" in record:
        first = record["data"][0] if isinstance(record["data"], list) and record["data"] else record["data"]
        return isinstance(first, dict) and _is_v2(first)
    if isinstance(record.get("statuses"), list):
        return "search_metadata" in record or any("id_str" in status for status in record["statuses"][:1])
    is_empty_page = isinstance(record.get("meta"), dict) and "result_count" in record["meta"]
    return is_empty_page or _is_v2(record) or ("id_str" in record and "user" in record)


def parse(record: dict[str, Any], name: str = "") -> Iterator[Entry | LeftOut]:
    if "id_str" in record or "statuses" in record:
        for status in record.get("statuses", [record]):
            yield from [_REPOST] if "retweeted_status" in status else []
            yield _from_v1(status.get("retweeted_status") or status)
        return
    if "data" in record or "meta" in record:
        included = record.get("includes") or {}
        names = {user["id"]: user["username"] for user in included.get("users", ())}
        posts = record.get("data") or []
        posts = posts if isinstance(posts, list) else [posts]
        others = included.get("tweets") or included.get("posts") or ()
    else:
        # A flat file has the posts that one refers to inside it.
        names, posts, others = {}, [record], [other for other in _references(record) if "text" in other]
    reposted = set(map(reposted_id, posts))
    yield from (_REPOST if reposted_id(post) else entry(post, names) for post in posts)
    yield from (entry(post, names, context=post["id"] not in reposted) for post in others if not reposted_id(post))


def reposted_id(post: dict[str, Any]) -> str | None:
    """The post that this one only passes on, with its text cut short."""
    return _referred_to(post, "retweeted")


def entry(post: dict[str, Any], names: Mapping[str, str], *, context: bool = False) -> Entry:
    """The entry for a v2 post. `names` gives usernames by id; other authors go by their id."""
    body = post.get("note_tweet") or post.get("note_post") or post
    metrics = post.get("public_metrics") or {}
    author = (post.get("author") or {}).get("username") or names.get(post.get("author_id", ""), post.get("author_id"))
    parent = _referred_to(post, "repliedto")
    counts = {"interactions": sum(metrics.get(count, 0) for count in _INTERACTIONS)} if metrics else {}
    root = post.get("conversation_id")
    return Entry(
        post=_post(post, post["id"], parent, author, _text(body, "text"), metrics.get("like_count"), counts),
        thread=root and f"{PREFIX}-{root}",
        root=root and str(root),
        replies=metrics.get("reply_count"),
        context=context,
    )


def _from_v1(status: dict[str, Any]) -> Entry:
    body = status.get("extended_tweet") or status
    text = _text(body, "full_text" if "full_text" in body else "text")
    counts = {"interactions": sum(status.get(count) or 0 for count in (*_INTERACTIONS, "favorite_count"))}
    parent, author = status.get("in_reply_to_status_id_str"), status["user"].get("screen_name")
    post = _post(status, status["id_str"], parent, author, text, status.get("favorite_count"), counts)
    return Entry(post=post, replies=status.get("reply_count"))


def _post(
    data: dict[str, Any], own: str, parent: Any, author: Any, text: str, likes: Any, more: dict[str, Any]
) -> Post:
    return Post(
        id=own,
        parent=parent,
        author=author,
        text=text,
        time=iso_time(data.get("created_at")),
        votes=likes,
        url=f"https://x.com/i/status/{own}",
        language=data.get("lang"),
        **more,
    )


def _text(body: dict[str, Any], field: str) -> str:
    text = unescape(body[field])
    for link in (body.get("entities") or {}).get("urls", ()):
        if link.get("url") and link.get("expanded_url"):
            text = text.replace(link["url"], link["expanded_url"], 1)
    return plain_text(text)


def _references(post: dict[str, Any]) -> list[dict[str, Any]]:
    return post.get("referenced_tweets") or post.get("referenced_posts") or []


def _referred_to(post: dict[str, Any], kind: str) -> str | None:
    return next((other["id"] for other in _references(post) if keyword(other["type"]) == kind), None)


def _is_v2(post: dict[str, Any]) -> bool:
    has_own_key = any(key in post for key in _V2_KEYS) or ("author_id" in post and "conversation_id" in post)
    # A table that was made from such posts names the parent in a column.
    return "id" in post and "text" in post and has_own_key and not any("parent" in senses(key) for key in post)
