"""Sorting linked posts into threads, and finding each thread's opening post."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from zlib import crc32

from rejoinder.errors import InputError
from rejoinder.sources.assembly import Entry, assemble, placeholder, told_apart
from rejoinder.sources.options import Options
from rejoinder.sources.tabular.cells import bare, is_serial, key, page_of
from rejoinder.sources.tabular.posts import Kind, Node, Origin
from rejoinder.thread import SOURCE, Post, Thread

MAX_LONE_POSTS = 100

_OF_REPLIES = ("polarity", "polarity_text", "by")


@dataclass(eq=False)
class _Group:
    """A thread to be. `tops` are its posts that answer no other row."""

    origin: Origin
    name: str = ""
    root: Node | None = None
    tops: list[Node] = field(default_factory=list)
    members: list[Node] = field(default_factory=list)


def threads_of(nodes: list[Node], options: Options) -> Iterator[Thread]:
    replies = Counter(node.parent for node in nodes)
    tops = _tops(nodes)
    heads = list(dict.fromkeys(tops.values()))
    _find_openings(heads, nodes, replies, options)
    group_of = _groups(heads)
    for node in nodes:
        group_of[tops[node]].members.append(node)
    groups = [group for group in dict.fromkeys(group_of.values()) if _says_something(group)]
    _refuse_lone_posts(groups, options)
    for group in groups:
        if not group.origin.is_refused:
            try:
                yield _thread(group)
            except InputError as error:
                options.report(InputError(f"{group.origin.name}: {group.members[0].place}: {error}"))


def _tops(nodes: list[Node]) -> dict[Node, Node]:
    """The post at the top of each one's chain. On a cycle it is any, and `check` then names the cycle."""
    tops: dict[Node, Node] = {}
    for node in nodes:
        climbed = {node: None}
        while node not in tops and node.parent and node.parent not in climbed:
            climbed[node := node.parent] = None
        tops.update(dict.fromkeys(climbed, tops.get(node, node)))
    return tops


def _find_openings(heads: list[Node], nodes: list[Node], replies: Counter[Node | None], options: Options) -> None:
    """Say of each post that answers no row whether it opens a thread, or is a comment on something else."""
    tables: dict[Kind, list[Node]] = defaultdict(list)
    wanted: dict[str, set[Kind]] = defaultdict(set)
    for node in heads:
        wanted[node.thread].add(node.kind)
        if not node.refers_to and not node.parent:
            tables[node.kind].append(node)
    holders = {node.parent.kind for node in nodes if node.parent and node.parent.kind is not node.kind}
    for kind, tops in tables.items():
        is_wanted = any(wanted.get(name, set()) - {kind} for node in tops for name in _names(node))
        if kind.is_split_by_id or (kind.may_be_posts and (is_wanted or kind in holders)):
            openings = set(tops)
        elif any(node.opens for node in tops):
            continue
        elif kind.are_posts and not any(node.thread for node in tops) and not options.opening:
            openings = set(tops)
        elif any(node.thread for node in tops):
            openings = _openings_of_threads(kind, tops)
        else:
            is_linked = kind.has_links or kind in holders
            openings = _loose_openings(kind, tops, replies, is_linked, options)
        for node in tops:
            if node.opens is None:
                node.opens = node in openings


def _openings_of_threads(kind: Kind, tops: list[Node]) -> set[Node]:
    threads: dict[str, list[Node]] = defaultdict(list)
    for node in tops:
        threads[node.thread].append(node)
    # Where posts and comments share a table, only the comments may name their thread.
    loose = {node for node in threads.pop("", ()) if node.title or not threads.keys().isdisjoint(_names(node))}
    namesakes = [node for node in tops if node.thread and bare(node.id) == node.thread]
    # Comment 1 on post 1 is not that post.
    is_rule = len(namesakes) > max(2, len(threads) * 0.8)
    may_open = not kind.are_comments and (kind.origin.platform or not kind.threads_are_pages)
    found = {
        node.thread: node
        for node in namesakes
        if is_rule or not is_serial(node.id) or (may_open and (len(threads[node.thread]) == 1 or not kind.has_links))
    }
    for thread, members in threads.items():
        titled = [node for node in members if node.title and not node.title.lower().startswith("re:")]
        if len(titled) == 1 and not (kind.are_comments and len(members) == 1):
            found.setdefault(thread, titled[0])
        elif len(unnumbered := [node for node in members if not node.id]) == 1 and "id" in kind.columns:
            found.setdefault(thread, unnumbered[0])
        elif len(members) == 1 and not (members[0].opening or kind.threads_are_pages or kind.origin.platform):
            found.setdefault(thread, members[0])
    return loose | set(found.values())


def _loose_openings(
    kind: Kind, tops: list[Node], replies: Counter[Node | None], is_linked: bool, options: Options
) -> set[Node]:
    """In a table that names no threads."""
    titled = {node for node in tops if node.title}
    if titled and (is_linked or len(titled) == 1) and not (kind.are_comments and len(titled) == len(tops) > 1):
        return titled
    if options.opening or (kind.is_listed and (len(tops) > 1 or not kind.has_links or tops[0].opening)):
        return set()
    if len(tops) == 1:
        return set(tops) if is_linked else set()
    # Of the top-level comments on one post, most go unanswered.
    are_answered = sum(replies[node] > 0 for node in tops) >= len(tops) * 0.8
    are_apart = is_linked and not kind.are_comments and (are_answered or kind.origin.platform == "x")
    start = f"{kind.origin.name}: {len(tops):,} rows answer no other, and"
    if are_apart:
        options.on_note(f"{start} each opens a thread; if they are comments on one post, give it with --opening")
    elif is_linked and "id" in kind.columns:
        apart = f"if each opens a thread, say so with --thread-column {kind.columns['id']!r}"
        options.on_note(f"{start} are read as comments on one post; {apart}")
    return set(tops) if are_apart else set()


def _names(node: Node) -> list[str]:
    """What a comment's thread column might call this post."""
    url = node.fields.get("url")
    return list(filter(None, (bare(node.id) or node.thread, url and page_of(url), node.title)))


def _groups(heads: list[Node]) -> dict[Node, _Group]:
    group_of = {node: _Group(node.kind.origin, node.thread_name, node) for node in heads if node.opens}
    named: dict[tuple[Origin | None, str], _Group] = {}
    for node, group in group_of.items():
        for name in filter(None, (node.thread, *_names(node))):
            named.setdefault((group.origin, name), group)
            if node.kind.may_be_posts or not is_serial(name):
                named.setdefault((None, name), group)
    openings = Counter(group.origin for group in group_of.values())
    only = {group.origin: group for group in group_of.values() if openings[group.origin] == 1}
    has_top_level = {node.kind.origin for node in heads if not node.opens and not node.refers_to}
    threads: dict[Origin, dict[str, str]] = defaultdict(dict)
    for node in heads:
        if node.thread:
            threads[node.kind.origin].setdefault(node.thread, node.thread_name)
    latest: dict[Kind, _Group] = {}
    for node in heads:
        origin = node.kind.origin
        if node.opens:
            latest[node.kind] = group_of[node]
            continue
        name, shown = node.thread, node.thread_name
        if not name and node.refers_to.startswith("t1_") and len(threads[origin]) == 1:
            [(name, shown)] = threads[origin].items()
        elif not name and node.refers_to and origin not in has_top_level and origin not in only:
            # Nothing else could be its thread than the post that it answers.
            name, shown, node.refers_to = bare(node.refers_to), node.refers_to, ""
        found = named.get((origin, name)) or named.get((None, name))
        if not name and not node.refers_to:
            found = found or latest.get(node.kind)
        if not (found := found or (None if name else only.get(origin))):
            is_shared = bool(shown) and not is_serial(name)
            found = named[None if is_shared else origin, name] = _Group(origin)
        found.name = found.name or (shown if node.thread or not is_serial(name) else "")
        found.tops.append(node)
        group_of[node] = found
    return {node: group_of[node] for node in heads}


def _says_something(group: _Group) -> bool:
    """A record that only held others, or held none, is no thread."""
    return any(node.fields["text"] or node.title or node.fields.get("missing") for node in group.members)


def _refuse_lone_posts(groups: list[_Group], options: Options) -> None:
    all_of, lone = Counter(group.origin for group in groups), defaultdict(list)
    for group in groups:
        if len(group.members) == 1 and not group.members[0].opening and "thread" not in group.members[0].kind.given:
            lone[group.origin].append(group.members[0])
    for origin, nodes in lone.items():
        share = 1 if nodes[0].kind.may_be_posts else 0.97
        if len(nodes) >= max(MAX_LONE_POSTS, all_of[origin] * share):
            origin.is_refused, columns = True, nodes[0].kind.columns
            fix = "with --thread-column none" if "thread" in columns else "by giving its question with --opening"
            column = columns.get("thread") or columns.get("id")
            apart = f", or keep them apart with --thread-column {column!r}" if column else ""
            options.report(
                InputError(
                    f"{origin.name}: {len(nodes):,} rows would each be a thread of one post; give the file of comments "
                    f"too, or read them as one discussion {fix}{apart}"
                )
            )


def _thread(group: _Group) -> Thread:
    first, root = (group.tops or group.members)[0], group.root
    opening = root or next((node.opening for node in group.tops if node.opening), None)
    name = _name(group, first, opening)
    ids = _ids(group)
    root_id = ids[root] if root else name if group.name and name not in ids.values() else _unused("root", ids)
    absent = {node.refers_to for node in group.tops}
    if not root and len(absent) == 1 and first.refers_to and first.kind.threads_are_pages and not group.origin.platform:
        # All answer one post, by another id than the thread's.
        root_id = first.refers_to
    replies = [node for node in group.members if node is not root]
    is_flat = bool(replies) and not any(node.kind.has_links or node.parent not in (None, root) for node in replies)
    titles = Counter(node.title for node in group.members)
    entries = [_root_entry(name, root_id, opening, is_flat)]
    for node in group.members:
        if node is not root:
            fields = node.fields
            if node.title and titles[node.title] == 1 and not node.title.lower().startswith("re:"):
                fields["text"] = _under_title(node.title, fields["text"])
            if is_flat and node.kind.are_answers:
                fields["parent_by"] = SOURCE
            parent = ids[node.parent] if node.parent else node.refers_to or root_id
            entries.append(Entry(post=Post(id=ids[node], parent=parent, **fields), ranked=True))
    thread = assemble(entries, group.origin.platform)
    return thread if group.name else told_apart(thread)


def _name(group: _Group, first: Node, opening: Node | None) -> str:
    stem = group.origin.stem
    if not group.name:
        return f"{stem}-{opening.id}" if opening and opening.id else stem
    if not any(letter in group.name for letter in " /\n"):
        return key(group.name)
    # A link or a title may name a person, and makes a poor file name.
    return first.thread if first.thread.isalnum() else f"{stem}-{crc32(group.name.encode()):08x}"


def _ids(group: _Group) -> dict[Node, str]:
    """An id for each post: its own, unless it has none or a post of another table has the same."""
    ids: dict[Node, str] = {}
    taken: dict[str, Node | None] = {node.refers_to: None for node in group.members}
    taken |= {node.id: node for node in reversed(group.members)}
    for number, node in enumerate(group.members, 1):
        id = node.id or str(number)
        while taken.setdefault(id, node) is not node or not id:
            id = f"{id}-{number}"
        ids[node] = id
    return ids


def _unused(id: str, ids: dict[Node, str]) -> str:
    taken = set(ids.values())
    while id in taken:
        id += "_"
    return id


def _root_entry(thread: str, id: str, opening: Node | None, is_flat: bool) -> Entry:
    fields = {name: value for name, value in (opening.fields if opening else {}).items() if name not in _OF_REPLIES}
    if opening and (fields["text"] or fields.get("missing") or opening.title):
        post = Post(id=id, parent=None, **fields)
    else:
        post = placeholder(id, None).model_copy(update=fields)
    return Entry(post=post, thread=thread, root=id, title=opening and opening.title, ranked=True, flat=is_flat)


def _under_title(title: str, text: str) -> str:
    return text if text.startswith(title) else f"{title}\n\n{text}".rstrip()
