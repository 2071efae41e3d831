"""The rows of one file as posts that have yet to find their parents and threads."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from rejoinder.errors import InputError
from rejoinder.sources.assembly import Entry
from rejoinder.sources.markup import plain_text
from rejoinder.sources.plumbing.columns import COMMENT, CONVERSATION, OPENING, REPLY, names_posts, plain, senses
from rejoinder.sources.plumbing.inputs import Input
from rejoinder.sources.plumbing.rows import is_export
from rejoinder.sources.tabular import cells
from rejoinder.sources.tabular.cleaning import Cleaner, cleaner, uniform
from rejoinder.sources.tabular.hidden_links import OPENING_KINDS, REPLY_KINDS, depth_of
from rejoinder.sources.tabular.mapping import Columns
from rejoinder.sources.tabular.table import Row
from rejoinder.thread import PERSON, POLARITIES

_HOW_TO_WRITE = {
    "time": "times as 2024-02-01 13:30",
    "votes": "votes as whole numbers",
    "polarity": "support, attack or neutral",
}
_OF_COMMENTS = re.compile(r"comment|repl(y|ies)|answer|response|message")
_RETWEET = re.compile(r"RT @\w+:")
_GONE_AUTHORS = ("[deleted]", "u/[deleted]")


@dataclass(eq=False)
class Origin:
    """A file, or one sheet of it."""

    name: str
    stem: str
    platform: str | None
    is_refused: bool = False
    lacks: dict[str, str] = field(default_factory=dict)
    """By meaning, the complaint about each column that the caller named and that it does not have."""


@dataclass(eq=False)
class Kind:
    """What the rows of one table are."""

    origin: Origin
    columns: dict[str, str] = field(default_factory=dict)
    """The column for each meaning."""
    given: frozenset[str] = frozenset()
    has_links: bool = False
    are_answers: bool = False
    are_comments: bool = False
    """Whether names say that the rows are comments on something else."""
    are_posts: bool = False
    """Whether names say that the rows open threads."""
    may_be_posts: bool = False
    """Whether the rows are what another table's thread column could refer to."""
    threads_are_pages: bool = False
    """Whether the thread column names a post, video or page, and not the conversation that the rows make up."""
    is_listed: bool = False
    """Whether the rows were a list of comments inside something else."""

    @property
    def is_split_by_id(self) -> bool:
        return "thread" in self.given and self.columns.get("thread") == self.columns.get("id")


@dataclass(eq=False, slots=True)
class Node:
    kind: Kind
    place: str
    fields: dict[str, Any] = field(default_factory=dict)
    """Those of `Post`, but for its id and parent."""
    id: str = ""
    title: str = ""
    refers_to: str = ""
    """The parent's id, as the row has it."""
    thread: str = ""
    """A key that is the same for one thread in every table."""
    thread_name: str = ""
    opening: "Node | None" = None
    """The post that was commented on, where the row repeats it."""
    parent: "Node | None" = None
    opens: bool | None = None
    """Whether it is an opening post, once that is known."""


class PostMaker:
    """Makes the nodes of one file. Give it each table after the one that holds it."""

    def __init__(self, source: Input, origin: Origin) -> None:
        self._source = source
        self._origin = origin
        self._nodes: dict[Row, Node] = {}
        self._holders: set[Row | None] = set()
        self._unclear: dict[str, tuple[str, str]] = {}
        self._edited: list[str] = []
        self._left_out: Counter[str] = Counter()

    def nodes(self, tables: list[Columns]) -> list[Node]:
        self._holders = {row.above for columns in tables for row in columns.table.rows}
        found = [node for columns in tables for node in self._of_table(columns)]
        for row, node in self._nodes.items():
            above = row.above
            while above and above not in self._nodes:
                above = above.above
            if above:
                node.parent = self._nodes[above]
        note = self._source.options.on_note
        if pair := _spelled_twice(node.fields.get("author") for node in found):
            note(f"{self._origin.name}: the authors {pair[0]!r} and {pair[1]!r} count as two; spell one person one way")
        for meaning, (place, cell) in self._unclear.items():
            note(
                f"{self._source.name}: {place}: {cell!r} is unclear, so such cells are kept as they are, in the field "
                f"{meaning}_text; write {_HOW_TO_WRITE[meaning]}"
            )
        if self._edited:
            more = f" and {len(self._edited) - 1:,} more" if len(self._edited) > 1 else ""
            note(
                f"{self._source.name}: {self._edited[0]}{more}: the polarity was edited, but `by` still names a model, "
                f"so it counts as a prediction; write {PERSON} under `by` in every row that you checked"
            )
        for (one, several), count in ((what.split("|"), count) for what, count in self._left_out.items()):
            note(f"{self._origin.name}: left out {count:,} {one if count == 1 else several}")
        return found

    def _of_table(self, columns: Columns) -> Iterator[Node]:
        table, kind = columns.table, self._kind(columns)
        values = {meaning: columns.values(meaning) for meaning in columns.own if meaning != "thread"}
        about = {meaning: table.column(name) for meaning, name in columns.opening.items()}
        if "clock" in values:
            values["time"] = [
                f"{day} {clock}" if day and ":" not in day and not day.isdigit() else day
                for day, clock in zip(values["time"], values["clock"], strict=True)
            ]
        if "surname" in values:
            values["author"] = [
                " ".join(name).strip() for name in zip(values["author"], values["surname"], strict=True)
            ]
        day_first = cells.day_comes_first([*values.get("time", ()), *about.get("time", ())])
        texts = [text for name in columns.questions or columns.own.get("text", []) for text in table.sample(name)]
        clean = _as_written if is_export(table.names) else cleaner(texts, self._origin.platform)
        openings: dict[str, Node] = {}
        stacks: dict[str, list[tuple[int, Node]]] = {}
        named = zip(table.rows, columns.threads, columns.values("thread"), strict=True)
        for at, (row, thread, name) in enumerate(named):
            own = {meaning: column[at] for meaning, column in values.items() if column[at]}
            try:
                if thread not in openings and (about or "/" in name):
                    said = {meaning: column[at] for meaning, column in about.items() if column[at]}
                    said |= {"url": name.partition("#")[0]} if "://" in name and " " not in name else {}
                    openings[thread] = self._node(kind, row, said, clean, day_first)
                    openings[thread].thread, openings[thread].thread_name = thread, name
                if columns.questions:
                    yield from self._answers(kind, columns, at, own, clean, day_first, openings)
                elif self._is_post(columns, row, own):
                    node = self._nodes[row] = self._node(kind, row, own, clean, day_first)
                    node.thread, node.thread_name, node.opening = thread, name, openings.get(thread)
                    cells.check_key(name)
                    _place(node, own, columns, stacks.setdefault(thread, []))
                    yield node
                elif thread in openings and about.keys() & {"title", "text"}:
                    # A post without comments, in a table of posts joined to their comments.
                    lone = openings[thread]
                    lone.opens, lone.id = True, cells.key(name) if " " not in name and "/" not in name else ""
                    yield lone
            except InputError as error:
                self._source.report(row.place, error)

    def _is_post(self, columns: Columns, row: Row, own: dict[str, str]) -> bool:
        spam = own.get("spam", "").lower()
        if cells.is_yes(own.get("repost", "")) or (
            self._origin.platform == "x" and _RETWEET.match(own.get("text", ""))
        ):
            self._left_out["retweet, which is not its sender's words|retweets, which are not their senders' words"] += 1
            return False
        if spam in ("spam", "trash") or (cells.is_yes(spam) and plain(columns.first("spam")).endswith("spam")):
            self._left_out["post marked as spam|posts marked as spam"] += 1
            return False
        if "text" not in own and "id" in own and (text := row.cells.get(columns.first("text"), "").strip()):
            # Someone may have written "None" or "-", but programs do so for a post that has only a title.
            own["text"] = "" if "title" in own or text.lower() in ("nan", "null", "\\n") else text
        if row in self._holders and "text" in columns.own and not own.keys() & {"text", "title"}:
            # Without it, its replies would seem to answer the post above.
            own.setdefault("missing", "no text")
        return bool(own.keys() & {"text", "title", "id", "missing"}) or ("text" not in columns.own and "url" in own)

    def _answers(
        self,
        kind: Kind,
        columns: Columns,
        at: int,
        own: dict[str, str],
        clean: Cleaner,
        day_first: bool | None,
        questions: dict[str, Node],
    ) -> Iterator[Node]:
        """A respondent's answers, each in the thread of its question."""
        row = columns.table.rows[at]
        for number, question in enumerate(columns.questions, 1):
            if answer := columns.table.column(question)[at]:
                if question not in questions:
                    words = re.sub(r"^Q\w*\d\w*(?:[:.)] *|$)|: Open-Ended Response$", "", question).strip()
                    is_replaced = self._source.options.opening and len(columns.questions) == 1
                    questions[question] = Node(kind, row.place, {"text": ""}, title="" if is_replaced else words)
                node = self._node(kind, row, own | {"text": answer}, clean, day_first)
                node.id = node.id or str(at + 1)
                node.thread, node.opening = f"question {number}", questions[question]
                yield node

    def _node(self, kind: Kind, row: Row, own: dict[str, str], clean: Cleaner, day_first: bool | None) -> Node:
        text, gone = clean(own.get("text", ""))
        fields: dict[str, Any] = {key: own[key] for key in ("author", "url", "language", "missing") if key in own}
        fields["text"] = text
        if gone:
            fields["missing"] = gone
        if fields.get("author") in _GONE_AUTHORS:
            del fields["author"]
        elif "author" in fields:
            fields["author"] = cells.key(uniform(fields["author"]))
        if self._origin.platform == "reddit" and fields.get("url", "").startswith("/"):
            fields["url"] = f"https://www.reddit.com{fields['url']}"
        if "time" in own:
            self._convert(fields, "time", cells.time(own["time"], day_first), own, row)
        if "votes" in own:
            self._convert(fields, "votes", cells.whole_number(own["votes"]), own, row)
        if "polarity" in own and own.get("parent"):
            self._convert(fields, "polarity", cells.polarity(own["polarity"]), own, row)
            if "polarity" in fields:
                fields["by"] = PERSON if own.get("by", "").lower() == PERSON else own.get("by")
                self._note_if_edited(fields, row)
        if "parent_by" in own and own.get("parent"):
            fields["parent_by"] = own["parent_by"]
        node = Node(kind, row.place, fields, cells.key(own.get("id", "")))
        node.title = " ".join(clean(own["title"])[0].split()) if "title" in own else ""
        cells.check_key(node.id)
        return node

    def _note_if_edited(self, fields: dict[str, Any], row: Row) -> None:
        """In our own export, a model's label is the one with the highest score."""
        with suppress(KeyError, ValueError):
            scores = {name: float(row.cells[f"p_{name}"].replace(",", ".")) for name in POLARITIES}
            if fields["by"] not in (None, PERSON) and scores[fields["polarity"]] < max(scores.values()):
                self._edited.append(row.place)

    def _convert(self, fields: dict[str, Any], meaning: str, value: object, own: dict[str, str], row: Row) -> None:
        if value is None:
            fields[f"{meaning}_text"] = own[meaning]
            self._unclear.setdefault(meaning, (row.place, own[meaning]))
        else:
            fields[meaning] = value

    def _kind(self, columns: Columns) -> Kind:
        table = columns.table
        key, stem = plain(table.key), plain(self._origin.stem)
        subjects = {columns.subject(meaning) for meaning in ("id", "text", "url", "author")}
        has_comment_names = bool(subjects & {*COMMENT, *REPLY})
        is_listed = bool(_OF_COMMENTS.search(key)) or bool(columns.opening)
        counts_comments = any("count" in senses(name) and not table.has_words(name) for name in table.names)
        is_titled = sum(map(bool, columns.values("title"))) > len(table.rows) * 0.8
        stands_alone = not has_comment_names and not is_listed and not columns.has_links
        is_named = names_posts(key or stem)
        is_bodied = columns.subject("text") in OPENING or plain(columns.first("text")) in ("caption", "description")
        return Kind(
            origin=self._origin,
            columns={meaning: names[0] for meaning, names in columns.own.items()},
            given=frozenset(columns.given),
            has_links=columns.has_links,
            are_answers=columns.are_answers,
            are_comments=has_comment_names or is_listed or (not key and bool(_OF_COMMENTS.search(stem))),
            are_posts=stands_alone and is_titled and (counts_comments or is_bodied or is_named),
            may_be_posts=stands_alone
            and (is_titled or is_bodied or is_named or counts_comments or "text" not in columns.own),
            threads_are_pages=columns.subject("thread", "id") not in CONVERSATION
            and ("thread" not in columns.given or bool(senses(columns.first("thread")))),
            is_listed=is_listed,
        )


def opening_nodes(entries: Iterable[Entry]) -> Iterator[Node]:
    """Nodes for submissions that Reddit's reader has read."""
    kind = Kind(Origin("reddit", "reddit", "reddit"), may_be_posts=True)
    for entry in entries:
        fields = entry.post.model_dump(exclude={"id", "parent"}, exclude_defaults=True)
        yield Node(kind, entry.post.id, fields, entry.post.id, entry.title or "", opens=True)


def _place(node: Node, own: dict[str, str], columns: Columns, above: list[tuple[int, Node]]) -> None:
    """Note what the row says about its place in the thread. `above` holds the branch that the last row ended."""
    if (kind := plain(own.get("kind", ""))) in OPENING_KINDS | REPLY_KINDS:
        node.opens = kind in OPENING_KINDS
    if "parent" in own:
        node.refers_to = cells.key(own["parent"])
        cells.check_key(node.refers_to)
    elif "path" in own:
        node.refers_to = next((step for step in re.split("[./]", own["path"])[::-1] if step != node.id), "")
    elif columns.separator:
        node.refers_to = node.id.rpartition(columns.separator)[0]
    elif "depth" in columns.own:
        depth = depth_of(own.get("depth", ""))
        while above and above[-1][0] >= depth:
            above.pop()
        node.parent = above[-1][1] if above else None
        above.append((depth, node))


def _spelled_twice(authors: Iterable[str | None]) -> tuple[str, str] | None:
    """Two names that differ only in case or a full stop. They may be two people, so they are not merged."""
    first: dict[str, str] = {}
    for name in filter(None, dict.fromkeys(authors)):
        if (other := first.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip("."), name)) != name:
            return other, name
    return None


def _as_written(text: str) -> tuple[str, None]:
    return plain_text(text), None
