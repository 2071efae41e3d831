"""AIF JSON from AIFdb or arguebuf, and xAIF from OVA or oAMF."""

from collections.abc import Iterator
from typing import Any

from rejoinder.errors import InputError
from rejoinder.sources.formats.argument_graph import Arrows, Scheme, as_threads, node_time, relations
from rejoinder.thread import Polarity, Post, Thread, check

_SIDES: dict[str, Polarity] = {"RA": "support", "CA": "attack"}
_SCHEME_TYPES = (*_SIDES, "MA", "PA", "")
_TYPES = ("I", "L", "YA", "TA", *_SCHEME_TYPES)


def recognises(record: dict[str, Any]) -> bool:
    aif = _nodeset(record)
    nodes = aif.get("nodes") if isinstance(aif, dict) else None
    return isinstance(nodes, list) and any(isinstance(node, dict) and "nodeID" in node for node in nodes)


def parse(record: dict[str, Any], name: str) -> list[Thread]:
    aif = _nodeset(record)
    # Some dialects have integer ids, and null for an empty list.
    nodes = {str(node["nodeID"]): node for node in aif["nodes"]}
    for key, node in nodes.items():
        if node["type"] not in _TYPES:
            known = ", ".join(filter(None, _TYPES))
            raise InputError(f"node {key!r} has the type {node['type']!r}, which is not AIF; use one of {known}")
    arrows = Arrows(((str(edge["fromID"]), str(edge["toID"])) for edge in aif.get("edges") or []), nodes)
    dialogue = _Dialogue(aif, nodes, arrows)
    statements = {
        key: Post(
            id=key,
            parent=None,
            author=node.get("author") or dialogue.speaker(key),
            text=node["text"],
            time=node_time(node.get("timestamp")),
        )
        for key, node in nodes.items()
        if node["type"] == "I"
    }
    schemes = {key: _scheme(node) for key, node in nodes.items() if node["type"] in _SCHEME_TYPES}
    related = relations(statements, schemes, arrows)
    name = name.removesuffix(".aif").removesuffix(".xaif")
    return list(map(check, as_threads(name, statements, related, answers=dialogue.answers())))


def _nodeset(record: dict[str, Any]) -> Any:
    return record.get("AIF") or record.get("aif") or record


def _scheme(node: dict[str, Any]) -> Scheme:
    polarity = _SIDES.get(node["type"], "neutral" if node.get("polarity") == "neutral" else None)
    return Scheme(polarity, polarity and node.get("by"))


class _Dialogue:
    """Who said each statement, and after what. A locution (L) asserts (YA) a statement, and follows (TA) another."""

    def __init__(self, aif: dict[str, Any], nodes: dict[str, Any], arrows: Arrows) -> None:
        self._nodes, self._arrows = nodes, arrows
        people = {
            str(person["participantID"]): f"{person.get('firstname') or ''} {person.get('surname') or ''}".strip()
            for person in aif.get("participants") or []
        }
        self._speakers = {
            str(said["nodeID"]): people.get(str(said.get("personID"))) for said in aif.get("locutions") or []
        }
        said = ((key, self._locution_before(key, "YA")) for key, node in nodes.items() if node["type"] == "I")
        self._locutions = {key: locution for key, locution in said if locution}

    def speaker(self, statement: str) -> str | None:
        if (locution := self._locutions.get(statement)) is None:
            return None
        # AIFdb lists no participants, and has the speaker only at the head of the locution's text.
        name, colon, _ = self._nodes[locution]["text"][:60].partition(":")
        speaker = self._speakers.get(locution) or (name.strip() if colon else None)
        return None if speaker == "Unknown" else speaker

    def answers(self) -> dict[str, str]:
        first_said = {locution: key for key, locution in reversed(self._locutions.items())}
        before = {locution: self._locution_before(locution, "TA") or "" for locution in first_said}
        return {key: first_said[before[said]] for key, said in self._locutions.items() if before[said] in first_said}

    def _locution_before(self, key: str, through: str) -> str | None:
        return next((locution for step in self._sources(key, through) for locution in self._sources(step, "L")), None)

    def _sources(self, key: str, type: str) -> Iterator[str]:
        return (source for source in self._arrows.into[key] if self._nodes[source]["type"] == type)
