"""The attributes of posts and units, as the tables and GraphML give them."""

from typing import Literal

from rejoinder.export.formats import Level
from rejoinder.export.graphs.graph import Graph, Node
from rejoinder.thread import Tree
from rejoinder.thread.insight import Insight

Type = Literal["string", "long", "double"]


def _typed(type: Type, names: str) -> dict[str, Type]:
    return dict.fromkeys(names.split(), type)


NODE_COLUMNS: dict[Level, dict[str, Type]] = {
    "post": {
        **_typed("string", "thread id parent author text polarity"),
        **_typed("double", "p_support p_attack p_neutral p_for_root p_against_root"),
        **_typed("long", "depth replies votes"),
        **_typed("string", "time url by unjudged missing"),
    },
    "unit": {
        **_typed("string", "thread id post author text role"),
        **_typed("long", "start end"),
        **_typed("double", "score strength"),
        **_typed("string", "url by"),
    },
}
EDGE_COLUMNS: dict[str, Type] = {"polarity": "string", "kind": "string", "score": "double", "by": "string"}


class Rows:
    """Gives each node of one graph its values, in the order of `NODE_COLUMNS`."""

    def __init__(self, graph: Graph) -> None:
        self._thread = graph.thread
        self._tree = Tree(graph.thread)
        self._insight = graph.thread.insight or Insight()

    def of(self, node: Node) -> tuple[object, ...]:
        post, unit, insight = node.post, node.unit, self._insight
        if unit:
            said = self._thread.id, unit.id, post.id, post.author, node.text, unit.role
            return *said, unit.start, unit.end, unit.score, insight.strength.get(unit.id), post.url, unit.by
        scores, stance = post.scores or {}, insight.stance.get(post.id)
        return (
            *(self._thread.id, post.id, post.parent, post.author, post.text, post.polarity),
            *(scores.get("support"), scores.get("attack"), scores.get("neutral")),
            *((stance.pro, stance.con) if stance else (None, None)),
            *(self._tree.depth[post.id], len(self._tree.replies[post.id]), post.votes),
            *(post.time, post.url, post.by, post.unjudged, post.missing),
        )
