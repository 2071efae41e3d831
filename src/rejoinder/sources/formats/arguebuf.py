"""arguebuf JSON, as PolArg, ArgueMapper and Rejoinder write it."""

from typing import Any

from rejoinder.errors import InputError
from rejoinder.sources.formats.arguebuf_userdata import Carried, Passage, from_post_graph, from_unit_graph
from rejoinder.sources.formats.argument_graph import Arrows, Scheme, as_threads, node_time, relations
from rejoinder.thread import Post, Thread, check


def recognises(record: dict[str, Any]) -> bool:
    nodes = record.get("nodes")
    if nodes and isinstance(nodes, dict):
        return any(isinstance(node, dict) and ("atom" in node or "scheme" in node) for node in nodes.values())
    return "schemaVersion" in record and "userdata" in record


def parse(record: dict[str, Any], name: str) -> list[Thread]:
    nodes, people = record.get("nodes", {}), record.get("participants") or {}
    statements = {key: _statement(key, node, people) for key, node in nodes.items() if "atom" in node}
    schemes = {key: _scheme(node) for key, node in nodes.items() if "scheme" in node}
    # The keys of a protobuf map come in any order, and the result must not depend on it.
    edges = sorted((edge["source"], edge["target"]) for edge in record.get("edges", {}).values())
    statements = dict(sorted(statements.items(), key=lambda item: (item[1].time or "", len(item[0]), item[0])))
    related = relations(statements, dict(sorted(schemes.items())), Arrows(edges, nodes))
    ours = (record.get("userdata") or {}).get("rejoinder", {})
    if int(ours.get("version", 1)) > 1:
        raise InputError("a newer Rejoinder wrote this file; upgrade Rejoinder to read it")
    carried = [Carried.model_validate_json(text) for text in ours.get("threads", [])]
    if ours.get("level") == "unit":
        texts = {key: resource.get("text", "") for key, resource in record.get("resources", {}).items()}
        atoms = {key: _passage(nodes[key]["atom"]) for key in statements}
        return list(map(check, from_unit_graph(texts, atoms, related, carried)))
    name = name.removesuffix(".arguebuf")
    parts = as_threads(name, statements, related, main=record.get("majorClaim") or record.get("major_claim"))
    return list(map(check, from_post_graph(parts, carried) if carried else parts))


def _statement(key: str, node: dict[str, Any], people: dict[str, Any]) -> Post:
    atom = node["atom"]
    person = people.get(atom.get("participant"), {})
    return Post(
        id=key,
        parent=None,
        author=person.get("username") or person.get("name") or atom.get("participant") or None,
        text=atom.get("text", ""),
        time=node_time((node.get("metadata") or {}).get("created")),
    )


def _scheme(node: dict[str, Any]) -> Scheme:
    drawn, noted = node["scheme"], node.get("userdata") or {}
    if "support" in drawn or "attack" in drawn:
        return Scheme("support" if "support" in drawn else "attack", noted.get("by"))
    return Scheme("neutral", noted.get("by")) if noted.get("polarity") == "neutral" else Scheme(None)


def _passage(atom: dict[str, Any]) -> Passage | None:
    reference = atom.get("reference") or {}
    if not reference.get("resource") or not reference.get("text"):
        return None
    start = int(reference.get("offset", 0))
    return Passage(reference["resource"], start, start + len(reference["text"]))
