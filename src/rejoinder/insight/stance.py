"""Each post's stance toward the root, by the chain of polarities above it. Chains drift, so nothing counts these."""

from rejoinder.insight.conventions import custom_of
from rejoinder.thread import PERSON, Post, Tree, is_truth

# Whoever attacks an opponent of the root is not always its friend, so every step down leaves some doubt.
CARRIED = 0.9

Chances = tuple[float, float]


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
    custom = custom_of(tree)
    for post in tree.walk():
        if post.parent is not None:
            pro, con = found[post.parent]
            support, attack = chances(post) if post.polarity else _by_links(tree, post)
            kept = 1.0 if post.parent == tree.root.id else CARRIED
            carried = kept * (pro * support + con * attack), kept * (pro * attack + con * support)
            vote = custom.vote(tree, post) if custom and not (post.polarity and is_truth(post)) else None
            found[post.id] = (float(vote == "for"), float(vote == "against")) if vote else carried
    return found


def _by_links(tree: Tree, post: Post) -> Chances:
    """Some corpora label only links. The shares of those to the parent stand in for a polarity."""
    links = (link for unit in tree.units_in[post.id] for link in tree.links_from.get(unit.id, ()))
    said = [link.polarity for link in links if is_truth(link) and tree.units[link.target].post == post.parent]
    return said.count("support") / max(len(said), 1), said.count("attack") / max(len(said), 1)
