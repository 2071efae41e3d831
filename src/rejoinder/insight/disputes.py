"""Where people disagreed most, and which attacks were left standing."""

from collections import Counter
from collections.abc import Sequence
from heapq import nlargest
from math import log1p

from rejoinder.insight.debate import Answer, Debate, people
from rejoinder.insight.responses import Response, Responses
from rejoinder.thread import Post, voice
from rejoinder.thread.insight import Dispute, Exchange, Quote

LISTED = 10
# Choosing the words to quote is the costly step, so it is done for only this many of the most promising.
SHORTLIST = 15
REPLIES = 3


def contested(debate: Debate, responses: Responses) -> list[Dispute]:
    """The comments that drew attacks from the most people, at the greatest length, in the words that were attacked."""
    attacks = _attacks(debate)
    length: Counter[str] = Counter()
    for post in reversed(list(debate.tree.walk())):
        length[post.id] = sum(1 + length[attack.post.id] for attack in attacks.get(post.id, ()))

    def heat(post: Post) -> float:
        # Of course the root is contested. It is listed, but last.
        return 0 if post.parent is None else people(attacks[post.id], "attack") + log1p(length[post.id]) / 2

    def shown(found: Sequence[Response]) -> list[Quote]:
        return [debate.excerpts.quote(response.reply) for response in found[:REPLIES]]

    found = []
    for post in nlargest(SHORTLIST, (debate.tree.posts[post] for post in attacks), key=heat):
        if best := max(responses.under(post, "attack"), key=_worth, default=None):
            against = responses.to(best.claim, "attack")
            dispute = Dispute(
                claim=debate.excerpts.quote(best.claim),
                attacks=shown(against),
                supports=shown(responses.to(best.claim, "support")),
                defence=next(iter(shown(responses.to(against[0].reply, "attack"))), None),
                attackers=people(debate.answers[post.id], "attack"),
                supporters=people(debate.answers[post.id], "support"),
                posts=length[post.id],
            )
            found.append((heat(post) * _worth(best), dispute))
    return [dispute for _, dispute in nlargest(LISTED, found, key=lambda pair: pair[0])]


def unanswered(debate: Debate, responses: Responses) -> list[Exchange]:
    """The best attacks that drew no reply, or only agreement from onlookers."""
    tree = debate.tree
    unfetched = {gap.post for gap in tree.thread.gaps}

    def is_open(attack: Answer) -> bool:
        post = attack.post
        replies = (reply for reply in tree.replies[post.id] if voice(reply) != voice(post))
        return (
            post.id not in unfetched
            and all(reply.polarity == "support" and voice(reply) != voice(attack.to) for reply in replies)
            and not people(debate.answers.get(post.id, ()), "attack")
        )

    def weight(attack: Answer) -> float:
        # The last word of a long quarrel is unanswered only because someone tired of it.
        backing = 1 + people(debate.answers.get(attack.post.id, ()), "support")
        return attack.sureness * log1p(backing / (1 + tree.depth[attack.post.id]))

    standing = [attack for attacks in _attacks(debate).values() for attack in attacks if is_open(attack)]
    found = []
    for attack in nlargest(SHORTLIST, standing, key=weight):
        own = [response for response in responses.under(attack.to, "attack") if response.answer is attack]
        if best := max(own, key=_worth, default=None):
            exchange = Exchange(reply=debate.excerpts.quote(best.reply), target=debate.excerpts.quote(best.claim))
            found.append((weight(attack) * _worth(best), exchange))
    return [exchange for _, exchange in nlargest(LISTED, found, key=lambda pair: pair[0])]


def _worth(response: Response) -> float:
    return response.fit * response.claim.clarity


def _attacks(debate: Debate) -> dict[str, list[Answer]]:
    """The attacks on each post. A root that takes no position cannot be disputed."""
    found = {}
    for post, answers in debate.answers.items():
        attacks = [answer for answer in answers if answer.polarity == "attack"]
        if attacks and (debate.two_sided or post != debate.tree.root.id):
            found[post] = attacks
    return found
