"""Each post's stance toward the root, and whether the root has two sides at all."""

import re

from rejoinder.thread import PERSON, Post, Tree, is_truth
from rejoinder.thread.insight import Camp

# Whoever attacks an opponent of the root is not always its friend, so every step down leaves some doubt.
CARRIED = 0.9
# How far one side's chance must exceed the other's for a post to be put on that side.
CLEAR_LEAD = 0.4
SIDED_SHARE = 0.4

Chances = tuple[float, float]

_VERDICT = re.compile(r"\b(?:(NTA|YWNBTA)|YTA|YWBTA|ESH)\b", re.IGNORECASE)
ASKS_FOR_VERDICT = re.compile(r"\b(?:AITAH?|WIBTAH?)\b|\bam I the a(?:ss|-)?hole", re.IGNORECASE)
_STATES_VIEW = re.compile(r"\W*(?:CMV|change my view|unpopular opinion)\b", re.IGNORECASE)
_ASKS_OR_ANNOUNCES = re.compile(r"\W*(?:Ask|Show|Launch|Tell) HN\b|.*\?\W{0,3}$", re.IGNORECASE)
_REPORTS = re.compile(r"\b(?:says?|said|rules|finds|warns|claims|tells|urges|orders)\b|^(?:how|what|when)\b", re.I)
_TAKES_POSITION = re.compile(
    r"""\b(?:should(?:n['’]t)?|must|ought|considered\ harmful|(?:it['’]s|it\ is)\ time|the\ case\ (?:for|against)
        |in\ defen[cs]e\ of|(?:we|you)\ (?:don['’]t\ )?need|(?:better|worse)\ than
        |(?:is|are|was|were)(?:n['’]t|\ not)?\ (?:an?\ |the\ )?
         (?:bad|good|best|worst|wrong|dead|broken|evil|harmful|mistake|scam|myth|unfair|useless|over|underrated
            |overrated))\b
        |^(?:ban|stop|abolish|don['’]t|do\ not|never|let['’]s|please)\b""",
    re.IGNORECASE | re.VERBOSE,
)


def chances(post: Post) -> Chances:
    """The chances that a post supports and attacks its parent. A neutral or unjudged one does neither."""
    if post.polarity not in ("support", "attack"):
        return 0.0, 0.0
    # Scores beside a person's label are the model's, which the person overruled.
    if post.scores and post.by != PERSON and post.polarity in post.scores:
        support, attack = post.scores.get("support", 0.0), post.scores.get("attack", 0.0)
        total = max(support + attack, 1.0)
        return support / total, attack / total
    return (1.0, 0.0) if post.polarity == "support" else (0.0, 1.0)


def stances(tree: Tree) -> dict[str, Chances]:
    """By post id, the chances of being for and against the root."""
    found = {tree.root.id: (1.0, 0.0)}
    judging = asks_for_verdict(tree)
    for post in tree.walk():
        if post.parent is not None:
            pro, con = found[post.parent]
            support, attack = chances(post) if post.polarity else _by_links(tree, post)
            kept = 1.0 if post.parent == tree.root.id else CARRIED
            carried = kept * (pro * support + con * attack), kept * (pro * attack + con * support)
            found[post.id] = (judging and not is_truth(post) and declared(post)) or carried
    return found


def camp(stance: Chances) -> Camp | None:
    """The side that a post is on, if that is clear."""
    lead = stance[0] - stance[1]
    return None if abs(lead) < CLEAR_LEAD else "for" if lead > 0 else "against"


def asks_for_verdict(tree: Tree) -> bool:
    """Whether this is an "Am I the asshole?" thread, where commenters name their side."""
    first = tree.replies[tree.root.id][:20]
    return bool(ASKS_FOR_VERDICT.search(tree.root.text)) or sum(bool(declared(post)) for post in first) >= 3


def states_view(text: str) -> bool:
    """Whether the text opens as a Change My View title does."""
    return bool(_STATES_VIEW.match(text))


def is_two_sided(tree: Tree, stance: dict[str, Chances]) -> bool:
    """Whether the root takes a position and its replies take sides on it. News, questions and links do not."""
    judged = [post for post in tree.replies[tree.root.id] if post.polarity or any(stance[post.id])]
    if not judged:
        return False
    title = (tree.thread.title or "").strip()
    text = tree.root.text.strip()
    if asks_for_verdict(tree) or states_view(title or text):
        return True
    if sum(any(stance[post.id]) for post in judged) < SIDED_SHARE * len(judged):
        return False
    if all(is_truth(post) for post in judged):
        return True
    if _ASKS_OR_ANNOUNCES.match(title or text.partition("\n")[0]):
        return False
    if title and _TAKES_POSITION.search(title) and not _REPORTS.search(title):
        return True
    body = [word for word in text.removeprefix(title).split() if "://" not in word]
    return len(body) >= (20 if title else 3)


def _by_links(tree: Tree, post: Post) -> Chances:
    """Some corpora label only links. The shares of those to the parent stand in for a polarity."""
    links = (link for unit in tree.units_in[post.id] for link in tree.links_from.get(unit.id, ()))
    said = [link.polarity for link in links if is_truth(link) and tree.units[link.target].post == post.parent]
    return said.count("support") / max(len(said), 1), said.count("attack") / max(len(said), 1)


def declared(post: Post) -> Chances | None:
    """The side of the post's own verdict, such as NTA, if it gives just one."""
    said = {
        bool(verdict[1]) for line in post.text.split("\n") if line[:1] != ">" for verdict in _VERDICT.finditer(line)
    }
    return None if len(said) != 1 else (1.0, 0.0) if True in said else (0.0, 1.0)
