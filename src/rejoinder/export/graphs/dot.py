"""Graphviz source. The root is on the left, and each arrow points at what it answers."""

import re
from collections.abc import Iterable, Iterator

from rejoinder.export.formats import Level
from rejoinder.export.graphs.graph import Edge, Graph, Node, graphs
from rejoinder.export.graphs.node_text import label, xml_characters
from rejoinder.thread import Thread

_HEAD = """digraph rejoinder {
  graph [rankdir=RL, nodesep=0.15, ranksep=0.6, tooltip=" "];
  node [shape=box, style="rounded,filled", fillcolor="#f4f4f4", color="#999999", fontname=Helvetica, fontsize=11];
  edge [penwidth=1.5];
"""
# Blue and orange stay apart for colour-blind readers, and the arrowheads do in print.
_FILLS = {"support": "#dcebf7", "attack": "#fbe3d1"}
_ARROWS = {
    "support": 'color="#0072b2"',
    "attack": 'color="#d55e00", arrowhead=tee',
    "neutral": 'color="#999999", arrowhead=none, style=dashed',
    None: 'color="#999999", arrowhead=none, style=dotted',
}
_LINE = re.compile(r"\S.{0,43}(?= |$)|\S{44}")
# Graphviz refuses a quoted string of more than 16,384 bytes.
_TOOLTIP_LENGTH = 2000


def render(threads: Iterable[Thread], level: Level) -> Iterator[str]:
    return source(graphs(threads, level))


def source(drawn: Iterable[Graph]) -> Iterator[str]:
    yield _HEAD
    for graph in drawn:
        sides = {edge.source.key: edge.polarity for edge in graph.edges}
        yield "".join(_node(node, sides.get(node.key), main=node is graph.main) for node in graph.nodes)
        yield "".join(map(_edge, graph.edges))
    yield "}\n"


def _node(node: Node, side: str | None, *, main: bool) -> str:
    about = " · ".join(filter(None, [node.post.author, node.unit.role.replace("_", " ") if node.unit else None]))
    lines = [" ".join(about.split())[:60]] if about else []
    lines += _LINE.findall(label(node, 240))
    shown = "".join(f"{_escaped(line)}\\l" for line in lines)
    whole = node.text if len(node.text) <= _TOOLTIP_LENGTH else f"{node.text[:_TOOLTIP_LENGTH]}…"
    # Graphviz resolves the backslashes of a tooltip twice.
    tooltip = _escaped(whole.replace("\\", "\\\\"))
    look = f', fillcolor="{_FILLS[side]}"' if side in _FILLS else ""
    if main:
        look += ', penwidth=2.5, color="#333333"'
    return f'  "{node.key}" [label="{shown}", tooltip="{tooltip}"{look}];\n'


def _edge(edge: Edge) -> str:
    meaning = (edge.kind or edge.polarity or "reply").replace("_", " ")
    return f'  "{edge.source.key}" -> "{edge.target.key}" [{_ARROWS[edge.polarity]}, tooltip="{meaning}"];\n'


def _escaped(text: str) -> str:
    """Graphviz reads both backslash escapes and HTML entities in a string."""
    text = xml_characters(text).replace("&", "&amp;").replace("\\", "\\\\").replace('"', '\\"')
    return text.replace("\r", "").replace("\n", "\\n")
