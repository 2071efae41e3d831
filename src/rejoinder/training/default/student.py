"""Making a network with a stack for sides out of a plain one."""

from dataclasses import replace

import torch
from torch import Tensor

from rejoinder.mining.default.network import Layer, Network, PlainNetwork
from rejoinder.mining.default.passes import PAD
from rejoinder.training.loop import Batch


@torch.no_grad()
def student_of(base: PlainNetwork, layers: int, inner: int, sample: Batch) -> Network:
    """A split network of evenly spaced layers, each made slimmer."""
    shape = replace(base.shape, layers=min(layers, base.shape.layers), inner=min(inner, base.shape.inner))
    student = Network(shape, lower=(shape.layers + 1) // 2)
    seen: dict[torch.nn.Module, Tensor] = {}
    hooks = [
        module.register_forward_pre_hook(lambda module, inputs: seen.update({module: inputs[0][sample["ids"] != PAD]}))
        for name, module in base.named_modules()
        if name.endswith((".attend", ".down"))
    ]
    base.eval()(sample["ids"], sample["marks"])
    for hook in hooks:
        hook.remove()
    every = [layer for layer in base.layers if isinstance(layer, Layer)]
    places = torch.linspace(0, len(every) - 1, shape.layers).round().long().tolist()
    kept = [_slimmed(every[place], shape.inner, seen) for place in places]
    return _filled(student, base, kept)


@torch.no_grad()
def with_sides(base: PlainNetwork) -> Network:
    """A joint network that reads replies just as `base` does."""
    network = Network(base.shape, lower=(base.shape.layers + 1) // 2, joint=True)
    return _filled(network, base, [layer.state_dict() for layer in base.layers])


def without_sides(network: Network) -> PlainNetwork:
    """A joint network's lower layers and reply layers, as one stack."""
    plain = PlainNetwork(network.shape)
    for stack in (network.reply, network.lower):
        plain.load_state_dict(stack.state_dict(), strict=False)
    plain.layers = torch.nn.ModuleList([*network.lower.layers, *network.reply.layers])
    return plain


def _filled(network: Network, base: PlainNetwork, layers: list[dict[str, Tensor]]) -> Network:
    """The lower half of the layers is shared, and replies and sides each get a copy of the rest."""
    ends = {name: weight for name, weight in base.state_dict().items() if not name.startswith("layers.")}
    lower, upper = layers[: len(network.lower.layers)], layers[len(network.lower.layers) :]
    for stack, states in ((network.lower, lower), (network.reply, upper), (network.side, upper)):
        stack.load_state_dict(ends, strict=False)
        for layer, state in zip(stack.layers, states, strict=True):
            layer.load_state_dict(state)
    for stack in (network.reply, network.side):
        stack.marks.weight.zero_()
    return network


def _slimmed(layer: Layer, inner: int, seen: dict[torch.nn.Module, Tensor]) -> dict[str, Tensor]:
    """The inner units that move the layer's output most. What is dropped is replaced by its mean on the sample."""
    state, active = layer.state_dict(), seen[layer.down]
    order = (active.std(0) * state["down.weight"].norm(dim=0)).argsort(descending=True)
    kept, dropped = order[:inner], order[inner:]
    state["down.bias"] = state["down.bias"] + state["down.weight"][:, dropped] @ active.mean(0)[dropped]
    state["down.weight"] = state["down.weight"][:, kept]
    state["up.weight"], state["up.bias"] = state["up.weight"][kept], state["up.bias"][kept]

    key = layer.attend(seen[layer.attend].mean(0)).view(3, len(layer.position_key), 1, -1)[1]
    toward_query = key @ state.pop("position_query") * layer.scale
    # Seen from the query, each distance has the other sign. The last row is the spare.
    state["position_bias"] = torch.cat([toward_query[..., :-1].flip(2), toward_query[..., :1]], 2)
    return state
