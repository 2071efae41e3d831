"""The customs of particular communities. Only a thread of such a community is read by them."""

import re
from collections.abc import Callable
from typing import NamedTuple

from rejoinder.text.code import CODE_BLOCK
from rejoinder.thread import Post, Tree, voice
from rejoinder.thread.statements import Camp

# This many people who open a comment with a vote show that voting is the custom.
_VOTERS = 3

ASKS_FOR_VERDICT = re.compile(r"\b(?:AITAH?|WIBTAH?)\b|\bam I the a(?:ss|\$\$|-)?hole", re.IGNORECASE)
_VERDICT = re.compile(r"\b(?:(?P<pro>NTA|YWNBTA|(?-i:NAH))|YTA|YWBTA|ESH)\b", re.IGNORECASE)
_OPENS_WITH_VERDICT = re.compile(r"\W*(?:NTA|YTA)\b\W*(?:[.!,:\n-]|$)")

_REVIEW = re.compile(
    r"""(?:^|(?<=[.!,;:]\ ))[*_\ ]*
        (?:(?:concept|approach|code|review|tested|untested|strong|weak|soft|light|re|post|merge|still|so)[\ -]+){0,3}
        (?:(?P<pro>(?:re|ut|cr|t|c)?(?-i:ACK)|(?<=concept\ )ack|LGTM)|c?(?-i:NAC?K)|(?<=concept\ )nack)\b(?!['’?])""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_OPENS_WITH_REVIEW = re.compile(r"\W*(?:Concept N?ACK|utACK|NACK)\b")
_POINT = re.compile(r"[*_ ]*(?:(?P<pro>:?\+1|👍)|:?-1|👎)(?![\d%]|[.,]\d)")
_REVIEW_PLATFORMS = ("github", "gitlab", "mail")
_REVIEW_ADDRESS = re.compile(r"/(?:pull|merge_requests)/\d")

_VIEW = re.compile(r"^\W*(?:CMV|change my view|unpopular opinion)\b[\]): -]*|[, ]*\b(?:CMV|change my mind)\W*$", re.I)
# Beside a letter or an operator, Δ is mathematics.
_DELTA = re.compile(r"(?<![`\"'])!delta\b|&#8710;|^[δ∆](?!\w| ?[=<>+*/])|(?<![\w=+*/])(?<![=+*/] )[δ∆][.!]?$", re.I)
_ROBOT = re.compile(r"I am a bot\b|^\W*(?:Confirmed: \d+ delta|\[(?:dead|flagged|deleted|removed)\]$)")


class Custom(NamedTuple):
    """A way of voting on the opening post."""

    statement: Callable[[str], str]
    """From the thread's headline, what the votes are about."""
    vote: Callable[[Tree, Post], Camp | None]
    opener_is_for: bool


def _only_side(pattern: re.Pattern[str], post: Post) -> Camp | None:
    """The side of the votes in the post's own words, if they all agree."""
    own = "\n".join(line for line in CODE_BLOCK.sub("", post.text).split("\n") if line[:1] != ">")
    said = {bool(vote["pro"]) for vote in pattern.finditer(own)}
    return None if len(said) != 1 else "for" if True in said else "against"


def _review(tree: Tree, post: Post) -> Camp | None:
    # Under another comment, or after a quotation, +1 is about that comment.
    point = _POINT.match(post.text) if post.parent == tree.root.id else None
    return _only_side(_REVIEW, post) or (point and ("for" if point["pro"] else "against"))


VERDICTS = Custom(lambda _: "The poster is not in the wrong.", lambda _, post: _only_side(_VERDICT, post), False)
REVIEWS = Custom(lambda headline: f"This proposal should be accepted: {headline}", _review, True)


def custom_of(tree: Tree) -> Custom | None:
    """How people vote here: with the verdicts of "Am I the asshole?", or with the ACK and +1 of code review."""
    thread, replies = tree.thread, tree.replies[tree.root.id]

    def voters(votes: Callable[[Post], object]) -> int:
        return len({voice(post) for post in replies if votes(post)})

    asks = ASKS_FOR_VERDICT.search(f"{thread.title or ''}\n{tree.root.text}")
    if (asks and voters(lambda post: VERDICTS.vote(tree, post))) or (
        voters(lambda post: _OPENS_WITH_VERDICT.match(post.text)) >= max(_VOTERS, len(replies) / 10)
    ):
        return VERDICTS
    if thread.platform in _REVIEW_PLATFORMS:
        is_review = _REVIEW_ADDRESS.search(thread.url or "") or voters(lambda post: _review(tree, post)) >= _VOTERS
    else:
        is_review = voters(lambda post: _OPENS_WITH_REVIEW.match(post.text)) >= _VOTERS
    return REVIEWS if is_review else None


def asks_for_verdict(tree: Tree) -> bool:
    """Whether this is an "Am I the asshole?" thread, where commenters name their side."""
    return custom_of(tree) is VERDICTS


def states_view(text: str) -> bool:
    """Whether the text opens as a Change My View title does."""
    return bool(_VIEW.match(text))


def view_in(headline: str) -> str | None:
    """The view of a headline that invites others to change it, without the invitation."""
    view, invitations = _VIEW.subn("", headline)
    return view if invitations and view else None


def awards_delta(tree: Tree, sentence: str) -> bool:
    """Whether the words say that a view was changed, as they do in Change My View."""
    return bool(_DELTA.search(sentence)) and ("!delta" in sentence.lower() or states_view(tree.root.text))


def is_automatic(post: Post) -> bool:
    """Whether a platform or its robot wrote the text, and no person."""
    return bool(_ROBOT.search(post.text))
