"""The network as an int8 ONNX graph, built from ONNX Runtime's fused operators, for one pass at a time.

Building it by hand fixes which kernels run, and keeps the weights' names, so that `unpack` can read them back.
"""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from rejoinder.mining.default.network import EPSILON, Network
from rejoinder.mining.default.passes import LONGEST

_FUSED = {"DynamicQuantizeMatMul", "FastGelu", "FusedMatMul"}
# Without VNNI, x86 sums pairs of products in 16 bits, which 8-bit weights can overflow.
_WEIGHT_RANGE = 63


def to_onnx(network: Network, dithered: bool = False) -> onnx.ModelProto:
    """`dithered` is for weights that began as int8: plain rounding would put most of them back where they were."""
    graph = _Graph(network, dithered)
    shape = network.shape
    words = graph.node("Cast", graph.node("Gather", graph.quantised("words.weight", 127), "ids"), to=TensorProto.FLOAT)
    words = graph.node("Mul", words, graph.node("Gather", "words.weight.scale", "ids"))
    states = graph.norm("norm", words, graph.node("Gather", graph.weight("marks.weight"), "marks"))

    length = graph.node("Squeeze", graph.node("Shape", "ids", start=1))
    places = graph.node("Range", graph.constant(0), length, graph.constant(1))
    distance = graph.node("Sub", graph.node("Unsqueeze", places, graph.constant([1])), places)
    rows = graph.node(
        "Gather", graph.constant(network.row_of_distance.tolist()), graph.node("Add", distance, graph.constant(LONGEST))
    )
    rows = graph.node("Expand", graph.node("Cast", rows, to=TensorProto.INT32), graph.constant([1, shape.heads, 1, 1]))

    for layer in range(shape.layers):
        name = f"layers.{layer}"
        mixed = graph.attention(name, states, rows)
        states = graph.norm(f"{name}.attention_norm", graph.linear(f"{name}.merge", mixed), states)
        inner = graph.node("FastGelu", graph.linear(f"{name}.up", states))
        states = graph.norm(f"{name}.norm", graph.linear(f"{name}.down", inner), states)

    first = graph.node("Gather", states, graph.constant(0), axis=1)
    for hidden, output, source in (("pool", "polarity", first), ("spread", "columns", states)):
        logits = graph.exact(output, graph.node("FastGelu", graph.linear(hidden, source)))
        graph.nodes.append(helper.make_node("Identity", [logits], [output]))
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT32, [1, "tokens"]) for name in ("ids", "marks")]
    outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in ("polarity", "columns")]
    return helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, outputs, graph.tensors),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
        ir_version=8,
    )


class _Graph:
    def __init__(self, network: Network, dithered: bool) -> None:
        self.dither = np.random.default_rng(0) if dithered else None
        self.shape = network.shape
        self.weights = {name: weight.float().cpu().numpy() for name, weight in network.state_dict().items()}
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: list[TensorProto] = []

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"{operator}_{len(self.nodes)}"
        domain = "com.microsoft" if operator in _FUSED else ""
        self.nodes.append(helper.make_node(operator, inputs, [output], domain=domain, **attributes))
        return output

    def tensor(self, name: str, value: np.ndarray) -> str:
        self.tensors.append(numpy_helper.from_array(value, name))
        return name

    def constant(self, value: int | list[int]) -> str:
        return self.tensor(f"constant_{len(self.tensors)}", np.array(value, np.int64))

    def weight(self, name: str) -> str:
        return self.tensor(name, self.weights[name])

    def quantised(self, name: str, levels: int, transpose: bool = False) -> str:
        """Store a matrix as int8, with a scale for each of its rows."""
        scale = np.maximum(np.abs(self.weights[name]).max(1, keepdims=True), 1e-8) / levels
        noise = self.dither.uniform(-0.499, 0.499, self.weights[name].shape) if self.dither else 0
        whole = np.round(self.weights[name] / scale + noise).astype(np.int8)
        self.tensor(f"{name}.scale", scale[:, 0] if transpose else scale)
        return self.tensor(name, whole.T if transpose else whole)

    def linear(self, name: str, states: str) -> str:
        weight = self.quantised(f"{name}.weight", _WEIGHT_RANGE, transpose=True)
        return self.node("DynamicQuantizeMatMul", states, weight, f"{weight}.scale", "", self.weight(f"{name}.bias"))

    def exact(self, name: str, states: str) -> str:
        product = self.node("MatMul", states, self.tensor(f"{name}.weight", self.weights[f"{name}.weight"].T))
        return self.node("Add", product, self.weight(f"{name}.bias"))

    def norm(self, name: str, states: str, skipped: str) -> str:
        weights = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.node("LayerNormalization", self.node("Add", states, skipped), *weights, epsilon=EPSILON)

    def attention(self, name: str, states: str, rows: str) -> str:
        heads, size = self.shape.heads, self.shape.width // self.shape.heads
        three = self.node("Reshape", self.linear(f"{name}.attend", states), self.constant([1, -1, 3 * heads, size]))
        query, key, value = parts = [f"{name}.{part}" for part in ("query", "key", "value")]
        self.nodes.append(helper.make_node("Split", [self.node("Transpose", three, perm=[0, 2, 1, 3])], parts, axis=1))
        scale = (3 * size) ** -0.5
        forward, backward = (
            self.node(
                "GatherElements", self.node("FusedMatMul", content, self.weight(table), alpha=scale), rows, axis=3
            )
            for content, table in ((query, f"{name}.position_key"), (key, f"{name}.position_query"))
        )
        scores = self.node("Add", self.node("FusedMatMul", query, key, transB=1, alpha=scale), forward)
        scores = self.node("Add", scores, self.node("Transpose", backward, perm=[0, 1, 3, 2]))
        mixed = self.node("MatMul", self.node("Softmax", scores), value)
        return self.node(
            "Reshape", self.node("Transpose", mixed, perm=[0, 2, 1, 3]), self.constant([1, -1, heads * size])
        )
