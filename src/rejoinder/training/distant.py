"""Labels that writers give without meaning to: what they quote, and what they mark as their opinion."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rejoinder.text.quotations import quotes
from rejoinder.text.sentences import Span, sentences
from rejoinder.thread import Post, Tree

OPINION_MARK = re.compile(r"[,(]?\s*\bIMH?O\b[,):]?", re.IGNORECASE)


class QuoteResponse(NamedTuple):
    """`reply` quotes the words `quoted` of `parent` at `quote`, and its next sentence is `response`."""

    parent: Post
    reply: Post
    quoted: Span
    quote: Span
    response: Span


class Opinion(NamedTuple):
    """A sentence that says IMO or IMHO, and the sentence after it."""

    post: Post
    sentence: Span
    following: Span | None


def quote_responses(tree: Tree) -> Iterator[QuoteResponse]:
    """Every run of quoted sentences that ends with the parent's exact words and is then answered."""
    for reply in tree.thread.posts:
        parent = tree.parent(reply)
        if parent is None or ">" not in reply.text:
            continue
        origins = dict(quotes(reply.text, parent.text))
        run: list[Span] = []
        for sentence in sentences(reply.text):
            if sentence in origins:
                run.append(sentence)
                continue
            found = [origin for span in run if (origin := origins[span])]
            if found and origins[run[-1]]:
                quoted = Span(min(found[0].start, found[-1].start), found[-1].end)
                yield QuoteResponse(parent, reply, quoted, Span(run[0].start, run[-1].end), sentence)
            run = []


def opinions(post: Post) -> Iterator[Opinion]:
    if OPINION_MARK.search(post.text):
        quoted = {quote.span for quote in quotes(post.text, "")}
        own = [sentence for sentence in sentences(post.text) if sentence not in quoted]
        for sentence, following in zip(own, [*own[1:], None], strict=False):
            if OPINION_MARK.search(post.text, *sentence):
                yield Opinion(post, sentence, following)
