"""The teacher learns as a low-rank change to its base model (Hu et al. 2021), which is small enough to keep."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.utils import parametrize

from rejoinder.errors import ModelError
from rejoinder.files import replacing
from rejoinder.mining.default.network import PlainNetwork

RANK = 16
_GAIN = 2


class _LowRank(nn.Module):
    def __init__(self, outputs: int, inputs: int) -> None:
        super().__init__()
        self.left = nn.Parameter(torch.zeros(outputs, RANK))
        self.right = nn.Parameter(torch.randn(RANK, inputs) * (3 * inputs) ** -0.5)

    def forward(self, weight: Tensor) -> Tensor:
        return weight + _GAIN * self.left @ self.right


def adapted(network: PlainNetwork) -> PlainNetwork:
    """The network with its large tables frozen, and an adapter on each matrix."""
    torch.manual_seed(0)
    for name, parameter in network.named_parameters():
        parameter.requires_grad_(parameter.ndim == 1 or name.startswith(("marks.", "polarity.", "spread.", "columns.")))
    for module in list(network.modules()):
        if isinstance(module, nn.Linear) and not module.weight.requires_grad:
            parametrize.register_parametrization(module, "weight", _LowRank(*module.weight.shape))
    return network


def save_adapter(network: PlainNetwork, path: Path) -> None:
    """Matrices are stored as int8, with a scale for each row or column, whichever are fewer."""
    stored = {}
    for name, parameter in _learned(network).items():
        weight = parameter.detach().cpu()
        if weight.ndim == 2:
            scale = weight.abs().amax(int(weight.shape[1] > weight.shape[0]), keepdim=True).clamp(min=1e-8) / 127
            stored[f"{name}.scale"], weight = scale, (weight / scale).round().to(torch.int8)
        stored[name] = weight
    with replacing(path) as draft:
        save_file(stored, draft)


@torch.no_grad()
def load_adapter(network: PlainNetwork, path: Path) -> None:
    try:
        stored = load_file(path)
        for name, parameter in _learned(network).items():
            parameter.copy_(stored[name] * stored.get(f"{name}.scale", 1))
    except (OSError, SafetensorError, KeyError, RuntimeError):
        raise ModelError(
            f"{path} is not an adapter for this teacher; name its own --teacher, or leave it out"
        ) from None


def _learned(network: PlainNetwork) -> dict[str, nn.Parameter]:
    return {name: parameter for name, parameter in network.named_parameters() if parameter.requires_grad}
