"""The network as three int8 ONNX graphs, built from ONNX Runtime's fused operators, for one pass at a time.

Building them by hand fixes which kernels run, and keeps the weights' names, so that `unpack` can read them back.
"""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from rejoinder.mining.default.encoder import LOWER, REPLY, SIDE
from rejoinder.mining.default.network import EPSILON, Bottom, Network, Stack, Upper
from rejoinder.mining.default.passes import LONGEST

_FUSED = {"MatMulIntegerToFloat", "FastGelu", "FusedMatMul", "MultiHeadAttention"}
# Without VNNI, x86 sums pairs of products in 16 bits, which 8-bit weights can overflow.
_WEIGHT_RANGE = 63


def to_onnx(network: Network, dithered: bool = False) -> dict[str, onnx.ModelProto]:
    """`dithered` is for upper layers that began as int8: plain rounding would put most weights back where they were."""
    return {
        LOWER: _lower(network.lower),
        REPLY: _upper(network.reply, dithered),
        SIDE: _upper(network.side, dithered),
    }


def _lower(stack: Bottom) -> onnx.ModelProto:
    graph = _Graph(stack, dithered=False)
    ids, marks = graph.input("ids"), graph.input("marks")
    words = graph.node("Gather", graph.quantised("words.weight", graph.weights["words.weight"], 127), ids)
    words = graph.node("Cast", words, to=TensorProto.FLOAT)
    words = graph.node("Mul", words, graph.node("Gather", "words.weight.scale", ids))
    states = graph.norm("norm", words, graph.node("Gather", graph.weight("marks.weight"), marks))
    places = graph.places(ids)
    rows = graph.rows(places, places)
    for layer in range(len(stack.layers)):
        states = graph.layer(f"layers.{layer}", states, states, rows)
    return graph.finished(states=states)


def _upper(stack: Upper, dithered: bool) -> onnx.ModelProto:
    """`stored` and `own` each begin with their text's `[CLS]`. The marks and the columns are in the pass's order."""
    graph = _Graph(stack, dithered)
    stored, own = (graph.input(name, stack.shape.width) for name in ("stored", "own"))
    marks = graph.input("marks")
    places = graph.places(marks)
    states = graph.node("Concat", stored, own, axis=1)
    states = graph.node("Gather", states, graph.swapped(places, graph.length(stored)), axis=1)
    states = graph.node("Add", states, graph.node("Gather", graph.weight("marks.weight"), marks))
    rows, first = graph.rows(places, places), graph.constant([0])
    for layer in range(stack.deep):
        states = graph.layer(f"layers.{layer}", states, states, rows)
    pooled = graph.node("Gather", states, first, axis=1)
    if stack.deep < len(stack.layers):
        pooled = graph.layer(f"layers.{stack.deep}", pooled, states, graph.rows(first, places))
    logits = graph.head("pool", "polarity", graph.node("Gather", pooled, graph.constant(0), axis=1))
    if not stack.tags_tokens:
        return graph.finished(polarity=logits)
    rest = graph.node("Slice", states, *(graph.constant([it]) for it in (1, LONGEST, 1)))
    columns = graph.head("spread", "columns", graph.node("Concat", pooled, rest, axis=1))
    model = graph.finished(polarity=logits, columns=columns)
    helper.set_model_props(model, {"deep": str(stack.deep)})
    return model


class _Graph:
    def __init__(self, stack: Stack, dithered: bool) -> None:
        self.dither = np.random.default_rng(0) if dithered else None
        self.shape, self.row_of_distance = stack.shape, stack.row_of_distance.cpu().numpy().astype(np.int32)
        self.weights = {name: weight.float().cpu().numpy() for name, weight in stack.state_dict().items()}
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: list[TensorProto] = []
        self.inputs: list[onnx.ValueInfoProto] = []
        self.rounded: dict[str, list[str]] = {}

    def input(self, name: str, *width: int) -> str:
        kind = TensorProto.FLOAT if width else TensorProto.INT32
        self.inputs.append(helper.make_tensor_value_info(name, kind, [1, f"{name}_length", *width]))
        return name

    def finished(self, **outputs: str) -> onnx.ModelProto:
        self.nodes += [helper.make_node("Identity", [source], [name]) for name, source in outputs.items()]
        described = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        return helper.make_model(
            helper.make_graph(self.nodes, "encoder", self.inputs, described, self.tensors),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
            ir_version=8,
        )

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        return self.node_with(1, operator, *inputs, **attributes)[0]

    def node_with(self, count: int, operator: str, *inputs: str, **attributes: Any) -> list[str]:
        outputs = [f"{operator}_{len(self.nodes)}_{place}" for place in range(count)]
        domain = "com.microsoft" if operator in _FUSED else ""
        self.nodes.append(helper.make_node(operator, inputs, outputs, domain=domain, **attributes))
        return outputs

    def tensor(self, name: str, value: np.ndarray) -> str:
        self.tensors.append(numpy_helper.from_array(value, name))
        return name

    def constant(self, value: int | list[int] | np.ndarray) -> str:
        return self.tensor(f"constant_{len(self.tensors)}", np.asarray(value, getattr(value, "dtype", np.int64)))

    def weight(self, name: str) -> str:
        return self.tensor(name, self.weights[name])

    def length(self, tokens: str) -> str:
        return self.node("Squeeze", self.node("Shape", tokens, start=1, end=2))

    def places(self, tokens: str) -> str:
        return self.node("Range", self.constant(0), self.length(tokens), self.constant(1))

    def swapped(self, places: str, other: str) -> str:
        """The places, with the first and `other` exchanged."""
        zero = self.constant(0)
        rest = self.node("Where", self.node("Equal", places, other), zero, places)
        return self.node("Where", self.node("Equal", places, zero), other, rest)

    def rows(self, queries: str, keys: str) -> list[str]:
        """The position table's row for the place of each query and each key, and the reverse."""
        table, rows = self.constant(self.row_of_distance), []
        for near, far in (queries, keys), (keys, queries):
            near = self.node("Unsqueeze", self.node("Add", near, self.constant(LONGEST)), self.constant([1]))
            row = self.node("Gather", table, self.node("Sub", near, far))
            rows.append(self.node("Expand", row, self.constant([1, self.shape.heads, 1, 1])))
        return rows

    def quantised(self, name: str, weight: np.ndarray, levels: int, transpose: bool = False) -> str:
        """Store a matrix as int8, with a scale for each of its rows."""
        scale = np.maximum(np.abs(weight).max(1, keepdims=True), 1e-8) / levels
        noise = self.dither.uniform(-0.499, 0.499, weight.shape) if self.dither else 0
        whole = np.round(weight / scale + noise).astype(np.int8)
        self.tensor(f"{name}.scale", scale[:, 0] if transpose else scale)
        return self.tensor(name, whole.T if transpose else whole)

    def linear(self, name: str, states: str, part: str = "", outputs: slice = slice(None)) -> str:
        # The runtime's one operator for both steps rounds in another way on some Arm processors.
        if states not in self.rounded:
            self.rounded[states] = self.node_with(3, "DynamicQuantizeLinear", states)
        whole, scale, zero = self.rounded[states]
        weight, bias = (self.weights[f"{name}.{kind}"][outputs] for kind in ("weight", "bias"))
        stored = self.quantised(f"{name}.weight{part}", weight, _WEIGHT_RANGE, transpose=True)
        added = self.tensor(f"{name}.bias{part}", bias)
        return self.node("MatMulIntegerToFloat", whole, stored, scale, f"{stored}.scale", zero, "", added)

    def head(self, hidden: str, output: str, states: str) -> str:
        inner = self.node("FastGelu", self.linear(hidden, states))
        product = self.node("MatMul", inner, self.tensor(f"{output}.weight", self.weights[f"{output}.weight"].T))
        return self.node("Add", product, self.weight(f"{output}.bias"))

    def norm(self, name: str, states: str, skipped: str) -> str:
        weights = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.node("LayerNormalization", self.node("Add", states, skipped), *weights, epsilon=EPSILON)

    def layer(self, name: str, states: str, seen: str, rows: list[str]) -> str:
        """The new `states`, after they attend to `seen`."""
        mixed = self.linear(f"{name}.merge", self.attention(name, states, seen, rows))
        states = self.norm(f"{name}.attention_norm", mixed, states)
        inner = self.node("FastGelu", self.linear(f"{name}.up", states))
        return self.norm(f"{name}.norm", self.linear(f"{name}.down", inner), states)

    def attention(self, name: str, states: str, seen: str, rows: list[str]) -> str:
        width, heads = self.shape.width, self.shape.heads
        scale = (3 * width // heads) ** -0.5
        query, key, value = (
            self.linear(f"{name}.attend", source, f":{third}", slice(third * width, (third + 1) * width))
            for third, source in enumerate((states, seen, seen))
        )

        def by_pair(content: str, table: str, row: str) -> str:
            by_head = self.node("Reshape", content, self.constant([1, -1, heads, width // heads]))
            by_head = self.node("Transpose", by_head, perm=[0, 2, 1, 3])
            by_row = self.node("FusedMatMul", by_head, self.weight(f"{name}.{table}"), alpha=scale)
            return self.node("GatherElements", by_row, row, axis=3)

        backward = self.node("Transpose", by_pair(key, "position_query", rows[1]), perm=[0, 1, 3, 2])
        bias = self.node("Add", by_pair(query, "position_key", rows[0]), backward)
        return self.node("MultiHeadAttention", query, key, value, "", "", bias, num_heads=heads, scale=scale)
