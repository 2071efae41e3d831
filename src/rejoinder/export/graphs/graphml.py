"""GraphML, for Gephi, Cytoscape, NetworkX and igraph."""

from collections.abc import Iterable, Iterator
from xml.sax.saxutils import escape

from rejoinder.export.formats import Level
from rejoinder.export.graphs.graph import graphs
from rejoinder.export.graphs.node_text import label, xml_characters
from rejoinder.export.tables.columns import EDGE_COLUMNS, NODE_COLUMNS, Rows
from rejoinder.thread import Thread


def render(threads: Iterable[Thread], level: Level) -> Iterator[str]:
    # Gephi and igraph keep the attribute `id` for themselves.
    columns = {f"{level}_id" if name == "id" else name: type for name, type in NODE_COLUMNS[level].items()}
    columns["label"] = "string"
    node_keys, edge_keys = list(columns), [f"edge_{name}" for name in EDGE_COLUMNS]
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for owner, keys, types in (("node", node_keys, columns), ("edge", edge_keys, EDGE_COLUMNS)):
        for key, (name, type) in zip(keys, types.items(), strict=True):
            yield f'<key id="{key}" for="{owner}" attr.name="{name}" attr.type="{type}"/>\n'
    yield '<graph edgedefault="directed">\n'
    for graph in graphs(threads, level):
        rows = Rows(graph)
        yield "".join(
            f'<node id="{node.key}">{_data(node_keys, (*rows.of(node), label(node, 60)))}</node>\n'
            for node in graph.nodes
        )
        yield "".join(
            f'<edge id="{edge.key}" source="{edge.source.key}" target="{edge.target.key}">'
            f"{_data(edge_keys, edge.labels.values())}</edge>\n"
            for edge in graph.edges
        )
    yield "</graph>\n</graphml>\n"


def _data(keys: list[str], values: Iterable[object]) -> str:
    elements = "".join(
        f'<data key="{key}">{escape(value) if isinstance(value, str) else value}</data>'
        for key, value in zip(keys, values, strict=True)
        if value is not None
    )
    # A parser would turn a bare carriage return into a line feed.
    return xml_characters(elements).replace("\r", "&#13;")
