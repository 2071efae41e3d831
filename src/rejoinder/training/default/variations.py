"""Threads made from other threads, to learn more from the same text."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from rejoinder.evaluation.truth import group_of
from rejoinder.text.sentences import sentences
from rejoinder.thread import Link, Post, Thread, Tree, Unit
from rejoinder.training.distant import quote_responses


def hidden_quotes(threads: Sequence[Thread]) -> Iterator[Thread]:
    """Replies with a quotation cut out, each linked to the words that it quoted."""
    for tree in map(Tree, threads):
        for parent, reply, quoted, quote, response in quote_responses(tree):
            cut = response.start - quote.start
            thread = _pair(parent.text, reply.text[: quote.start] + reply.text[response.start :])
            # Only the link's two ends are known: not the roles, and not the kind.
            thread.units = [
                Unit(id="quoted", post="1", start=quoted.start, end=quoted.end, role="claim", by="quotation"),
                Unit(id="response", post="2", start=quote.start, end=response.end - cut, role="claim", by="quotation"),
            ]
            thread.links = [Link(source="response", target="quoted", polarity="attack")]
            yield thread


def varied_pairs(threads: Sequence[Thread]) -> Iterator[Thread]:
    """Unlabelled pairs in the style of a corpus of pairs, for a teacher to label.

    Each pair is reversed, shortened, and given another parent and another reply from its conversation.
    """
    chance = random.Random(0)
    groups = defaultdict(list)
    for thread in threads:
        if len(thread.posts) == 2:
            groups[group_of(thread)].append([post.text for post in Tree(thread).walk()])
    for pairs in groups.values():
        for parent, reply in pairs:
            varied = [
                (reply, parent),
                (_shortened(parent, chance), _shortened(reply, chance)),
                (parent, _shortened(reply, chance)),
                (chance.choice(chance.choice(pairs)), reply),
                (parent, chance.choice(chance.choice(pairs))),
            ]
            for texts in dict.fromkeys(varied):
                if texts != (parent, reply) and texts[0] != texts[1]:
                    yield _pair(*texts)


def _shortened(text: str, chance: random.Random) -> str:
    spans = list(sentences(text))
    if len(spans) < 2:
        return text
    kept = sorted(chance.sample(spans, chance.randint(1, len(spans) - 1)))
    return " ".join(text[start:end] for start, end in kept)


def _pair(parent: str, reply: str) -> Thread:
    return Thread(id="pair", posts=[Post(id="1", parent=None, text=parent), Post(id="2", parent="1", text=reply)])
