"""Making a network with a stack for sides, split or joint, out of a plain one."""

from dataclasses import replace

import torch
from torch import Tensor

from rejoinder.mining.default.network import Layer, Network, PlainNetwork, past_the_texts
from rejoinder.mining.default.passes import PAD
from rejoinder.training.loop import Batch

# The share of a student's layers that read each text alone. More would save time and cost quality.
LOWER = 0.4


@torch.no_grad()
def student_of(base: Network | PlainNetwork, layers: int, inner: int, sample: Batch) -> Network:
    """A split network of evenly spaced layers, each made slimmer. One that is split already stays as it is."""
    if isinstance(base, Network):
        return student_of(without_sides(base), layers, inner, sample) if base.joint else base
    shape = replace(base.shape, layers=min(layers, base.shape.layers), inner=min(inner, base.shape.inner))
    student = Network(shape, lower=round(LOWER * shape.layers))
    seen: dict[torch.nn.Module, Tensor] = {}
    hooks = [
        module.register_forward_pre_hook(lambda module, inputs: seen.update({module: inputs[0]}))
        for name, module in base.named_modules()
        if name.endswith((".attend", ".down"))
    ]
    base.eval()(sample["ids"], sample["marks"])
    for hook in hooks:
        hook.remove()
    every = [layer for layer in base.layers if isinstance(layer, Layer)]
    kept = [every[place] for place in torch.linspace(0, len(every) - 1, shape.layers).round().long().tolist()]
    _filled(student, base, [_slimmed(layer, shape.inner, seen[layer.down][sample["ids"] != PAD]) for layer in kept])
    _make_up_for_parting(student.eval(), seen[kept[len(student.lower.layers)].attend], sample)
    return student


def _make_up_for_parting(student: Network, joint_states: Tensor, sample: Batch) -> None:
    """Each mark starts as what its tokens lack on average, now that the lower layers read them alone."""
    ids, marks = sample["ids"], sample["marks"]
    lacking = joint_states - student.lower.read_apart(ids, marks)
    read = ~past_the_texts(ids)
    for mark in set(marks[read].tolist()):
        student.reply.marks.weight[mark] = student.side.marks.weight[mark] = lacking[read & (marks == mark)].mean(0)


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


def _slimmed(layer: Layer, inner: int, active: Tensor) -> dict[str, Tensor]:
    """The inner units that move the layer's output most. What is dropped is replaced by its mean on the sample."""
    state = layer.state_dict()
    order = (active.std(0) * state["down.weight"].norm(dim=0)).argsort(descending=True)
    kept, dropped = order[:inner], order[inner:]
    state["down.bias"] = state["down.bias"] + state["down.weight"][:, dropped] @ active.mean(0)[dropped]
    state["down.weight"] = state["down.weight"][:, kept]
    state["up.weight"], state["up.bias"] = state["up.weight"][kept], state["up.bias"][kept]
    return state
