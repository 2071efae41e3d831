"""Where someone gave ground."""

import re
from collections import defaultdict
from typing import Literal

import numpy as np

from rejoinder.insight.conventions import awards_delta
from rejoinder.insight.debate import Debate
from rejoinder.insight.excerpts import Excerpt
from rejoinder.insight.terms import gist
from rejoinder.mining.algebra import product
from rejoinder.thread import voice
from rejoinder.thread.insight import Concession

Kind = Literal["delta", "words"]

_WON_OVER = re.compile(
    r"\b(?:i stand corrected|i concede|consider my (?:view|mind) changed"
    r"|you(?:'ve| have)? (?:changed my (?:view|mind)|convinced me|persuaded me))\b"
)
_POLITE = re.compile(
    r"\b(?:you(?:'re| are| were) (?:\w+ly |quite )?(?:right|correct)(?! (?:now|there|next|wing))|point taken"
    r"|(?:fair|good|valid) point|fair enough|that(?:'s| is) fair|i was wrong|my mistake|touch[eé])\b"
)
_NOT_MEANT = re.compile(r"""\b(?:if|not|no|whether|unless|assum\w+|suppos\w+|thinks?(?<!i think)|until)\b|n't\b|["`]""")
_DELTAS = ("delta", "δ", "∆", "&#8710;")


def concessions(debate: Debate) -> list[Concession]:
    """Deltas first, then concessions in words, each in reading order."""
    tree, excerpts = debate.tree, debate.excerpts
    quarrels = defaultdict(set)
    for answers in debate.answers.values():
        for answer in answers:
            if answer.polarity == "attack":
                quarrels[frozenset((voice(answer.post), voice(answer.to)))].add(answer.post.id)
    found, vectors = [], {}
    for post in excerpts.spoken.values():
        if not (parent := tree.parent(post)) or voice(post) == voice(parent):
            continue
        # "Good point" is a concession only between people who were at odds in some other post.
        at_odds = any(other != post.id for other in quarrels.get(frozenset((voice(post), voice(parent))), ()))
        text = _plain(post.text)
        signs = [sign for sign in (_WON_OVER, _POLITE)[: 1 + at_odds] if sign.search(text)]
        if not signs and not any(delta in text for delta in _DELTAS):
            continue
        said = [it for it in excerpts.of(post) if it.sentences == 1 and not it.text.endswith("?")]
        given: list[tuple[Excerpt, Kind]] = [(it, "delta") for it in said if awards_delta(tree, it.text)]
        given += [(it, "words") for sign in signs for it in said if _is_meant(sign, _plain(it.text))]
        if given and (claims := excerpts.of(parent)):
            if parent.id not in vectors:
                vectors[parent.id] = np.array([claim.vector * claim.clarity**0.5 for claim in claims])
            about = gist(post.text, None) + excerpts.direction([parent])
            target = claims[int(product(vectors[parent.id], about[:, None]).argmax())]
            found.append(Concession(reply=excerpts.quote(given[0][0]), target=excerpts.quote(target), kind=given[0][1]))
    return sorted(found, key=lambda concession: concession.kind != "delta")


def _is_meant(sign: re.Pattern[str], sentence: str) -> bool:
    match = sign.search(sentence)
    return bool(match and not _NOT_MEANT.search(re.split("[,;:]", sentence[: match.start()])[-1]))


def _plain(text: str) -> str:
    return text.lower().replace("’", "'").replace("“", '"').replace("”", '"')
