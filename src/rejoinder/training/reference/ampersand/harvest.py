"""The paper's distant data: IMHO+context pairs, quote-response (QR) pairs, and the sentences that get quoted."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from rejoinder.evaluation.truth import group_of
from rejoinder.text.sentences import Span, words
from rejoinder.thread import Post, Thread, Tree
from rejoinder.training.distant import OPINION_MARK, QuoteResponse, opinions, quote_responses

Texts = tuple[str, str]


@dataclass
class Harvest:
    """Each pair is there once, however many threads repeat it."""

    imho: list[Texts] = field(default_factory=list)
    qr: list[Texts] = field(default_factory=list)
    quoted: dict[str, list[Span]] = field(default_factory=dict)
    """By a post's text, what its replies quote."""


def harvest(threads: Iterable[Thread]) -> Harvest:
    found = Harvest()
    for thread in threads:
        found.imho += [pair for post in thread.posts for pair in _imho_pairs(post)]
        for each in quote_responses(Tree(thread)):
            found.qr.append(_qr_pair(each))
            found.quoted.setdefault(each.parent.text, []).append(each.quoted)
    return Harvest(list(dict.fromkeys(found.imho)), list(dict.fromkeys(found.qr)), found.quoted)


def excerpts(thread: Thread) -> Iterator[Thread]:
    """A small thread for each post that gives an opinion or is quoted, with its pairs in `imho` and `qr`.

    It holds the post and the replies that quote it, so it gives the same harvest as the whole thread.
    """
    answers = defaultdict(list)
    for each in quote_responses(Tree(thread)):
        answers[each.parent.id].append(each)
    for post in thread.posts:
        imho, qr = list(_imho_pairs(post)), list(map(_qr_pair, answers[post.id]))
        if imho or qr:
            replies = {each.reply.id: each.reply for each in answers[post.id]}
            posts = [Post(id=post.id, parent=None, text=post.text)]
            posts += [Post(id=reply.id, parent=post.id, text=reply.text) for reply in replies.values()]
            about = {"id": f"{thread.id}/{post.id}", "group": group_of(thread), "title": thread.title}
            yield Thread.model_validate(about | {"posts": posts, "imho": imho, "qr": qr})


def apart_from(labelled: Iterable[Thread], threads: Iterable[Thread]) -> Iterator[Thread]:
    """The threads that share no id, group, title or opening post with a labelled one."""
    taken = {mark for thread in labelled for mark in _marks(thread)}
    return (thread for thread in threads if taken.isdisjoint(_marks(thread)))


def _marks(thread: Thread) -> set[str]:
    opening = next(post.text for post in thread.posts if post.parent is None)
    # A dump and a corpus seldom agree on ids, or on spacing and punctuation.
    return {thread.id, group_of(thread), " ".join(words(thread.title or "")), " ".join(words(opening))} - {""}


def _imho_pairs(post: Post) -> Iterator[Texts]:
    for opinion in opinions(post):
        if opinion.following:
            first, second = (_unmarked(post.text[start:end]) for start, end in (opinion.sentence, opinion.following))
            if words(first) and words(second):
                yield first, second


def _unmarked(sentence: str) -> str:
    return OPINION_MARK.sub("", sentence).strip()


def _qr_pair(found: QuoteResponse) -> Texts:
    quote = found.reply.text[slice(*found.quote)]
    return " ".join(line.lstrip("> ") for line in quote.splitlines() if line), found.reply.text[slice(*found.response)]
