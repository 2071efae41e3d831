"""Which replies answer the very words of a quote, and which of their own words show it."""

from collections.abc import Iterator
from heapq import nlargest
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rejoinder.insight.debate import Answer, Debate
from rejoinder.insight.embedding import Vectors, normalised
from rejoinder.insight.excerpts import Excerpt
from rejoinder.insight.passages import LONG_ENOUGH
from rejoinder.insight.terms import gist
from rejoinder.mining.algebra import product
from rejoinder.text.quotations import quotes
from rejoinder.text.sentences import Span, words
from rejoinder.thread import Post, Side, voice

# Beyond the surest few, reading every answer to a popular post would change nothing.
READ_ANSWERS = 6
# So many of a post's clearest excerpts are tried as the words that a reply answers.
TRIED = 6
# A reply is shown beside a quote only if it is this sure to attack or support it, and the pair fits this well.
SURE_ENOUGH, LEAST_FIT = 0.7, 0.33
# Words this like the claim only repeat it.
REPEATING = 0.85
# A shorter sentence may be the same by chance.
COPIED_WORDS = 4


class Response(NamedTuple):
    """`fit`, up to 1, is how plainly `reply` answers `claim`."""

    claim: Excerpt
    reply: Excerpt
    answer: Answer
    fit: float


class Aim(NamedTuple):
    """The stretch `words` of a reply answers the stretch `target` of another post."""

    words: Span
    target: Span
    is_quoted: bool


class Responses:
    def __init__(self, debate: Debate) -> None:
        self.debate = debate
        self._found: dict[tuple[str, Side], list[Response]] = {}

    def under(self, post: Post, polarity: Side) -> list[Response]:
        """The fitting pairs of the post's words and a reply's, best first."""
        if (post.id, polarity) not in self._found:
            answers = self.debate.answers.get(post.id, ())
            sure = (answer for answer in answers if answer.polarity == polarity and answer.sureness >= SURE_ENOUGH)
            found = (
                it for answer in nlargest(READ_ANSWERS, sure, key=lambda it: it.sureness) for it in self._of(answer)
            )
            self._found[post.id, polarity] = sorted((it for it in found if it.fit >= LEAST_FIT), key=lambda it: -it.fit)
        return self._found[post.id, polarity]

    def to(self, claim: Excerpt, polarity: Side) -> list[Response]:
        """Each person's best response to these words, best first."""
        best: dict[tuple[bool, str], Response] = {}
        for response in self.under(claim.post, polarity):
            if response.claim.span == claim.span:
                best.setdefault(voice(response.reply.post), response)
        return list(best.values())

    def _of(self, answer: Answer) -> Iterator[Response]:
        """For each claim that an answer's quotations or links allow, the words of the reply that best meet it."""
        claims, replies = map(self.debate.excerpts.of, (answer.to, answer.post))
        replies = _own_words(replies, answer.to)
        if not (claims and replies):
            return
        topic, whole = self.debate.excerpts.topic, normalised(gist(answer.post.text, None))
        drawn = product(_besides(claims, topic), normalised(whole - topic)[:, None])[:, 0].clip(0) + 0.1
        # Links are often to the wrong sentence, so a claim must also be most of its post or what the reply is about.
        length, most = sum(len(it.text) for it in claims if it.sentences == 1), drawn.max()
        share = {
            it.span: max(len(it.text) / length, (like / most) ** 2) for it, like in zip(claims, drawn, strict=True)
        }
        for aim in self._aims(answer):
            aimed = nlargest(TRIED, (it for it in claims if _holds(it.span, aim.target)), key=lambda it: it.clarity)
            said = [it for it in replies if it.span.overlap(*aim.words) == len(it.text) and it.is_presentable]
            if not (aimed and said):
                continue
            # A reply's opening leans on the claim, which the reader has just seen. Later words may lean on unseen ones.
            alone = [1 if it.span.start == said[0].span.start else it.clarity for it in said]
            full = np.minimum([len(it.text) / LONG_ENOUGH for it in said], 1) ** 0.5
            likeness = product(_besides(aimed, topic), _besides(said, topic).T)
            fits = (likeness.clip(0, 0.5) + 0.5) * (likeness < REPEATING) * alone * full * answer.sureness
            for claim, row in zip(aimed, fits, strict=True):
                aiming = 1 if aim.is_quoted else min(share[claim.span], 1) ** 2
                yield Response(claim, said[int(row.argmax())], answer, float(row.max() * aiming))

    def _aims(self, answer: Answer) -> list[Aim]:
        """What a reply quotes, or else what it is linked to. A thread without links allows any words."""
        text = answer.post.text
        quoted = quotes(text, answer.to.text) if ">" in text else []
        if quoted:
            ends = [*(it.span.start for it in quoted), len(text)]
            following = [Span(it.span.end, end) for it, (_, end) in zip(quoted, pairwise(ends), strict=True)]
            aims = [Aim(after, it.origin, True) for it, after in zip(quoted, following, strict=True) if it.origin]
            return aims[:TRIED]
        targets = (
            [target for _, target in answer.links] if self.debate.tree.thread.links else [Span(0, len(answer.to.text))]
        )
        return [Aim(Span(0, len(text)), target, False) for target in dict.fromkeys(targets)][:TRIED]


def _own_words(said: list[Excerpt], answered: Post) -> list[Excerpt]:
    """Without those that hold a sentence of the answered post, which people often copy with no mark."""
    theirs = f" {' '.join(words(answered.text))} "
    sentences = ((it.span, words(it.text)) for it in said if it.sentences == 1)
    copies = [span for span, own in sentences if len(own) >= COPIED_WORDS and f" {' '.join(own)} " in theirs]
    return [it for it in said if not any(it.span.overlap(*copy) for copy in copies)]


def _besides(said: list[Excerpt], topic: Vectors) -> Vectors:
    """What each excerpt says besides the topic that all share."""
    return normalised(np.array([it.vector for it in said]) - topic)


def _holds(quote: Span, target: Span) -> bool:
    """Whether they share at least half of the shorter."""
    return 2 * quote.overlap(*target) >= min(quote.end - quote.start, target.end - target.start)
