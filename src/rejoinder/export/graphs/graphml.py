"""GraphML, for Gephi, Cytoscape, NetworkX and igraph."""

from collections.abc import Iterable, Iterator
from xml.sax.saxutils import escape

from rejoinder.export.formats import Level
from rejoinder.export.graphs.graph import graphs
from rejoinder.export.graphs.node_text import label, xml_characters
from rejoinder.export.tables.columns import Columns
from rejoinder.export.tables.labels import EDGE_COLUMNS, POSTS, UNITS
from rejoinder.thread import Thread


class GraphML:
    """The parts of a file whose nodes and edges have these columns."""

    FOOT = "</graph>\n</graphml>\n"

    def __init__(self, nodes: Columns, edges: Columns) -> None:
        self._columns = {"node": nodes, "edge": edges}
        self._keys = {"node": list(nodes), "edge": [f"edge_{name}" for name in edges]}

    def head(self, description: str = "") -> str:
        keys = "".join(
            f'<key id="{key}" for="{owner}" attr.name="{name}" attr.type="{type.replace("time", "string")}"/>\n'
            for owner, columns in self._columns.items()
            for key, (name, type) in zip(self._keys[owner], columns.items(), strict=True)
        )
        return (
            '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
            f'{keys}<graph edgedefault="directed">\n' + (description and f"<desc>{escape(description)}</desc>\n")
        )

    def node(self, key: str, values: Iterable[object]) -> str:
        return f'<node id="{key}">{_data(self._keys["node"], values)}</node>\n'

    def edge(self, key: str, source: str, target: str, values: Iterable[object]) -> str:
        return f'<edge id="{key}" source="{source}" target="{target}">{_data(self._keys["edge"], values)}</edge>\n'


def render(threads: Iterable[Thread], level: Level) -> Iterator[str]:
    table = POSTS if level == "post" else UNITS
    # Gephi and igraph keep the attribute `id` for themselves.
    columns = {f"{level}_id" if name == "id" else name: type for name, type in table.columns.items()}
    file = GraphML(columns | {"label": "string"}, EDGE_COLUMNS)
    yield file.head()
    for graph in graphs(threads, level):
        rows = zip(graph.nodes, table.rows(graph.thread), strict=True)
        yield "".join(file.node(node.key, (*row, label(node, 60))) for node, row in rows)
        yield "".join(file.edge(it.key, it.source.key, it.target.key, it.labels.values()) for it in graph.edges)
    yield file.FOOT


def _data(keys: list[str], values: Iterable[object]) -> str:
    elements = "".join(
        f'<data key="{key}">{escape(value) if isinstance(value, str) else str(value).lower()}</data>'
        for key, value in zip(keys, values, strict=True)
        if value is not None
    )
    # A parser would turn a bare carriage return into a line feed.
    return xml_characters(elements).replace("\r", "&#13;")
