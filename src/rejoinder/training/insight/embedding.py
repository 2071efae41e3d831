"""Distils the word vectors that group claims from a sentence encoder.

    python -m rejoinder.training.insight.embedding THREADS... -o src/rejoinder/insight/embedding.npz

Each word starts from the encoder's vector for that word alone. The table is then fitted so that the sum of a
sentence's words points where the encoder's vector for the whole sentence does.
"""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path

import click
import numpy as np

from rejoinder.extras import needs_extra
from rejoinder.files import replacing
from rejoinder.insight.embedding import FORMAT
from rejoinder.sources import read
from rejoinder.text.sentences import sentences, words
from rejoinder.thread import Thread

with needs_extra("train"):
    import torch
    from torch.nn.functional import cosine_similarity, embedding_bag, normalize
    from transformers import AutoModel, AutoTokenizer

    from rejoinder.training.hub import pretrained

TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
WORDS = 24_000
DIMENSIONS = 128
SENTENCES_PER_SOURCE = 20_000
SENTENCE_WORDS = range(6, 26)
EPOCHS = 4
BATCH = 1024


def sample(sources: Iterable[Iterable[Thread]]) -> tuple[list[str], list[str]]:
    """The words that most threads use, and an equal number of sentences from each source."""
    used: Counter[str] = Counter()
    chosen: list[str] = []
    for threads in sources:
        found: dict[str, None] = {}
        for thread in threads:
            # Counting threads, not uses, keeps out one thread's names and typing errors.
            used.update(sorted({word for post in thread.posts for word in words(post.text) if word.isascii()}))
            for post in thread.posts:
                found.update(dict.fromkeys(post.text[start:end] for start, end in sentences(post.text)))
        plain = [text for text in found if len(text.split()) in SENTENCE_WORDS and "http" not in text]
        chosen += random.Random(0).sample(plain, min(len(plain), SENTENCES_PER_SOURCE))
    return [word for word, _ in used.most_common(WORDS)], chosen


@torch.no_grad()
def teach(texts: Sequence[str], teacher: str) -> torch.Tensor:
    """The encoder's unit vector for each text."""
    tokenizer, encoder = pretrained(AutoTokenizer, teacher), pretrained(AutoModel, teacher).eval()
    lengths = torch.tensor([len(tokens) for tokens in tokenizer(list(texts))["input_ids"]])
    vectors = torch.empty(len(texts), encoder.config.hidden_size)
    for rows in torch.split(lengths.argsort(stable=True), 128):
        batch = tokenizer([texts[row] for row in rows], padding=True, truncation=True, return_tensors="pt")
        vectors[rows] = normalize((encoder(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1))
    return vectors


def fit(vocabulary: Sequence[str], alone: torch.Tensor, texts: Sequence[str], targets: torch.Tensor) -> torch.Tensor:
    """A vector for each word, given the encoder's vectors for the words `alone` and its `targets` for the texts."""
    torch.manual_seed(0)
    targets = targets - targets.mean(0)
    axes = torch.linalg.svd(targets, full_matrices=False).Vh[:DIMENSIONS].T
    targets, alone = targets @ axes, normalize(alone - alone.mean(0))
    row_of = {word: row for row, word in enumerate(vocabulary)}
    bags = [[row_of[word] for word in words(text) if word in row_of] for text in texts]

    # A shared map and a rule of thumb for weights serve the words that too few sentences use to be fitted singly.
    rank = torch.arange(len(vocabulary)).unsqueeze(1) + 1.0
    usual_weight = rank / (rank + 300)
    turn = axes.clone().requires_grad_()
    log_weight = torch.zeros(len(vocabulary), 1, requires_grad=True)
    nudge = torch.zeros(len(vocabulary), DIMENSIONS, requires_grad=True)

    def table(rows: torch.Tensor) -> torch.Tensor:
        vectors: torch.Tensor = (alone[rows] @ turn + nudge[rows]) * usual_weight[rows] * log_weight[rows].exp()
        return vectors

    rates = ((turn, 0.003), (log_weight, 0.02), (nudge, 0.002))
    optimiser = torch.optim.Adam([{"params": [part], "lr": rate} for part, rate in rates], eps=1e-5)
    batches = [batch for _ in range(EPOCHS) for batch in torch.split(torch.randperm(len(bags)), BATCH)]
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.05, len(batches))
    for batch in batches:
        chosen = [bags[place] for place in batch]
        rows, places = torch.unique(torch.tensor([row for bag in chosen for row in bag]), return_inverse=True)
        offsets = torch.tensor([0, *accumulate(map(len, chosen[:-1]))])
        sums = embedding_bag(places, table(rows), offsets, mode="sum")
        optimiser.zero_grad()
        torch.autograd.backward(-cosine_similarity(sums, targets[batch]).mean())
        optimiser.step()
        schedule.step()
    return table(torch.arange(len(vocabulary))).detach()


def save(vocabulary: Sequence[str], table: torch.Tensor, path: Path) -> None:
    """Store each vector as bytes and a scale, in units of the usual word's length."""
    table = table / table.norm(dim=1).median()
    scales = table.abs().amax(1, keepdim=True) / 127
    with replacing(path) as draft:
        np.savez(
            draft,
            format=FORMAT,
            words=np.frombuffer(" ".join(vocabulary).encode(), np.uint8),
            vectors=(table / scales).round().to(torch.int8).numpy(),
            scales=scales.numpy(),
        )


@click.command()
@click.argument("sources", metavar="THREADS...", nargs=-1, required=True)
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True, help="The .npz file to write.")
@click.option("--teacher", default=TEACHER, show_default=True, help="A mean-pooled sentence encoder.")
def main(sources: tuple[str, ...], output: Path, teacher: str) -> None:
    """Build the word vectors from unlabelled threads."""
    vocabulary, texts = sample(read(source) for source in sources)
    save(vocabulary, fit(vocabulary, teach(vocabulary, teacher), texts, teach(texts, teacher)), output)


if __name__ == "__main__":
    main()
