"""Each post finds its parent: in its own table, else in its file, else in the files that came with it."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from rejoinder.errors import InputError
from rejoinder.sources.plumbing.columns import plain
from rejoinder.sources.tabular.cells import bare, is_serial
from rejoinder.sources.tabular.hidden_links import TOP_LEVEL
from rejoinder.sources.tabular.posts import Kind, Node

Report = Callable[[InputError], None]


def link(nodes: list[Node], report: Report) -> list[Node]:
    """The nodes, each once, with `parent` set. `refers_to` stays only where the parent is in no file."""
    nodes = _without_repeats(nodes, report)
    index = _Index(nodes)
    # Where a table leaves the parent of a top-level comment empty, it does not write the thread there.
    writes_blanks = {node.kind for node in nodes if node.refers_to.lower() in TOP_LEVEL}
    found: dict[Kind, int] = defaultdict(int)
    for node in nodes:
        if not (wanted := bare(node.refers_to)):
            continue
        is_thread = wanted == node.thread and (node.kind not in writes_blanks or not is_serial(wanted))
        is_holder = node.parent is not None and wanted == bare(node.parent.id)
        is_of_page = node.kind.threads_are_pages and node.kind.are_comments
        parent = None if is_holder or (is_thread and is_of_page) else index.find(node, wanted)
        if parent and parent is not node:
            node.parent = parent
        elif node.refers_to.startswith("t3_") and not node.parent:
            node.thread, node.thread_name, node.opens = wanted, node.thread_name or node.refers_to, False
        elif wanted == node.thread and not parent:
            node.opens = False
        elif not parent and not node.parent and wanted.lower() not in TOP_LEVEL:
            continue
        found[node.kind] += wanted.lower() not in TOP_LEVEL
        node.refers_to = ""
    _refuse_strangers(nodes, found, report)
    return [node for node in nodes if not node.kind.origin.is_refused]


def _scope(node: Node) -> object:
    """What a post's id is unique within, at the least."""
    return node.thread or (node.parent if node.kind.is_listed else None)


def _without_repeats(nodes: list[Node], report: Report) -> list[Node]:
    """Pages overlap, and scrapers list a reply both under its parent and by itself."""
    seen: dict[Any, Node] = {}
    kept: dict[Node, Node] = {}
    for node in nodes:
        if not node.id:
            continue
        own = seen.setdefault((node.kind, _scope(node), node.id), node)
        if own is not node and (own.fields["text"], own.refers_to) != (node.fields["text"], node.refers_to):
            if node.opens != own.opens:
                continue
            column = "parent" if own.fields["text"] == node.fields["text"] else "text"
            problem = f"{own.place} has the id {node.id!r} too, with another {column}; give each its own"
            report(InputError(f"{node.kind.origin.name}: {node.place}: {problem}"))
        elif own is node and node.fields["text"] and not is_serial(node.id):
            own = seen.setdefault((node.id, node.fields["text"], node.thread, node.fields.get("author")), node)
        if own is not node:
            kept[node] = own = kept.get(own, own)
            own.parent = own.parent or node.parent
    for node in nodes:
        if node.parent in kept:
            node.parent = kept[node.parent]
    return [node for node in nodes if node not in kept]


class _Index:
    def __init__(self, nodes: list[Node]) -> None:
        self._in_scope: dict[tuple[Kind, object, str], Node] = {}
        self._by_id: dict[str, list[Node]] = defaultdict(list)
        for node in nodes:
            if node.id:
                self._in_scope[node.kind, _scope(node), bare(node.id)] = node
                self._by_id[bare(node.id)].append(node)

    def find(self, node: Node, id: str) -> Node | None:
        # A table of replies may number them apart from the comments that they answer.
        is_elsewhere = plain(node.kind.columns.get("parent", "")) == "commentid"
        if not is_elsewhere and (found := self._in_scope.get((node.kind, _scope(node), id))):
            return found
        # An id that many threads use says nothing outside its own.
        others = [other for other in self._by_id.get(id, [])[:20] if not (is_elsewhere and other.kind is node.kind)]
        others = [other for other in others if other.thread == node.thread or not (other.thread and node.thread)]
        near = [other for other in others if other.kind.origin is node.kind.origin]
        far = [other for other in others if not is_serial(id) or other.kind.may_be_posts or _are_parts(node, other)]
        return next((found[0] for found in (near, far) if len(found) == 1), None)


def _are_parts(node: Node, other: Node) -> bool:
    """Whether two files are pages of one table, or comments and the replies to them."""
    return bool(node.thread and other.thread) or node.kind.columns.get("parent") == other.kind.columns.get("id")


def _refuse_strangers(nodes: list[Node], found: dict[Kind, int], report: Report) -> None:
    """Refuse a table in which no parent is a row, unless its parents can be posts that it leaves out."""
    tables: dict[Kind, list[Node]] = defaultdict(list)
    for node in nodes:
        tables[node.kind].append(node)
    for kind, rows in tables.items():
        orphans = [node for node in rows if node.refers_to]
        parents = {node.refers_to for node in orphans}
        if not parents or "parent" not in kind.columns or kind.origin.is_refused:
            continue
        authors = {node.fields.get("author") for node in rows}
        # Where people and posts are both numbered, a few of the one are bound to match the other.
        are_people = parents <= authors and len(orphans) > found.get(kind, 0)
        if found.get(kind) and not are_people:
            continue
        are_people |= not parents.isdisjoint(authors)
        are_pages = len(parents) == 1 or (len(orphans) == len(rows) and len(parents) <= len(rows) / 3)
        if are_people or not (are_pages or kind.origin.platform or "parent" in kind.given):
            kind.origin.is_refused = True
            fix = "these are authors" if are_people else "name the column that it refers to with --id-column"
            report(
                InputError(
                    f"{kind.origin.name}: {orphans[0].place}: no parent in {kind.columns['parent']!r}, such as "
                    f"{orphans[0].refers_to!r}, is the id of a row; {fix}{', so' if are_people else ', or'} "
                    "read it without reply links with --parent-column none"
                )
            )
