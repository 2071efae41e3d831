"""xAIF, the format of OVA and oAMF: AIF with the dialogue (who said what, in reply to whom) and a layout."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from html import escape
from typing import Any

from pydantic_core import to_json

from rejoinder.export.formats import Level
from rejoinder.export.graphs.aif import Nodeset
from rejoinder.export.graphs.graph import Graph, Node, graphs
from rejoinder.thread import Thread, Tree

_ROW = 160
_COLUMNS = {"RA": 100, "CA": 100, "I": 400, "YA": 700, "L": 1000, "TA": 1300}


class _Dialogue(Nodeset):
    def __init__(self) -> None:
        super().__init__()
        self.people: dict[str, int] = {}
        self.locutions: list[dict[str, Any]] = []
        self.transcript: list[str] = []
        self.rows: dict[str, int] = {}
        self._next_row = 0

    def add_graph(self, graph: Graph) -> None:
        # A reply that neither supports nor attacks needs no scheme here: its transition says that it is a reply.
        arguing = [edge for edge in graph.edges if edge.polarity in ("support", "attack")]
        self.add_arguments(graph, arguing)
        asserted = defaultdict(list)
        for node in graph.nodes:
            asserted[node.post.id].append(node)
        for post in Tree(graph.thread).walk():
            said = Node(f"L,{graph.post_keys[post.id]},", post.text, post)
            self._add_locution(said)
            if post.parent is not None:
                self._add_between(f"L,{graph.post_keys[post.parent]},", "TA", "Default Transition", said.key, said)
            for node in asserted[post.id]:
                self._add_between(said.key, "YA", "Asserting", node.key, said)
                self.rows[node.key] = self._next_row
                self._next_row += 1
            self._next_row += not asserted[post.id]
        self.rows.update((edge.key, self.rows[edge.source.key]) for edge in arguing)

    def _add_locution(self, said: Node) -> None:
        author = said.post.author or "Unknown"
        self.add(said.key, "L", f"{author}: {said.text}", said)
        self.rows[said.key] = self._next_row
        self.locutions.append({"nodeID": said.key, "personID": self.people.setdefault(author, len(self.people) + 1)})
        text = escape(said.text).replace("\n", "<br>")
        self.transcript.append(f'{escape(author)}: <span class="highlighted" id="{said.key}">{text}</span>')

    def _add_between(self, source: str, type: str, text: str, target: str, said: Node) -> None:
        key = f"{type},{target},"
        self.add(key, type, text, said)
        self.join(source, key, target)
        self.rows[key] = self._next_row

    def layout(self) -> Iterable[dict[str, Any]]:
        """Propositions on the left and locutions on the right, in reading order, as OVA's users draw them."""
        placed: Counter[tuple[int, int]] = Counter()
        for node in self.nodes:
            x, row = _COLUMNS[node["type"]], self.rows[node["nodeID"]]
            y = _ROW * (row + 1) + 40 * placed[x, row]
            placed[x, row] += 1
            yield {"nodeID": node["nodeID"], "visible": True, "x": x, "y": y, "timestamp": ""}


def render(threads: Iterable[Thread], level: Level) -> bytes:
    dialogue = _Dialogue()
    for graph in graphs(threads, level):
        dialogue.add_graph(graph)
    aif = {
        "nodes": dialogue.nodes,
        "edges": dialogue.edges,
        "locutions": dialogue.locutions,
        "participants": [
            {"participantID": number, "firstname": name, "surname": ""} for name, number in dialogue.people.items()
        ],
        "schemefulfillments": [],
        "descriptorfulfillments": [],
    }
    ova = {
        "firstname": "Rejoinder",
        "surname": "",
        "url": "",
        "nodes": list(dialogue.layout()),
        "edges": [{"fromID": edge["fromID"], "toID": edge["toID"], "visible": True} for edge in dialogue.edges],
    }
    return to_json({"AIF": aif, "text": "<br><br>".join(dialogue.transcript), "dialog": True, "OVA": ova}) + b"\n"
