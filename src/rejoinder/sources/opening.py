"""Threads whose source lacks the post that their comments answer."""

from collections.abc import Iterable, Iterator

from rejoinder.sources.assembly import ABSENT, REPLIED_TO
from rejoinder.sources.markup import plain_text
from rejoinder.sources.options import Options
from rejoinder.thread import Post, Thread

_TITLE_CHARACTERS = 200


def lacks_opening(thread: Thread) -> bool:
    """Whether it has replies to a post that the source does not have."""
    return _root(thread).missing == ABSENT and len(thread.posts) > 1


def opened(threads: Iterable[Thread], options: Options) -> Iterator[Thread]:
    """The threads, with `options.opening` where they have no opening post or only its title."""
    opening = plain_text(options.opening or "")
    lacking = unused = 0
    for thread in threads:
        root = _root(thread)
        is_bare_title = root.text == thread.title and not root.author and not thread.units
        if opening and (not root.text or is_bare_title):
            thread = _with_opening(thread, root, opening)
        elif opening:
            unused += 1
        else:
            lacking += lacks_opening(thread) and not thread.mined
        yield thread
    if lacking:
        which = "The thread lacks its" if lacking == 1 else f"{lacking:,} threads lack their"
        how = "give the question or post with --opening" if lacking == 1 else "give the file of posts too"
        options.on_note(f"{which} opening post, so direct replies to it cannot be judged; {how}")
    if unused:
        which = "the thread has its own" if unused == 1 else f"{unused:,} threads have their own"
        options.on_note(f"The opening post that you gave was not used where {which}")


def _root(thread: Thread) -> Post:
    return next(post for post in thread.posts if post.parent is None)


def _with_opening(thread: Thread, root: Post, opening: str) -> Thread:
    title = opening.partition("\n")[0]
    if len(title) > _TITLE_CHARACTERS:
        title = title[:_TITLE_CHARACTERS].rsplit(" ", 1)[0]
    if root.text:
        title, opening = root.text, opening if opening.startswith(root.text) else f"{root.text}\n\n{opening}"
    filled = root.model_copy(update={"text": opening, "missing": None})
    gaps = [
        gap.model_copy(update={"count": gap.count - 1})
        if gap.reason == REPLIED_TO and gap.count and root.missing == ABSENT
        else gap
        for gap in thread.gaps
    ]
    posts = [filled if post is root else post for post in thread.posts]
    return thread.model_copy(update={"title": title, "posts": posts, "gaps": [gap for gap in gaps if gap.count != 0]})
