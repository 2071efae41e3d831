"""What a table's columns mean."""

import re
from collections.abc import Iterable, Mapping

from rejoinder.errors import InputError

# The usual names of each column, best first, in lower case and without spaces or punctuation.
USUAL_NAMES = {
    "id": "commentid id replyid messageid msgid utteranceid tweetid statusid postid cid",
    "parent": "parent parentid parentcommentid commentparent parentpostid replyto replytoid inreplyto inreplytoid "
    "inreplytostatusid inreplytotweetid repliedto referencedtweetsrepliedtoid",
    "text": "text body fulltext commenttext commentbody commentcontent content comment message textoriginal "
    "textdisplay reply post",
    "thread": "thread threadid conversationid conversation linkid submissionid discussionid topicid storyid videoid "
    "articleid postid",
    "author": "author authorname authorusername username user speaker screenname authordisplayname commentauthor "
    "authorid userid",
    "time": "time createdutc createdat timestamp created datetime publishedat commentdate date",
    "votes": "votes score likes likecount upvotes ups points",
    "title": "title threadtitle",
    "url": "permalink url",
    "language": "language lang",
    "polarity": "polarity",
    "by": "by labelledby",
    "missing": "missing",
}
REQUIRED = ("id", "parent", "text")


def find_columns(header: Iterable[str], given: Mapping[str, str]) -> dict[str, str]:
    """By meaning, the header's name for each column that is there. `given` names come before the usual ones."""
    if unknown := given.keys() - USUAL_NAMES.keys():
        raise InputError(f"{min(unknown)!r} is not a kind of column; choose from {', '.join(USUAL_NAMES)}")
    names = list(header)
    free = {_plain(name): name for name in reversed(names)}
    found = {}
    for meaning, name in given.items():
        if name in names or _plain(name) in free:
            found[meaning] = name if name in names else free[_plain(name)]
    for name in found.values():
        free.pop(_plain(name), None)
    for meaning, usual in USUAL_NAMES.items():
        if meaning not in given and (name := next((name for name in usual.split() if name in free), "")):
            found[meaning] = free.pop(name)
    if "by" in found and "polarity" not in found:
        found.setdefault("author", found.pop("by"))
    return found


def require_columns(header: list[str], given: Mapping[str, str]) -> dict[str, str]:
    """Like `find_columns`, but a needed column that is absent or comes twice is an error."""
    found = find_columns(header, given)
    for meaning in (*REQUIRED, *given):
        if meaning not in found:
            wanted = f"column {given[meaning]!r}" if meaning in given else f"{meaning} column"
            shown = ", ".join(map(repr, header[:20]))[:400]
            raise InputError(f"the table has no {wanted} among {shown}; name it with --{meaning}-column")
        if sum(_plain(name) == _plain(found[meaning]) for name in header) > 1:
            raise InputError(f"two columns are called {found[meaning]!r}; rename or remove one")
    return found


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())
