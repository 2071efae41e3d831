"""Fits the scorer that tells whom each comment of a flat thread answers.

python -m rejoinder.training.replies LABELS THREADS... -o src/rejoinder/mining/replies/scorer.json

The labels give the parents in flat threads. The other threads have their platform's own links, which are hidden.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from rejoinder.extras import needs_extra
from rejoinder.files import replacing
from rejoinder.mining.replies.comment import Comment
from rejoinder.mining.replies.conversation import Conversation, Options
from rejoinder.mining.replies.scorer import Scorer, inputs
from rejoinder.sources import read
from rejoinder.thread import Post, Thread
from rejoinder.training.gathering import with_text

with needs_extra("train"):
    import torch

HIDDEN = 8
NETWORKS = 4
STEPS = 600
BATCH = 256
DECAY = 0.003
WORD_DECAY = 0.001
MIN_THREADS = 25
# People who have a reply button quote and name each other less, so their threads only fill in.
SHARES = {"flat": 0.6, "linked": 0.35, "independent": 0.05}


class Example(NamedTuple):
    thread: str
    kind: str
    options: Options
    answer: int


def examples(threads: Iterable[Thread]) -> Iterator[Example]:
    for thread in threads:
        root = next(post for post in thread.posts if post.parent is None)
        replies = [post for post in thread.posts if post is not root]
        if thread.flat or all(post.time or not post.text for post in replies):
            replies = replies if thread.flat else sorted(replies, key=lambda post: post.time or "")
            is_flat = thread.flat or thread.id.startswith("discourse")
            yield from _examples(thread.id, "flat" if is_flat else "linked", root, replies)
        if not thread.flat:
            yield from _examples(thread.id, "independent", root, [it for it in replies if it.parent == root.id])


def _examples(thread: str, kind: str, root: Post, replies: list[Post]) -> Iterator[Example]:
    conversation = Conversation(Comment(root))
    for post in replies:
        comment = Comment(post)
        options = conversation.options(comment)
        if post.text and len(options.ids) > 1 and post.parent in options.ids:
            yield Example(thread, kind, options, options.ids.index(post.parent))
        conversation.add(comment, post.parent)


def fit(found: Sequence[Example]) -> Scorer:
    """Several small networks are fitted side by side, and their mean is one wider network."""
    torch.manual_seed(0)
    # Counting threads keeps names and subjects out of the words.
    uses = Counter(word for _, word in {(it.thread, word) for it in found for word in it.options.opening})
    words = {word: row for row, word in enumerate(sorted(word for word in uses if uses[word] >= MIN_THREADS), 1)}
    pad = torch.nn.utils.rnn.pad_sequence
    rows = pad([torch.tensor(inputs(example.options), dtype=torch.float32) for example in found], batch_first=True)
    openings = pad([torch.tensor([0, *(words.get(it, 0) for it in e.options.opening)]) for e in found], True)
    answers = torch.tensor([example.answer for example in found])
    kinds = Counter(example.kind for example in found)
    chances = torch.tensor([SHARES[example.kind] / kinds[example.kind] for example in found])
    evidence = len(found[0].options.evidence[0])

    direct = torch.zeros(evidence, NETWORKS, requires_grad=True)
    hidden = (0.15 * torch.randn(rows.shape[2], NETWORKS * HIDDEN)).requires_grad_()
    output = (0.15 * torch.randn(NETWORKS, HIDDEN)).requires_grad_()
    lean = torch.zeros(len(words) + 1, requires_grad=True)
    optimizer = torch.optim.Adam([direct, hidden, output, lean], 0.03)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.02, STEPS)
    for _ in range(STEPS):
        batch = torch.multinomial(chances, BATCH, replacement=True)
        given = rows[batch]
        inner = (given @ hidden).relu().reshape(BATCH, -1, NETWORKS, HIDDEN)
        scores = given[..., :evidence] @ direct + (inner * output).sum(3)
        # The first kind of evidence marks the opening post, and the bias is zero in the padding.
        scores = scores + given[..., :1] * (lean[openings[batch]] * (openings[batch] > 0)).sum(1)[:, None, None]
        scores = scores.masked_fill(given[..., -1:] == 0, -1e9)
        loss = torch.nn.functional.cross_entropy(scores, answers[batch, None].expand(-1, NETWORKS))
        size = (direct.square().sum() / 4 + hidden.square().sum() + output.square().sum()) / NETWORKS
        optimizer.zero_grad()
        (loss + DECAY * size + WORD_DECAY * lean.square().sum()).backward()  # type: ignore[no-untyped-call]
        optimizer.step()
        schedule.step()
    arrays = [np.array(it.tolist()) for it in (direct.mean(1), hidden, output.flatten() / NETWORKS)]
    leans = {word: round(lean[row].item(), 2) for word, row in words.items()}
    return Scorer(arrays[0], arrays[1], arrays[2], {word: it for word, it in leans.items() if abs(it) >= 0.05})


@click.command()
@click.argument("labels", type=click.Path(exists=True, dir_okay=False))
@click.argument("sources", metavar="THREADS...", nargs=-1, required=True)
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True, help="The .json file to write.")
def main(labels: str, sources: tuple[str, ...], output: Path) -> None:
    """Fit the scorer to the threads' parents."""
    threads = {thread.id: thread for source in sources for thread in read(source)}
    labelled = [thread for thread in with_text(labels, threads) if thread.flat]
    found = list(examples([*labelled, *(thread for thread in threads.values() if not thread.flat)]))
    if not found:
        raise click.UsageError("no reply in these threads has a choice of parents; name whole threads")
    with replacing(output) as draft:
        draft.write_text(fit(found).to_json(), encoding="utf-8")


if __name__ == "__main__":
    main()
