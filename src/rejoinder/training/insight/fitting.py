"""Fits one of insight's networks."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from rejoinder.extras import needs_extra
from rejoinder.files import replacing
from rejoinder.insight.network import FURTHEST, Network
from rejoinder.sources import read
from rejoinder.thread import Thread

with needs_extra("train"):
    import torch

LEAST_SPREAD = 0.05


def fit(features: ArrayLike, targets: ArrayLike, *, hidden: int, epochs: int, decay: float, batch: int) -> Network:
    """Targets run from 0 to 1."""
    rows = np.asarray(features, np.float32)
    mean, spread = rows.mean(0, float).astype(np.float32), rows.std(0, float).clip(LEAST_SPREAD).astype(np.float32)
    inputs = torch.from_numpy((rows - mean) / spread).clamp_(-FURTHEST, FURTHEST)
    wanted = torch.from_numpy(np.asarray(targets, np.float32))
    torch.manual_seed(0)
    # Threads only get in each other's way at this size.
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    first, second = torch.nn.Linear(len(mean), hidden), torch.nn.Linear(hidden, 1)
    parts = [*first.parameters(), *second.parameters()]
    optimiser = torch.optim.AdamW(parts, 0.01, weight_decay=decay)
    batches = [chosen for _ in range(epochs) for chosen in torch.split(torch.randperm(len(rows)), batch)]
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, len(batches))
    for chosen in batches:
        optimiser.zero_grad()
        odds = second(first(inputs[chosen]).relu())[:, 0]
        torch.autograd.backward(torch.nn.functional.binary_cross_entropy_with_logits(odds, wanted[chosen]))
        optimiser.step()
        schedule.step()
    torch.set_num_threads(threads)
    return Network(mean, spread, *(part.detach().numpy() for part in parts))


def threads_by_id(sources: Sequence[str]) -> dict[str, Thread]:
    return {thread.id: thread for source in sources for thread in read(source)}


def write(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
