"""An LLM's overview, ready to show: marked as written, with its citations numbered."""

from typing import NamedTuple

from rejoinder.export.summary.digest import NAME_CHARACTERS, Digest, counted, one_line, web_address
from rejoinder.mining.thread_stages import readable_posts
from rejoinder.thread import Tree

SENTENCE_CHARACTERS = 600


class Citation(NamedTuple):
    """`words` are those of the post that the writer gave as evidence, if it took them from this one."""

    number: int
    post: str
    name: str
    url: str | None
    words: str | None


class Cited(NamedTuple):
    text: str
    citations: list[Citation]


class Written(NamedTuple):
    credit: str
    sentences: list[Cited]

    @property
    def sources(self) -> list[Citation]:
        return list({it.number: it for sentence in self.sentences for it in sentence.citations}.values())


def written(digest: Digest) -> Written | None:
    if not (overview := digest.insight.overview):
        return None
    numbers: dict[str, int] = {}
    sentences = []
    for sentence in overview.sentences:
        citations = []
        for post in (digest.posts[id] for id in sentence.posts if id in digest.posts):
            number = numbers.setdefault(post.id, len(numbers) + 1)
            name = one_line(post.author or f"post {post.id}", NAME_CHARACTERS)
            words = digest.said(quote).text if (quote := sentence.quote) and quote.post == post.id else None
            citations.append(Citation(number, post.id, name, web_address(post.url), words))
        if citations:
            sentences.append(Cited(one_line(sentence.text, SENTENCE_CHARACTERS), sorted(citations)))
    has_grown = 0 < overview.read < len(readable_posts(Tree(digest.thread)))
    credit = f"Written by {one_line(overview.by, 80)}, a language model"
    credit += f", when the thread had {counted(overview.read, 'post')}." if has_grown else "."
    credit += " Check it against the posts that it cites."
    if overview.dropped:
        credit += f" Left out: {counted(overview.dropped, 'sentence')} that failed a check."
    return Written(credit, sentences) if sentences else None
