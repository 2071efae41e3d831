"""Batches of examples, and the loss over labels and lessons."""

import random
from collections.abc import Sequence

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import one_hot

from rejoinder.mining.default.network import Network, PlainNetwork
from rejoinder.mining.default.outputs import COLUMNS, KEY, KIND, OUTSIDE, QUERY, TAG
from rejoinder.mining.default.passes import OPENS_LINE, OWN, PAD, QUOTED, SEP
from rejoinder.mining.default.tokens import Ints
from rejoinder.training.default.examples import UNKNOWN, Example
from rejoinder.training.default.questions import mirrored
from rejoinder.training.loop import Batch

# What one token's tag, kind and pointer count for, where a reply's polarity counts for one.
TOKEN_WEIGHTS = 1 / 50, 1 / 200, 1 / 120
# Softening a lesson passes on which side the teacher leans to even where it says neutral.
TEMPERATURE = 2.0
SWAP_SHARE = 0.25
_COUNTERPARTS = (
    "Democrats Republicans,Democrat Republican,democrats republicans,democrat republican,Dems GOP,Labour Tories,"
    "liberals conservatives,Liberals Conservatives,liberal conservative,Trump Biden,Obama Bush,Hillary Bernie,"
    "CNN Fox,Apple Google,Christians Muslims,Christian Muslim"
)


def counterparts(tokenizer: Tokenizer) -> Ints:
    """A map of token ids that swaps names and party labels. Applied to both posts, it leaves polarity as it was."""
    swapped = np.arange(tokenizer.get_vocab_size(), dtype=np.int32)
    for pair in _COUNTERPARTS.split(","):
        first, second = (tokenizer.token_to_id(f"▁{word}") for word in pair.split())
        if first and second:
            swapped[first], swapped[second] = second, first
    return swapped


def collate(examples: Sequence[Example], swapped: Ints | None = None) -> Batch:
    """With `swapped`, examples are varied for training: names change places, and statements give way to opposites."""
    asks_side = examples[0].asks_side
    if swapped is not None and asks_side:
        chance = random.Random(b"".join(example.ids.tobytes() for example in examples))
        examples = [mirrored(example) if chance.random() < 0.5 else example for example in examples]
    size = len(examples), -(-max(len(example.ids) for example in examples) // 8) * 8
    ids, marks = np.zeros((2, *size), np.int32)
    structure = np.full((4, *size), UNKNOWN, np.int16)
    taught = any(example.lesson for example in examples)
    lesson_logits = np.zeros((size[0], 3), np.float32)
    lesson_columns = np.zeros((*size, COLUMNS * (taught and not asks_side)), np.float16)
    for row, example in enumerate(examples):
        length = len(example.ids)
        ids[row, :length], marks[row, :length] = example.ids, example.marks
        if example.structure is not None:
            structure[:, row, :length] = example.structure
        if example.lesson:
            lesson_logits[row] = example.lesson[0]
            if not asks_side:
                lesson_columns[row, :length] = example.lesson[1]
    if swapped is not None:
        rows = np.random.default_rng(ids.sum(dtype=np.int64)).random(size[0]) < SWAP_SHARE
        ids[rows] = swapped[ids[rows]]
    arrays: dict[str, np.ndarray] = {"ids": ids, "marks": marks} | ({} if asks_side else {"structure": structure})
    arrays |= {"lesson_logits": lesson_logits, "lesson_columns": lesson_columns} if taught else {}
    return {name: torch.from_numpy(array) for name, array in arrays.items()} | {
        "polarity": torch.tensor([example.polarity or (0.0, 0.0, 0.0) for example in examples]),
        "weight": torch.tensor([example.weight for example in examples]),
        "sides_only": torch.tensor([example.sides_only for example in examples]),
        "learns_polarity": torch.tensor([_learns_polarity(example) for example in examples]),
        "learns_structure": torch.tensor([bool(one.lesson and one.structure is None) for one in examples]),
    }


def _learns_polarity(example: Example) -> bool:
    """A person's correction stands alone. A side's label is a single reading, and the lesson steadies it."""
    return bool(example.lesson and example.has_parent and (example.asks_side or not example.polarity))


def outputs(network: Network | PlainNetwork, batch: Batch) -> tuple[Tensor, Tensor | None]:
    result: tuple[Tensor, Tensor | None] = network(batch["ids"], batch["marks"], asks_side="structure" not in batch)
    return result


def loss(network: Network | PlainNetwork, batch: Batch) -> Tensor:
    """Summed, not averaged, so that an example counts the same in a batch of short ones as of long ones."""
    logits, columns = outputs(network, batch)
    with torch.autocast(logits.device.type, enabled=False):
        logits = logits.float()
        known = torch.cat([logits[:, :2], logits[:, 2:] - 1e4 * batch["sides_only"][:, None]], 1)
        total = _cross_entropy(known, batch["polarity"] * batch["weight"][:, None])
        if "lesson_logits" in batch:
            lesson = (batch["lesson_logits"] / TEMPERATURE).softmax(1) * batch["learns_polarity"][:, None]
            total = total + TEMPERATURE**2 * _cross_entropy(logits / TEMPERATURE, lesson)
        if columns is not None:
            heads = _token_logits(columns.float(), batch["ids"])
            targets = _labelled_targets(batch["structure"].long(), heads)
            if "lesson_logits" in batch:
                targets = [own + taught for own, taught in zip(targets, _taught_targets(batch), strict=True)]
            for weight, head, target in zip(TOKEN_WEIGHTS, heads, targets, strict=True):
                total = total + weight * _cross_entropy(head, target)
    return total / 64


def _token_logits(columns: Tensor, ids: Tensor) -> list[Tensor]:
    pointer = columns[..., QUERY] @ columns[..., KEY].transpose(1, 2) - 1e4 * (ids == PAD)[:, None]
    return [columns[..., TAG], columns[..., KIND], pointer]


def _labelled_targets(structure: Tensor, heads: list[Tensor]) -> list[Tensor]:
    tags, kinds, aims, owners = structure
    answered = ((aims[:, :, None] == owners[:, None]) & (aims != UNKNOWN)[:, :, None]).float()
    return [
        one_hot(tags - UNKNOWN, heads[0].shape[2] + 1)[..., 1:],
        one_hot(kinds - UNKNOWN, heads[1].shape[2] + 1)[..., 1:],
        answered / answered.sum(2, keepdim=True).clamp(min=1),
    ]


def _taught_targets(batch: Batch) -> list[Tensor]:
    tags, kinds, pointer = (head.softmax(2) for head in _token_logits(batch["lesson_columns"].float(), batch["ids"]))
    in_window = (batch["marks"] & ~(QUOTED | OPENS_LINE) == OWN) & (batch["ids"] != SEP)
    own = (in_window & batch["learns_structure"][:, None])[..., None]
    in_unit = own * (1 - tags[..., OUTSIDE, None])
    return [tags * own, kinds * in_unit, pointer * in_unit]


def _cross_entropy(logits: Tensor, target: Tensor) -> Tensor:
    return -(target * logits.log_softmax(-1)).sum()
