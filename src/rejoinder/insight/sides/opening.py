"""The position that an opening post takes, if it takes one. News, questions and stories take none."""

import re

from rejoinder.insight.conventions import custom_of, view_in
from rejoinder.text.language import foreign_language
from rejoinder.text.sentences import sentences
from rejoinder.thread import PERSON, Tree
from rejoinder.thread.statements import MAX_STATEMENT_CHARACTERS

_ASKS_OR_REPORTS = re.compile(
    r"""^\W*(?:(?:Ask|Show|Launch|Tell)\ HN|TIL|ELI5|how|what|when|which|who|where)\b|\?
        |\b(?:what|how|why)\ (?:you|we)\b
        |\b(?:says?|said|rules|finds|warns|claims|tells|urges|orders|judge|study|reports?)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_TAKES_POSITION = re.compile(
    r"""\b(?:should(?:n['’]t)?|must(?!-)|ought|needs\ to|considered\ harmful|(?:it['’]s|it\ is)\ time\ (?:to|for)
        |(?:is|are|was|were)(?:n['’]t)?\ (?:(?:not|no|an?|the|so|too|still|just|\w+ly)\ ){0,3}
         (?:bad|good|best|worst|better|worse|wrong|dead|dying|broken|evil|harmful|mistake|scam|myth|lie|unfair|useless
            |underrated|overrated|terrible|awful|great|stupid|dangerous|pointless|failure|disaster|waste|worth|future
            |killing|ruining|destroying)|sucks)\b
        |^(?:ban|stop|abolish|don['’]t|do\ not|never|(?:let['’]s|please)\ (?:stop|ban|not|don['’]t)
            |the\ case\ (?:for|against)|in\ defen[cs]e\ of|(?:we|you)\ (?:don['’]t\ )?need)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_TAGS = re.compile(r"(?: (?:\(\d{4}\)|\[\w+\]))+$")


def opening_position(tree: Tree) -> str | None:
    """The statement to count sides on when nobody has named one."""
    root, replies, title = tree.root, tree.replies[tree.root.id], tree.thread.title or ""
    if not replies or not root.argumentative:
        return None
    headline = _TAGS.sub("", " ".join(title.split())[: 2 * MAX_STATEMENT_CHARACTERS]) or _first_sentence(root.text)
    if custom := custom_of(tree):
        return custom.statement(headline)[:MAX_STATEMENT_CHARACTERS]
    if tree.thread.platform == "kialo" and all(reply.by == PERSON for reply in replies):
        position = _first_sentence(root.text.removeprefix(title)) or headline
    elif _TAKES_POSITION.search(headline) and not _ASKS_OR_REPORTS.search(headline):
        position = view_in(headline) or headline
    else:
        position = view_in(headline) or ""
    return position if 0 < len(position) <= MAX_STATEMENT_CHARACTERS and not foreign_language(root) else None


def _first_sentence(text: str) -> str:
    first = next(sentences(text[: 2 * MAX_STATEMENT_CHARACTERS]), None)
    return " ".join(text[first.start : first.end].split()) if first else ""
