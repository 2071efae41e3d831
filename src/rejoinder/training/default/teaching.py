"""Training a network, and having one network give lessons to another."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from rejoinder.files import replacing
from rejoinder.mining.default.network import Network, PlainNetwork
from rejoinder.mining.default.outputs import COLUMNS
from rejoinder.mining.default.tokens import Ints
from rejoinder.thread import POLARITIES
from rejoinder.training.default.examples import Example
from rejoinder.training.default.objective import collate, counterparts, loss, outputs
from rejoinder.training.loop import Batcher, Schedule, fit, predict

# Parts that the base model lacks learn at rates of their own.
_OWN_RATES = {"marks": 2e-4, "spread": 6e-4, "columns": 6e-4}


def train_network(
    network: Network | PlainNetwork,
    examples: Sequence[Example],
    tokenizer: Tokenizer,
    schedule: Schedule,
    checkpoint: Path,
) -> None:
    for name, parameter in network.named_parameters():
        rate = _OWN_RATES.get(name.split(".")[-2], 0)
        vars(parameter)["speed"] = max(rate / schedule.learning_rate, 1)
    examples = [example for example in examples for _ in range(example.turns)]
    batcher = _batcher(counterparts(tokenizer))
    fit(network, examples, batcher, partial(loss, network), schedule, checkpoint)


def write_lessons(teacher: Network | PlainNetwork, examples: Sequence[Example], path: Path) -> None:
    """Save the teacher's outputs: a row for each example's polarity and then, for a reply, one for each token."""
    starts = _starts(examples)
    tokens = 50_000 if next(teacher.parameters()).is_cuda else 2_000
    with replacing(path) as draft:
        rows = np.lib.format.open_memmap(draft, "w+", np.float16, (starts[-1], COLUMNS))
        for places, batch in predict(teacher, examples, _batcher(), tokens):
            logits, columns = (part if part is None else part.half().cpu().numpy() for part in outputs(teacher, batch))
            for row, place in enumerate(places):
                rows[starts[place], : len(POLARITIES)] = logits[row]  # type: ignore[index]
                if columns is not None:
                    rows[starts[place] + 1 : starts[place + 1]] = columns[row, : _length(examples[place])]
        del rows


def attach_lessons(examples: Sequence[Example], path: Path) -> None:
    rows, starts = np.asarray(np.load(path, mmap_mode="r")), _starts(examples)
    for example, start, end in zip(examples, starts, starts[1:], strict=False):
        example.lesson = rows[start, : len(POLARITIES)], rows[start + 1 : end]


def _length(example: Example) -> int:
    return len(example.ids)


def _batcher(swapped: Ints | None = None) -> Batcher[Example]:
    return Batcher(_length, partial(collate, swapped=swapped), lambda example: example.asks_side)


def _starts(examples: Sequence[Example]) -> list[int]:
    return list(map(int, np.cumsum([0, *(1 if example.asks_side else _length(example) + 1 for example in examples)])))
