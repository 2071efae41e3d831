"""YouTube comments, from the Data API, yt-dlp's `.info.json` or youtube-comment-downloader."""

from collections.abc import Iterator
from typing import Any

from rejoinder.sources.assembly import Entry, assemble, told_apart
from rejoinder.sources.markup import html_text, plain_text
from rejoinder.sources.plumbing.inputs import Input
from rejoinder.sources.tabular.cells import whole_number
from rejoinder.sources.times import iso_time
from rejoinder.sources.values import keyword
from rejoinder.thread import Post, Thread

PLATFORM = PREFIX = "youtube"

_ROOT = "video"


def claims(source: Input) -> bool:
    return any(_is_api(record) or _is_yt_dlp(record) or _downloaded(record) for record in source.objects())


def read(source: Input) -> Iterator[Entry | Thread]:
    unnamed: list[Entry] = []
    for record in source.records():
        with source.at(record.place):
            if _is_api(record.value):
                yield from _from_api(record.value)
            elif _is_yt_dlp(record.value):
                yield from _from_yt_dlp(record.value)
            else:
                comments = record.value.get("comments", [record.value])
                unnamed += [_from_downloader(comment, f"{PREFIX}-{source.stem}") for comment in comments]
        source.check_size(len(unnamed))
    if unnamed:
        yield told_apart(assemble(unnamed, PLATFORM))


def _is_api(record: dict[str, Any]) -> bool:
    snippet = record.get("snippet")
    is_thread = isinstance(snippet, dict) and "topLevelComment" in snippet
    return is_thread or str(record.get("kind")).startswith(("youtube#comment", "youtube#video"))


def _is_yt_dlp(record: dict[str, Any]) -> bool:
    return "id" in record and "title" in record and ("extractor" in record or "extractor_key" in record)


def _downloaded(record: dict[str, Any]) -> bool:
    first = record["comments"][0] if isinstance(record.get("comments"), list) and record["comments"] else record
    return isinstance(first, dict) and {"cid", "text", "votes"} <= first.keys()


def _from_api(record: dict[str, Any]) -> Iterator[Entry]:
    for item in record.get("items", [record]):
        snippet = item["snippet"]
        if "title" in snippet:
            about = (snippet.get("channelTitle"), snippet.get("description"), snippet.get("publishedAt"))
            total = (item.get("statistics") or {}).get("commentCount")
            yield _video(item["id"], snippet["title"], *about, _watch(item["id"]), total)
            continue
        top = snippet.get("topLevelComment", item)
        video = snippet.get("videoId") or top["snippet"].get("videoId")
        for comment in (top, *(item.get("replies") or {}).get("comments", ())):
            said = comment["snippet"]
            text = said.get("textOriginal") or html_text(said.get("textDisplay"))
            parent = said.get("parentId") or (None if comment is top else top["id"])
            about = (said.get("authorDisplayName"), text, said.get("publishedAt"))
            post = _comment(comment["id"], parent, *about, said.get("likeCount"), video and _watch(video))
            replies = snippet.get("totalReplyCount") if comment is top else None
            yield Entry(post=post, thread=f"{PREFIX}-{video}" if video else None, root=_ROOT, replies=replies)


def _from_yt_dlp(info: dict[str, Any]) -> Iterator[Entry]:
    is_youtube = str(info.get("extractor") or info["extractor_key"]).lower().startswith("youtube")
    url = _watch(info["id"]) if is_youtube else None
    about = (info.get("uploader"), info.get("description"), info.get("timestamp"))
    video = _video(info["id"], info["title"], *about, url or info.get("webpage_url"), info.get("comment_count"))
    yield video
    for comment in info.get("comments") or ():
        parent = None if keyword(comment.get("parent")) == "root" else comment.get("parent")
        about = (comment.get("author"), comment.get("text") or html_text(comment.get("html")), comment.get("timestamp"))
        post = _comment(comment["id"], parent, *about, comment.get("like_count"), url)
        # Times are worked out from "2 days ago", so the file's order is better.
        yield Entry(post=post, thread=video.thread, root=_ROOT, ranked=True)


def _from_downloader(comment: dict[str, Any], thread: str) -> Entry:
    parent, votes = comment["cid"].rpartition(".")[0], str(comment.get("votes") or 0)
    likes = int(votes) if votes.isdecimal() else whole_number(votes)
    post = _comment(comment["cid"], parent, comment.get("author"), comment["text"], comment.get("time_parsed"), likes)
    return Entry(post=post, thread=thread, root=_ROOT, ranked=True)


def _watch(video: str) -> str:
    return f"https://www.youtube.com/watch?v={video}"


def _video(video: str, title: str, author: Any, text: Any, time: Any, url: str | None, total: Any) -> Entry:
    post = Post(id=_ROOT, parent=None, author=author, text=plain_text(text or ""), time=iso_time(time), url=url)
    return Entry(post=post, thread=f"{PREFIX}-{video}", root=_ROOT, title=title, total=total)


def _comment(own: str, parent: Any, author: Any, text: Any, time: Any, likes: Any, url: str | None = None) -> Post:
    return Post(
        id=own,
        parent=parent or _ROOT,
        # A reply names the top comment, whomever it answers. Its id holds that one's before a dot.
        within=parent if parent and "." not in str(parent) else None,
        author=author or None,
        text=plain_text(text.replace("\u200b", "")).replace("@@", "@"),
        time=iso_time(time),
        votes=likes,
        url=f"{url}&lc={own}" if url else None,
    )
