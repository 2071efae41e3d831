"""The one training loop: length-sorted batches, AdamW, a linear schedule, and checkpoints to resume from."""

import logging
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor, nn

from rejoinder.errors import ModelError
from rejoinder.files import replacing

Example = TypeVar("Example")
Batch = dict[str, Tensor]

CHECKPOINT_SECONDS = 300
_SORTED_RUN = 16384

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Schedule:
    epochs: float
    learning_rate: float
    batch_tokens: int
    """The size of a batch, padding included."""
    warmup: float = 0.06
    seed: int = 0


@dataclass(frozen=True)
class Batcher(Generic[Example]):
    """How to measure examples and how to stack them."""

    length: Callable[[Example], int]
    collate: Callable[[Sequence[Example]], Batch]
    kind: Callable[[Example], int] = lambda _: 0
    """Examples of different kinds never share a batch."""

    def plan(self, examples: Sequence[Example], tokens: int, shuffle: random.Random | None = None) -> list[list[int]]:
        """Indices of the examples in batches of like length."""
        keys = [(self.kind(example), self.length(example)) for example in examples]
        order = list(range(len(examples)))
        if shuffle:
            shuffle.shuffle(order)
        batches: list[list[int]] = []
        for start in range(0, len(order), _SORTED_RUN):
            batches.append([])
            for index in sorted(order[start : start + _SORTED_RUN], key=keys.__getitem__):
                last, (kind, length) = batches[-1], keys[index]
                if last and ((len(last) + 1) * length > tokens or keys[last[0]][0] != kind):
                    batches.append([])
                batches[-1].append(index)
        if shuffle:
            shuffle.shuffle(batches)
        return batches

    def load(self, examples: Sequence[Example], plan: list[list[int]], device: torch.device) -> Iterator[Batch]:
        gpu = device.type == "cuda"
        loader: Any = torch.utils.data.DataLoader(
            examples,  # type: ignore[arg-type]
            batch_sampler=plan,
            collate_fn=self.collate,
            num_workers=6 if gpu else 0,
            pin_memory=gpu,
        )
        for batch in loader:
            yield {name: tensor.to(device, non_blocking=True) for name, tensor in batch.items()}


def choose_device(name: str | None = None) -> torch.device:
    """The named device, or else a GPU if there is one."""
    if name == "cuda" and not torch.cuda.is_available():
        raise ModelError("PyTorch finds no CUDA GPU; use --device cpu")
    # cuDNN's attention makes a new plan for every shape of batch.
    torch.backends.cuda.enable_cudnn_sdp(False)
    return torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))


def fit(
    network: nn.Module,
    examples: Sequence[Example],
    batcher: Batcher[Example],
    loss: Callable[[Batch], Tensor],
    schedule: Schedule,
    checkpoint: Path,
) -> None:
    """Train the network on the device that it is on. A rerun goes on from `checkpoint`, or just loads a finished one.

    A parameter with a `speed` attribute learns that many times faster, which new heads need.
    """
    device = next(network.parameters()).device
    plan = _plan_epochs(examples, batcher, schedule)
    optimizer = torch.optim.AdamW(_parameter_groups(network), betas=(0.9, 0.98), eps=1e-6, fused=True)
    done = 0
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=device)
        network.load_state_dict(state["network"])
        done = state["done"]
        if "optimizer" in state:
            optimizer.load_state_dict(state["optimizer"])
    torch.manual_seed(schedule.seed + done)
    network.train()
    saved, recent = time.monotonic(), []
    for step, batch in enumerate(batcher.load(examples, plan[done:], device), done + 1):
        rate = min(step / (schedule.warmup * len(plan)), 1 - (step - 1) / len(plan)) * schedule.learning_rate
        for group in optimizer.param_groups:
            group["lr"] = rate * group["speed"]
        with _mixed_precision(device):
            value = loss(batch)
        value.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        recent.append(value.detach())
        if step % max(len(plan) // 20, 1) == 0:
            log.info("%s: step %d of %d, loss %.3f", checkpoint.stem, step, len(plan), torch.stack(recent).mean())
            recent.clear()
        if step == len(plan) or time.monotonic() - saved > CHECKPOINT_SECONDS:
            unfinished = {"optimizer": optimizer.state_dict()} if step < len(plan) else {}
            with replacing(checkpoint) as draft:
                torch.save({"network": network.state_dict(), "done": step, **unfinished}, draft)
            saved = time.monotonic()
    network.eval()


def predict(
    network: nn.Module, examples: Sequence[Example], batcher: Batcher[Example], tokens: int
) -> Iterator[tuple[list[int], Batch]]:
    """Yield batches, each with the indices of its examples, while the network is set up for inference."""
    device = next(network.parameters()).device
    plan = batcher.plan(examples, tokens)
    network.eval()
    with torch.no_grad(), _mixed_precision(device):
        yield from zip(plan, batcher.load(examples, plan, device), strict=True)


def _mixed_precision(device: torch.device) -> AbstractContextManager[Any]:
    return torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda")


def _plan_epochs(examples: Sequence[Example], batcher: Batcher[Example], schedule: Schedule) -> list[list[int]]:
    shuffle = random.Random(schedule.seed)
    plan = batcher.plan(examples, schedule.batch_tokens, shuffle)
    steps = max(round(len(plan) * schedule.epochs), 1)
    while plan and len(plan) < steps:
        plan += batcher.plan(examples, schedule.batch_tokens, shuffle)
    return plan[:steps]


def _parameter_groups(network: nn.Module) -> list[dict[str, Any]]:
    groups: dict[tuple[float, float], list[nn.Parameter]] = {}
    for parameter in network.parameters():
        if parameter.requires_grad:
            decay = 0.01 if parameter.ndim > 1 else 0.0
            groups.setdefault((getattr(parameter, "speed", 1.0), decay), []).append(parameter)
    return [{"params": group, "speed": speed, "weight_decay": decay} for (speed, decay), group in groups.items()]
