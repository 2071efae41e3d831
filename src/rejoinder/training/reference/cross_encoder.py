"""The recipe for PolArg's baseline: fine-tune distilroberta-base on (reply, parent) pairs."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils.logging import set_verbosity_error

from rejoinder.errors import InputError
from rejoinder.evaluation.truth import true_replies
from rejoinder.mining.loading import remove_manifest, write_manifest
from rejoinder.mining.protocols import Verdict
from rejoinder.mining.reference.cross_encoder import TOKENIZER, CrossEncoder, Encoded, pad
from rejoinder.thread import POLARITIES, Polarity, Thread, Tree
from rejoinder.training.hub import pretrained
from rejoinder.training.job import Job
from rejoinder.training.loop import Batch, Batcher, Schedule, choose_device, fit, predict

BASE = "distilbert/distilroberta-base"
MAX_TOKENS = 512
EPOCHS = 3
LEARNING_RATE = 5e-5
# Batches shrink with the data, so that a small corpus still gets enough steps to learn from.
STEPS_PER_EPOCH = 100
MIN_BATCH_TOKENS, MAX_BATCH_TOKENS = 1024, 8192

_SIDES = POLARITIES[:2]


class _Pair(NamedTuple):
    parent: str
    reply: str
    polarity: Polarity
    classes: int
    """How many of the polarities, in their order, the pair's corpus tells apart."""


class _Example(NamedTuple):
    encoded: Encoded
    label: int
    classes: int


def train(job: Job) -> None:
    """Write a model to `job.out`. It has a neutral class only if some corpus has."""
    pairs = [pair for threads in job.train.values() for pair in _pairs(threads)]
    if not pairs:
        raise InputError("no reply in the training data has a polarity; label some, or name another source")
    base, device = job.base or BASE, choose_device(job.device)
    encoder = untrained(base, POLARITIES[: max(pair.classes for pair in pairs)])
    encoded = encoder.encode((pair.parent, pair.reply) for pair in pairs)
    examples = [
        _Example(tokens, POLARITIES.index(pair.polarity), pair.classes)
        for tokens, pair in zip(encoded, pairs, strict=True)
    ]
    batch_tokens = min(max(sum(map(_length, encoded)) // STEPS_PER_EPOCH, MIN_BATCH_TOKENS), MAX_BATCH_TOKENS)
    schedule = Schedule(job.epochs or EPOCHS, LEARNING_RATE, batch_tokens, warmup=0.1)
    batcher = Batcher[_Example](
        lambda example: _length(example.encoded), partial(_collate, padding=encoder.network.config.pad_token_id)
    )
    checkpoint = job.checkpoint("cross-encoder.pt", schedule)
    fit(encoder.network.to(device), examples, batcher, partial(_loss, encoder), schedule, checkpoint)
    _save(encoder, job.out, base=base, epochs=schedule.epochs, corpora=sorted(job.train))


def untrained(base: str = BASE, labels: Sequence[Polarity] = POLARITIES) -> CrossEncoder:
    """The base model, in fp32, with a head for these labels."""
    set_verbosity_error()  # type: ignore[no-untyped-call]
    torch.manual_seed(0)
    wrapper = pretrained(AutoTokenizer, base)
    network = pretrained(
        AutoModelForSequenceClassification,
        base,
        id2label=dict(enumerate(labels)),
        label2id={label: place for place, label in enumerate(labels)},
        ignore_mismatched_sizes=True,
        dtype=torch.float32,
    )
    tokenizer = wrapper.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(min(MAX_TOKENS, wrapper.model_max_length))
    return CrossEncoder(network, tokenizer)


def judge_in_batches(encoder: CrossEncoder, pairs: Iterable[tuple[str, str]], batch_tokens: int) -> list[Verdict]:
    """The polarity of each (parent, reply) pair, computed in length-sorted batches."""
    encoded = encoder.encode(pairs)
    batcher = Batcher(_length, partial(pad, padding=encoder.network.config.pad_token_id))
    verdicts: dict[int, Verdict] = {}
    for places, batch in predict(encoder.network, encoded, batcher, batch_tokens):
        verdicts.update(zip(places, encoder.verdicts(encoder.logits(batch)), strict=True))
    return [verdicts[place] for place in range(len(encoded))]


def _pairs(corpus: Sequence[Thread]) -> list[_Pair]:
    found = [
        (tree.posts[reply.parent].text, reply.text, reply.polarity)
        for tree in map(Tree, corpus)
        for reply in true_replies(tree.thread)
        if reply.parent is not None and reply.polarity
    ]
    classes = len(POLARITIES if any(polarity == "neutral" for _, _, polarity in found) else _SIDES)
    return [_Pair(parent, reply, polarity, classes) for parent, reply, polarity in found if parent and reply]


def _length(encoded: Encoded) -> int:
    return len(encoded.tokens)


def _collate(examples: Sequence[_Example], padding: int) -> Batch:
    encoded, labels, classes = zip(*examples, strict=True)
    return pad(encoded, padding) | {"labels": torch.tensor(labels), "classes": torch.tensor(classes)}


def _loss(encoder: CrossEncoder, batch: Batch) -> Tensor:
    # A corpus with no neutral class says nothing about it, so its pairs only weigh support against attack.
    logits = encoder.logits(batch)
    unknown = torch.arange(logits.shape[1], device=logits.device) >= batch["classes"][:, None]
    return cross_entropy(logits.masked_fill(unknown, -torch.inf), batch["labels"])


def _save(encoder: CrossEncoder, folder: Path, **settings: object) -> None:
    remove_manifest(folder)
    encoder.network.save_pretrained(folder)
    encoder.tokenizer.save(str(folder / TOKENIZER))
    parts = [folder / TOKENIZER, folder / "config.json", *folder.glob("*.safetensors")]
    write_manifest(folder, "cross-encoder", encoder.name, parts, **settings)
