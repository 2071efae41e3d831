"""Running a model's graphs on passes."""

import os
from collections import OrderedDict
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any, Protocol, runtime_checkable

import numpy as np

from rejoinder.mining.default.outputs import Floats
from rejoinder.mining.default.passes import CLS, OPENS_LINE, OWN, Layout, Pass, SidePass, Situation, windows
from rejoinder.mining.default.tokens import Ints, Tokens

LOWER, REPLY, SIDE = GRAPHS = "lower.onnx", "reply.onnx", "side.onnx"
PLAIN = "encoder.onnx"
"""The one graph of a version 1 folder."""
STORED_TOKENS = 12_000

Graph = Callable[..., Sequence[Floats]]
"""From named inputs to outputs, all without a batch dimension."""


class Encoder(Protocol):
    def reply(self, layout: Layout, one: Pass) -> tuple[Floats, Floats]:
        """The pass's polarity logits, and the columns of each of its tokens."""


@runtime_checkable
class SideEncoder(Encoder, Protocol):
    def side(self, one: SidePass) -> Floats:
        """The logits of for, against and neither."""


class PlainEncoder:
    """Runs a version 1 folder."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    def reply(self, layout: Layout, one: Pass) -> tuple[Floats, Floats]:
        logits, columns = self.graph(ids=one.ids, marks=one.marks)
        return logits, columns


class JointEncoder:
    """Reads the parent again with each reply, and the post again with each statement."""

    def __init__(self, open_graph: Callable[[str], Graph]) -> None:
        # Most threads are mined without a statement, and never open that graph.
        self.graph = cache(open_graph)
        self.graph(LOWER), self.graph(REPLY)

    def reply(self, layout: Layout, one: Pass) -> tuple[Floats, Floats]:
        logits, columns = self._read(REPLY, one.ids, one.marks)
        return logits, columns

    def side(self, one: SidePass) -> Floats:
        return self._read(SIDE, one.ids, one.marks)[0]

    def _read(self, upper: str, ids: Ints, marks: Ints) -> Sequence[Floats]:
        (states,) = self.graph(LOWER)(ids=ids, marks=marks)
        return self.graph(upper)(stored=states[:0], own=states, marks=marks)


class StoringEncoder:
    """Reads each text once in the lower layers, and stores its states for the replies that meet it."""

    def __init__(self, open_graph: Callable[[str], Graph]) -> None:
        self.graph = cache(open_graph)
        self.store = _Store(self.graph(LOWER))
        self.graph(REPLY)

    def reply(self, layout: Layout, one: Pass) -> tuple[Floats, Floats]:
        # The post comes first, since another thread may still be reading its parent.
        own = self.store.states(layout.tokens, one.window)
        stored = self._excerpt(layout.parent, one.context)
        logits, columns = self.graph(REPLY)(stored=stored, own=own, marks=one.marks[:-1])
        return logits, np.concatenate([columns, np.zeros_like(columns[:1])])

    def _excerpt(self, tokens: Tokens, chosen: Ints) -> Floats:
        """The states of some of a text's tokens, after that of its `[CLS]`."""
        parts: list[Floats] = []
        for window in windows(tokens):
            first, last = chosen.searchsorted([window.start, window.stop])
            if first < last or not len(chosen):
                states = self.store.states(tokens, window)
                parts += [states[: not parts], states[chosen[first:last] - window.start + 1]]
            if last == len(chosen):
                break
        return np.concatenate(parts)


class SplitEncoder(StoringEncoder):
    """Statements meet the stored states too."""

    def side(self, one: SidePass) -> Floats:
        stored, own = (self._excerpt(*part) for part in one.parts)
        return self.graph(SIDE)(stored=stored, own=own, marks=one.marks[:-1])[0]


class _Entry:
    def __init__(self, size: int) -> None:
        self.size, self.lock = size, Lock()
        self.states: Floats | None = None


class _Store:
    """The lower layers' states of the latest windows. One that was dropped is read again, with the same result."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.entries: OrderedDict[bytes, _Entry] = OrderedDict()
        self.size, self.lock = 0, Lock()

    def states(self, tokens: Tokens, window: slice) -> Floats:
        """The states of `[CLS] window`."""
        ids = np.concatenate([[CLS], tokens.ids[window]], dtype=np.int32)
        marks = np.concatenate([[Situation.ROOT], OWN + OPENS_LINE * tokens.opens_line[window]], dtype=np.int32)
        key = ids.tobytes() + marks.tobytes()
        with self.lock:
            if key not in self.entries:
                self.entries[key] = _Entry(len(ids))
                self.size += len(ids)
            self.entries.move_to_end(key)
            entry = self.entries[key]
            while self.size > STORED_TOKENS:
                self.size -= self.entries.popitem(last=False)[1].size
        with entry.lock:
            if entry.states is None:
                entry.states = self.graph(ids=ids, marks=marks)[0]
            return entry.states


def cpu_encoder(path: Callable[[str], Path], joint: bool) -> SideEncoder:
    """`path` says where the graph of each name is."""
    return (JointEncoder if joint else SplitEncoder)(lambda name: cpu_graph(path(name)))


def cpu_graph(path: Path) -> Graph:
    """Runs one pass at a time on the caller's core: no padding, and int8 scales that depend on that pass alone."""
    # Unless this is set before the import, the runtime starts sending usage data to its makers.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # The graph is fused already, and the optimiser would swap in a layer norm that is eight times slower.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False
    session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])

    def run(**inputs: Any) -> list[Floats]:
        return [output[0] for output in session.run(None, {name: value[None] for name, value in inputs.items()})]

    return run
