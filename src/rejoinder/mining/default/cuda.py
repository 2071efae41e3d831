"""The encoder on a GPU."""

from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import torch

from rejoinder.errors import ModelError
from rejoinder.mining.default.encoder import PLAIN, Encoder
from rejoinder.mining.default.network import Network, PlainNetwork
from rejoinder.mining.default.outputs import Floats
from rejoinder.mining.default.passes import Layout, Pass, SidePass
from rejoinder.mining.default.tokens import Ints
from rejoinder.mining.default.unpack import unpack, unpack_plain

_LENGTH_STEP = 64


def cuda_encoder(folder: Path) -> Encoder:
    if not torch.cuda.is_available():
        raise ModelError("PyTorch finds no CUDA GPU; use --device cpu")
    return _Replies(unpack_plain(folder)) if (folder / PLAIN).exists() else _RepliesAndSides(unpack(folder))


class _Replies:
    """Replays a recorded graph for each pass, which is quick without batching, so labels stay independent."""

    def __init__(self, network: Network | PlainNetwork) -> None:
        self.network, self.lock = network.cuda().requires_grad_(False), Lock()
        self.recorded = cache(self._record)

    def reply(self, layout: Layout, one: Pass) -> tuple[Floats, Floats]:
        logits, columns = self._run(one.ids, one.marks, asks_side=False)
        return logits, columns[: len(one.ids)]

    def _run(self, ids: Ints, marks: Ints, asks_side: bool) -> list[Floats]:
        padded = np.pad([[ids], [marks]], ((0, 0), (0, 0), (0, -len(ids) % _LENGTH_STEP)))
        with self.lock:
            graph, inputs, outputs = self.recorded(padded.shape[2], asks_side)
            inputs.copy_(torch.from_numpy(padded))
            graph.replay()
            return [output[0].cpu().numpy() for output in outputs if output is not None]

    def _record(self, length: int, asks_side: bool) -> tuple[torch.cuda.CUDAGraph, torch.Tensor, Any]:
        graph, inputs = torch.cuda.CUDAGraph(), torch.ones(2, 1, length, dtype=torch.int32, device="cuda")
        self.network(*inputs, asks_side)  # Kernels must be loaded before they can be recorded.
        with torch.cuda.graph(graph):
            outputs = self.network(*inputs, asks_side)
        return graph, inputs, outputs


class _RepliesAndSides(_Replies):
    def side(self, one: SidePass) -> Floats:
        return self._run(one.ids, one.marks, asks_side=True)[0]
