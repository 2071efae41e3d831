"""The chance that two posts are on the same theme, from their words, their places in the tree and their authors."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from rejoinder.insight.embedding import Vectors, normalised
from rejoinder.insight.network import Network, network
from rejoinder.insight.terms import gist, terms
from rejoinder.mining.algebra import product
from rejoinder.thread import Post, voice

# How much less an ancestor counts in a post's context for each step up.
FADING = 0.6
NEAREST = 5
# The features of all pairs together would take 50 MB.
JUDGED_AT_ONCE = 2000

Places = tuple[NDArray[np.intp], NDArray[np.intp]]


class Affinity:
    """What the networks know of some replies. Each comes after its parent, unless that is the root."""

    def __init__(self, root: Post, posts: Sequence[Post], language: str | None) -> None:
        count, own = len(posts), np.eye(len(posts), dtype=np.float32)
        row = {post.id: place for place, post in enumerate(posts)}
        above, parent = own.copy(), 0 * own
        for place, post in enumerate(posts):
            if post.parent in row:
                above[place] += above[row[post.parent]]
                parent[place, row[post.parent]] = 1
        beside = parent + parent.T
        common, depth = product(above, above.T), above.sum(1)
        branch, distance = np.sign(common), depth[:, None] + depth - 2 * common
        near = _shares(beside + own * beside.sum(1).clip(1))
        around = product(product(near, near), near)
        voices: dict[object, int] = {}
        author = np.array([voices.setdefault(voice(post), len(voices)) for post in (root, *posts)])
        same_author = (author[1:, None] == author[1:]).astype(np.float32)

        read = [terms(post.text, language) for post in (root, *posts)]
        length = np.log1p([len(it.rarity) for it in read[1:]], dtype=np.float32)
        gists = np.array([gist(post.text, language) for post in (root, *posts)])
        directions, weights = normalised(gists), _word_weights([it.rarity for it in read])
        meaning, wording = _likeness(directions), _likeness(normalised(weights))
        self.likeness: Vectors = (meaning[1:, 1:] + 2 * wording[1:, 1:]) / 3
        contexts = [context * length for context in (near, around, above * FADING**distance, branch)]
        of_meaning, of_wording = (
            [it, *(_blend(by, it) for by in contexts)] for it in (meaning[1:, 1:], wording[1:, 1:])
        )
        alone, in_context = (
            np.asarray(it - own * it, np.float32) for it in (self.likeness, (of_meaning[2] + of_wording[2]) / 2)
        )
        to_parent = (parent * self.likeness).sum(1)
        # Along the path between two posts, each reply that is unlike its parent may have changed the subject.
        drift = product(above * parent.sum(1) * np.exp(-4 * to_parent), above.T)
        self._pairs = [
            *of_meaning,
            *of_wording,
            *_in_rank(alone),
            *_in_rank(in_context),
            beside,
            branch,
            above + above.T,
            np.log1p(distance),
            np.log1p(common),
            np.log1p((drift.diagonal()[:, None] + drift.diagonal() - 2 * drift).clip(0)),
            same_author,
            product(product(near, same_author), near.T),
            np.full_like(own, np.log(count)),
            np.full_like(own, (depth == 1).mean()),
        ]
        topic = normalised(directions[1:].sum(0))
        on_subject = product(directions[1:], np.column_stack([directions[0], topic]))
        self._posts = np.column_stack(
            [
                length,
                np.log1p(np.linalg.norm(gists[1:], axis=1)),
                np.log1p(weights[1:].sum(1)),
                np.log([depth, branch.sum(1), above.sum(0), same_author.sum(1)]).T,
                on_subject,
                product(around, on_subject[:, 1:]),
                wording[0, 1:],
                to_parent,
                np.sort(alone)[:, -NEAREST:].mean(1),
                np.sort(in_context * (1 - branch))[:, -NEAREST:].mean(1),
                author[1:] == author[0],
                [post.text.startswith(">") for post in posts],
            ]
        ).astype(np.float32)
        self._manner, self._around = np.array([it.manner for it in read[1:]]), around

    def post_features(self) -> Vectors:
        return np.column_stack([self._posts, self._manner])

    def pair_features(self, substance: Vectors, first: Vectors | None = None) -> Callable[[Places], Vectors]:
        """Gives a row for each pair of places. With a first estimate, it tells also what other posts say of them."""
        posts = np.column_stack([self._posts, substance, product(self._around, substance[:, None])])
        pairs = list(self._pairs)
        if first is not None:
            posts = np.column_stack([posts, np.log(first.mean(1) + 1e-3)])
            first = first + np.diag(first.max(1))
            peers = _shares(first**2)
            joined, alike = product(peers, first), product(peers, self.likeness)
            pairs += [first, _cosines(product(first, first)), _cosines(product(alike, peers.T)), alike + alike.T]
            pairs += [product(joined, peers.T), np.maximum(joined, joined.T), np.minimum(joined, joined.T)]

        def rows(places: Places) -> Vectors:
            one, other = (posts.T[:, place] for place in places)
            return np.concatenate([[pair[places] for pair in pairs], np.minimum(one, other), np.maximum(one, other)]).T

        return rows

    def estimate(self, judge: Network, substance: Vectors, first: Vectors | None = None) -> Vectors:
        """The chance for each pair of posts, with none on the diagonal."""
        every, rows = np.array(np.triu_indices(len(substance), 1)), self.pair_features(substance, first)
        chances = np.zeros_like(self.likeness)
        for one, other in np.array_split(every, every.shape[1] // JUDGED_AT_ONCE + 1, axis=1):
            chances[one, other] = chances[other, one] = judge(rows((one, other)))
        return chances

    def chances(self) -> Vectors:
        """For each pair, by the shipped networks. The first judges whether a post is more than small talk."""
        substance = network("substance")(self.post_features())
        first = self.estimate(network("pairs"), substance)
        return self.estimate(network("pairs_again"), substance, first)


def _word_weights(rarities: Sequence[dict[str, float]]) -> Vectors:
    """For each post, the stems that it shares with another, weighed by their rarity here and in the language."""
    uses = Counter(stem for rarity in rarities for stem in rarity)
    column = {stem: place for place, stem in enumerate(stem for stem, count in uses.items() if count > 1)}
    weights = np.zeros((len(rarities), len(column)), np.float32)
    for row, rarity in zip(weights, rarities, strict=True):
        shared = [stem for stem in rarity if stem in column]
        row[[column[stem] for stem in shared]] = [rarity[stem] for stem in shared]
    return weights * np.log((len(rarities) + 1) / np.array([uses[stem] for stem in column], np.float32))


def _likeness(vectors: Vectors) -> Vectors:
    """The cosine of each pair, less the topic that the replies share. The first row is the root's."""
    said = vectors - vectors[1:].mean(0)
    return _cosines(product(said, said.T))


def _blend(context: Vectors, likeness: Vectors) -> Vectors:
    """The cosines once each post has become a weighted sum of posts."""
    return _cosines(product(product(context, likeness), context.T))


def _cosines(products: Vectors) -> Vectors:
    lengths = np.sqrt(products.diagonal().clip(1e-6))
    cosines: Vectors = products / lengths / lengths[:, None]
    return cosines


def _in_rank(likeness: Vectors) -> list[Vectors]:
    """How far a likeness stands out for each of the two posts, and whether they are like the same others."""
    unusual = (likeness - likeness.mean(1, keepdims=True)) / (likeness.std(1, keepdims=True) + 1e-6)
    return [np.maximum(unusual, unusual.T), np.minimum(unusual, unusual.T), _cosines(product(likeness, likeness))]


def _shares(weights: Vectors) -> Vectors:
    shares: Vectors = weights / weights.sum(1, keepdims=True).clip(1e-6)
    return shares
