"""What a column's name says about it.

A name is read without case, spaces or punctuation, as an optional subject and an attribute: `comment_author_name`,
`postTitle`, `snippet.likeCount`.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

# Levels of an API's JSON that say nothing.
_WRAPPER = (
    "(?:data|node|snippet|toplevelcomment|attributes|fields|legacy|metadata|meta|publicmetrics|metrics|counts|stats"
    "|record|statistics|info|details|edges|items)*"
)
COMMENT = ("comment", "comm", "topcomment")
REPLY = ("reply", "replies")
MESSAGE = ("message", "msg", "tweet", "status", "utterance", "review", "answer", "response")
# In a table of comments, these name what was commented on. A conversation, unlike them, is made of the rows.
PAGE = ("submission", "link", "video", "article", "story", "post", "question", "issue", "proposal", "aweme", "page")
CONVERSATION = ("thread", "conversation", "discussion", "topic", "root", "op")
OPENING = (*CONVERSATION, *PAGE, "parent")

_PERSON = (
    "(?:author|user|commenter|speaker|owner|creator|from|sender|poster|profile|account|member|participant|reviewer"
    "|student|customer|submitter|writer)"
)
# The attributes, best first.
_ATTRIBUTES = {
    "text": "fulltext rawcontent textoriginal text body content(?:raw|encoded|rendered)? rawmessage message "
    "(?:text|body|message|content)(?:content|text|body|plain|raw|markdown|md|display) "
    "(?:text|body|content)html html cooked "
    "kommentar|commentaire|comentario|comentário|commento|reactie|texte|texto|testo|tekst|inhalt|nachricht|mensaje"
    "|комментарий|текст|评论内容|评论|内容|コメント|本文|댓글 caption(?:text)? "
    "argument|statement|opinion|feedback|remarks?|contribution|idea|suggestion|com description",
    "id": "idstr id cid|idcode|guid|uuid|objectid|documentid|restid|pk no|nr|number|structure|key",
    "title": "title subject|headline|titel|titre|titulo|título|sub",
    "author": f"{_PERSON}{{0,2}}(?:screenname|handle|login|uniqueid|acct) {_PERSON}{{1,2}}username "
    f"{_PERSON}{{1,2}}(?:display|full|nick)?name {_PERSON}|by|postedby|createdby|writtenby "
    "autor|auteur|autore|verfasser|benutzer|usuario|автор|用户名|用户|作者 "
    "(?:display|full|nick|your|whatisyour)?name|nameclicktoviewprofile|nom|nombre|uploader|who|person|nick|alias|pseudonym"
    f"|{_PERSON}?firstname "
    f"{_PERSON}{{1,2}}(?:channel)?id(?:str|value)?|respondent(?:id)?",
    "time": "(?:created|date|time)(?:at)?(?:utc|gmt) "
    "(?:created?|creation|published|publish|posted|submitted|sent|recorded|completion)"
    "(?:at|on|date|time|datetime|timestamp)?(?:iso|ms|i)? timestamp(?:ms)?|datetime|timeparsed|dateunixtime|utc "
    "time date(?:created|posted|published)?|datum|fecha|zeitstempel|enddate|startdate",
    "votes": "votes|score|points (?:num|number|numberof|total|n)?"
    "(?:like|upvote|vote|favou?rite|digg|recommend|recommendation|reaction|agree)s?(?:count)?|ups",
    "url": "permalink(?:url)? (?:web|html|input|facebook|source|site|rootcommentable)?url link",
    "language": "language|lang|locale",
}
_TARGET = "(?:comment|post|message|tweet|status)?(?:id|cid|idstr|number)?"
# These take no subject, but for a comment's.
_WHOLE_NAMES = {
    "parent": f"parent{_TARGET} (?:is|in)?(?:reply|replies|replied|response|responds|answers?)to{_TARGET} "
    "referencedtweetsrepliedtoid|referencemessageid|commenton|commentableid|antwortauf|resto",
    "path": "path|ancestry|ancestorpath",
    "depth": "(?:threading|reply)?(?:depth|level) isreply|reply",
    "kind": "(?:data|record|row|item|content|post)?type|kind",
    "count": "(?:num|number|numberof|total|n)?(?:comments?|comms)(?:count|num)?",
    "repost": "isretweet|retweet(?:ed)?(?:tweet|status)?id(?:str)?|referencedtweetsretweetedid",
    "spam": "isspam|approved",
    "polarity": "polarity",
    "by": "by|labelledby",
    "missing": "missing",
    "surname": f"{_PERSON}?(?:lastname|surname)",
}
# What a caller may name.
MEANINGS = ("text", "author", "id", "parent", "thread", "title", "time", "votes", "url", "language")
MEANINGS_OF_LABELS = ("polarity", "by", "missing")

_SUBJECTS = "|".join(sorted((*COMMENT, *REPLY, *MESSAGE, *OPENING), key=len, reverse=True))
# A second subject beside the one that counts, as in comment_post_ID, thread.op.text and replies.commentText.
_OUTER, _INNER = "(?:comment(?=post|thread)|thread(?=op|post))?", "(?:(?<=replies)comment)?"
_SUBJECT = f"{_WRAPPER}{_OUTER}(?:(?P<subject>{_SUBJECTS})s?{_INNER})??{_WRAPPER}"
_BARE_SUBJECT = re.compile(f"{_WRAPPER}(?:your|other|additional)?(?P<subject>{_SUBJECTS})s?")
# Between the usual names of the text and the vague ones.
_BARE_RANK = 15
_SOME_PERSON = re.compile(
    r"(?!.*(?:parent|repl|quot|mention|retweet|last|edit|is|of|by|to))\w{2,12}(user|author)(name)?"
)
_REPLIES = re.compile(r"comment|repl(?:y|ies)|child|answers|responses|kids|messages|posts|thread|discussion")
_POSTS = re.compile(r"post|submission|thread|topic|article|video|stor(y|ies)|question|proposal|issue|item$")
_QUESTION = re.compile(r"[?？]|^q\d+(?![a-z])|^(?:please|why|what|how|tell|describe|explain|any)\b.* ", re.IGNORECASE)


class Sense(NamedTuple):
    """One thing that a name can mean. A lower rank is a likelier name for it."""

    subject: str
    rank: int


@lru_cache(maxsize=4096)
def senses(name: str) -> dict[str, Sense]:
    """What the name can mean, by meaning. Only the column's cells can settle it."""
    squashed = plain(name)
    found = {}
    if len(squashed) > 60:
        return {}
    for meaning, pattern in _patterns().items():
        if match := pattern.fullmatch(squashed):
            found[meaning] = Sense(match["subject"] or "", match.lastindex or 0)
    if squashed in ("parentcomment", "parentpost", "parentmessage"):
        found["text"] = Sense("parent", _BARE_RANK)
    elif squashed != "parent" and (match := _BARE_SUBJECT.fullmatch(squashed)):
        # A column called `post` or `comment` holds either the text or the id.
        found.setdefault("text", Sense(match["subject"], _BARE_RANK))
        if match["subject"] in OPENING:
            found.setdefault("id", Sense(match["subject"], _BARE_RANK))
    if "author" not in found and _SOME_PERSON.fullmatch(squashed):
        found["author"] = Sense("", _BARE_RANK)
    if squashed.endswith("selftext"):
        found["text"] = Sense("submission", 1)
    if "author" in found and found["author"].subject in OPENING and squashed.endswith(f"{found['author'].subject}name"):
        found["title"] = found.pop("author")
    return found


def names_text_alone(name: str) -> bool:
    """Whether the name means a post's text and nothing else, as `body` does and `description` does not."""
    return "text" in senses(name) and senses(name)["text"].rank < _BARE_RANK


@lru_cache(maxsize=4096)
def holds_replies(key: str) -> bool:
    """Whether a list under this key of a post would be its replies."""
    return bool(_REPLIES.search(plain(key)))


def names_posts(name: str) -> bool:
    """Whether a file, sheet or list of this name would hold opening posts."""
    return bool(_POSTS.search(plain(name))) and not re.search("comment|repl|answer|response|message", plain(name))


def is_question(name: str) -> bool:
    return bool(_QUESTION.search(name)) or len(name.split()) > 5


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


@lru_cache(maxsize=1)
def _patterns() -> dict[str, re.Pattern[str]]:
    """A pattern for each meaning, in which the number of the last group that matches is the rank."""
    return {
        meaning: re.compile(f"{before}(?:({names.replace(' ', ')|(')}))")
        for before, table in ((_SUBJECT, _ATTRIBUTES), (f"{_WRAPPER}(?P<subject>comment)??", _WHOLE_NAMES))
        for meaning, names in table.items()
    }
