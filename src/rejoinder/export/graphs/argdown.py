"""Argdown: an outline of statements, each under the one that it supports (+) or attacks (-)."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator

from rejoinder.export.formats import Level
from rejoinder.export.graphs.graph import Edge, Graph, Node, graphs
from rejoinder.thread import Thread

# Deeper replies go on in a block of their own, which keeps lines short and Argdown's parser within its stack.
_MAX_DEPTH = 8
_SIGNS: dict[str | None, str] = {"support": "+", "attack": "-"}
_SYNTAX = re.compile(r"[\\@#*_\[\]<>{}():./=+-]")
_BREAKS = re.compile("[ \t\n\v\f\r\x85\u2028\u2029]+")


def render(threads: Iterable[Thread], level: Level) -> Iterator[str]:
    for graph in graphs(threads, level):
        heading = _escaped(graph.thread.title or "") or _escaped(graph.thread.id) or "Thread"
        yield f"# {heading}\n\n" + "".join(_outline(graph))


def _outline(graph: Graph) -> Iterator[str]:
    signed = [edge for edge in graph.edges if edge.polarity in _SIGNS]
    below: dict[str, list[Edge]] = defaultdict(list)
    for edge in signed:
        below[edge.target.key].append(edge)
    labeller = {edge.source.key: edge.by for edge in graph.edges}
    arguing = {edge.source.key for edge in signed}
    # Argdown has no neutral relation, so a neutral reply opens a block and names its parent in its data.
    tops = deque(node for node in graph.nodes if node.key not in arguing)
    defined: set[str] = set()
    while tops:
        stack = [(tops.popleft(), "", 0)]
        while stack:
            node, sign, depth = stack.pop()
            statement = f"[{node.key}]" if node.key in defined else _definition(graph, node, labeller.get(node.key))
            yield f"{'  ' * depth}{sign}{statement}\n"
            if depth < _MAX_DEPTH:
                edges = reversed(below.pop(node.key, []))
                stack.extend((edge.source, f"{_SIGNS[edge.polarity]} ", depth + 1) for edge in edges)
            elif node.key in below and node.key not in defined:
                tops.appendleft(node)
            defined.add(node.key)
        yield "\n"


def _definition(graph: Graph, node: Node, by: str | None) -> str:
    post = node.post
    data = {"author": post.author, "by": by, "missing": None if node.text else post.missing}
    if node.unit:
        data["role"] = node.unit.role
    elif post.parent is not None and post.polarity not in _SIGNS:
        data |= {"replyTo": graph.post_keys[post.parent], "polarity": post.polarity}
    fields = ", ".join(f"{name}: {_yaml_string(value)}" for name, value in data.items() if value)
    text = _escaped(node.text) or _escaped(f"({post.missing or 'no text'})")
    return f"[{node.key}]: {text} {{{fields}}}" if fields else f"[{node.key}]: {text}"


def _escaped(text: str) -> str:
    """The text on one line, since a blank line would end the block."""
    return _SYNTAX.sub(r"\\\g<0>", _BREAKS.sub(" ", text).strip())


def _yaml_string(text: str) -> str:
    # Argdown looks for the end of the data, and for other syntax, before YAML sees the string.
    plain = re.sub(r"[^\w .,@/~:-]", lambda found: f"\\U{ord(found[0]):08x}", text)
    return f'"{plain}"'
