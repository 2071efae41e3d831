"""arguebuf JSON: the protobuf JSON of `arg_services.graph.v1.Graph`. Its loaders refuse any unknown key."""

from collections.abc import Iterable
from typing import Any

from pydantic_core import to_json

from rejoinder.export.formats import Level
from rejoinder.export.graphs.graph import Graph, Node, graphs, present
from rejoinder.sources.formats.arguebuf_userdata import carry
from rejoinder.thread import Thread

_SCHEMES: dict[str | None, dict[str, str]] = {
    "support": {"support": "SUPPORT_DEFAULT"},
    "attack": {"attack": "ATTACK_DEFAULT"},
}


def render(threads: Iterable[Thread], level: Level) -> bytes:
    file: dict[str, Any] = {"schemaVersion": 1, "nodes": {}, "edges": {}, "resources": {}, "participants": {}}
    people: dict[str, str] = {}
    carried = []
    for graph in graphs(threads, level):
        if graph.main:
            file.setdefault("majorClaim", graph.main.key)
        for node in graph.nodes:
            file["nodes"][node.key] = _atom(graph, node, people)
        for edge in graph.edges:
            file["nodes"][edge.key] = {"scheme": _SCHEMES.get(edge.polarity, {}), "userdata": present(edge.labels)}
            file["edges"][f"{edge.key},in"] = {"source": edge.source.key, "target": edge.key}
            file["edges"][f"{edge.key},out"] = {"source": edge.key, "target": edge.target.key}
        if level == "unit":
            for post in graph.thread.posts:
                file["resources"][graph.post_keys[post.id]] = present({"text": post.text, "source": post.url})
        units = {node.id: node.key for node in graph.nodes if node.unit}
        carried.append(carry(graph.thread, graph.post_keys, units))
    file["participants"] = {key: {"name": author, "username": author} for author, key in people.items()}
    file["userdata"] = {"rejoinder": {"version": 1, "level": level, "threads": carried}}
    return to_json(file) + b"\n"


def _atom(graph: Graph, node: Node, people: dict[str, str]) -> dict[str, Any]:
    atom: dict[str, Any] = {"text": node.text}
    userdata = {"thread": graph.thread.id, "post": node.post.id}
    if node.post.author:
        atom["participant"] = people.setdefault(node.post.author, f"person-{len(people) + 1}")
    if node.unit:
        atom["reference"] = {"resource": graph.post_keys[node.post.id], "offset": node.unit.start, "text": node.text}
        userdata["role"] = node.unit.role
    written = {"atom": atom, "userdata": userdata}
    if time := node.time:
        stamp = f"{time.isoformat()}Z"
        written["metadata"] = {"created": stamp, "updated": stamp}
    return written
