"""AIF JSON, as AIFdb and arguebuf write it."""

from collections.abc import Iterable
from typing import Any

from pydantic_core import to_json

from rejoinder.export.formats import Level
from rejoinder.export.graphs.graph import Edge, Graph, Node, graphs, present
from rejoinder.thread import Thread

# AIF has no neutral relation. The empty type is what arguebuf reads and writes for a scheme without a label.
_SCHEMES = {
    "support": ("RA", "Default Inference"),
    "attack": ("CA", "Default Conflict"),
    "neutral": ("", "Neutral"),
    None: ("", "Unlabelled"),
}


class Nodeset:
    """The nodes and edges of an AIF file."""

    def __init__(self) -> None:
        self.nodes: list[dict[str, Any]] = []
        self.edges: list[dict[str, Any]] = []

    def add(self, key: str, type: str, text: str, said: Node, /, **more: object) -> None:
        time = said.time
        stamp = time.isoformat(" ", "seconds") if time else "1970-01-01 00:00:00"
        self.nodes.append({"nodeID": key, "text": text, "type": type, "timestamp": stamp, **present(more)})

    def join(self, source: str, through: str, target: str) -> None:
        self.edges.append({"edgeID": f"{through},in", "fromID": source, "toID": through, "formEdgeID": None})
        self.edges.append({"edgeID": f"{through},out", "fromID": through, "toID": target, "formEdgeID": None})

    def add_arguments(self, graph: Graph, edges: Iterable[Edge]) -> None:
        for node in graph.nodes:
            self.add(node.key, "I", node.text, node, author=node.post.author, role=node.unit and node.unit.role)
        for edge in edges:
            # `by` goes along, so that a prediction that is read back is still known to be one.
            self.add(edge.key, *_SCHEMES[edge.polarity], edge.source, **edge.labels)
            self.join(edge.source.key, edge.key, edge.target.key)


def render(threads: Iterable[Thread], level: Level) -> bytes:
    nodeset = Nodeset()
    for graph in graphs(threads, level):
        nodeset.add_arguments(graph, graph.edges)
    # Loaders know AIF by its `locutions` key, even when the list is empty.
    return to_json({"nodes": nodeset.nodes, "edges": nodeset.edges, "locutions": []}) + b"\n"
