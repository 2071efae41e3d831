"""The PyTorch network that a folder's int8 graphs hold, for training and for GPUs."""

import json
from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor

from rejoinder.errors import ModelError
from rejoinder.mining.default.encoder import GRAPHS, PLAIN
from rejoinder.mining.default.network import Network, PlainNetwork, Shape, Stack
from rejoinder.mining.default.passes import MARKS
from rejoinder.mining.loading import MANIFEST

Weights = dict[str, Tensor]


def unpack(folder: Path) -> Network:
    lower, reply, side = (_stored(folder / name) for name in GRAPHS)
    if "layers.0.position_query" not in lower:
        raise ModelError(f"{folder} is a split model of version 2, which only mines on a CPU; train it again")
    joint = json.loads((folder / MANIFEST).read_bytes())["joint"]
    network = Network(_shape(lower, _layers(lower) + _layers(reply)), _layers(lower), joint)
    network.reply.deep = int(reply.get("deep", _layers(reply)))
    for stack, stored in ((network.lower, lower), (network.reply, reply), (network.side, side)):
        _fill(stack, stored)
    return network.eval()


def unpack_plain(folder: Path) -> PlainNetwork:
    stored = _stored(folder / PLAIN)
    network = PlainNetwork(_shape(stored, _layers(stored)))
    _fill(network, stored)
    return network.eval()


def _stored(path: Path) -> Weights:
    model = onnx.load(path)
    tensors = {part.name: torch.tensor(numpy_helper.to_array(part)) for part in model.graph.initializer}
    tensors |= {setting.key: torch.tensor(int(setting.value)) for setting in model.metadata_props}
    weights = {name: tensor.float() * tensors.get(f"{name}.scale", 1) for name, tensor in tensors.items()}
    for name in [name.removesuffix(":0") for name in weights if name.endswith(":0")]:
        weights[name] = torch.cat([weights[f"{name}:{third}"] for third in range(3)], -1)
    # Version 2 has two more marks, which no pass carries.
    return weights | {"marks.weight": weights["marks.weight"][:MARKS]}


def _layers(stored: Weights) -> int:
    return sum(name.endswith(".position_key") for name in stored)


def _shape(stored: Weights, layers: int) -> Shape:
    heads, _, rows = stored["layers.0.position_key"].shape
    vocabulary, width = stored["words.weight"].shape
    return Shape(vocabulary, width, heads, layers, len(stored["layers.0.up.bias"]), rows)


def _fill(stack: Stack, stored: Weights) -> None:
    turned = {f"{name}.weight" for name, module in stack.named_modules() if isinstance(module, torch.nn.Linear)}
    stack.load_state_dict({name: stored[name].T if name in turned else stored[name] for name in stack.state_dict()})
