"""Intermediate fine-tuning: BERT's own two objectives, on distant pairs."""

import random
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from transformers import BertForPreTraining

from rejoinder.mining.reference.ampersand.networks import Batch, Row, run_encoder, stack
from rejoinder.training.reference.ampersand.harvest import Texts

_FOLLOWS, _RANDOM = 0, 1
_MASKED = 0.15


def next_sentence_examples(pairs: Sequence[Texts]) -> tuple[list[Texts], list[int]]:
    """Every pair, and every first text again with another pair's second."""
    order = random.Random(0).sample(list(pairs), len(pairs))
    mixed = [(first, order[place - 1][1]) for place, (first, _) in enumerate(order)]
    return [*pairs, *mixed], [_FOLLOWS] * len(pairs) + [_RANDOM] * len(mixed)


def stack_masked(rows: Sequence[Row], *, mask: int, special: Sequence[int], vocabulary: int) -> Batch:
    """Chooses 15% of the tokens. Of those, 80% are masked, 10% replaced at random and 10% left."""
    batch = stack(rows)
    ids = batch["input_ids"].view(-1)
    ordinary = (batch["attention_mask"].view(-1).bool() & ~torch.isin(ids, torch.tensor(special))).nonzero()[:, 0]
    places = ordinary[torch.randperm(len(ordinary))[: max(round(_MASKED * len(ordinary)), 1)]]
    hidden, fate = ids[places], torch.rand(len(places))
    ids[places] = torch.where(fate < 0.8, mask, torch.where(fate < 0.9, torch.randint_like(hidden, vocabulary), hidden))
    return batch | {"places": places, "hidden": hidden}


def pretraining_loss(network: BertForPreTraining, batch: Batch) -> Tensor:
    encoded = run_encoder(network.bert, batch)
    # Predicting a word at the chosen places only spares most of the widest layer's work.
    words, order = network.cls(encoded.last_hidden_state.flatten(0, 1)[batch["places"]], encoded.pooler_output)
    return cross_entropy(words, batch["hidden"]) + cross_entropy(order, batch["labels"])
