"""Asking a model about each post's side on the statements of a thread."""

from collections.abc import Collection, Iterable, Sequence

from rejoinder.errors import InputError
from rejoinder.mining.obstacles import obstacles
from rejoinder.mining.protocols import SideReader
from rejoinder.text.language import language_of
from rejoinder.thread import PERSON, Post, Thread, Tree
from rejoinder.thread.statements import MAX_STATEMENT_CHARACTERS, MAX_STATEMENTS, Statement


def asked(statements: str | Iterable[str | Statement]) -> list[Statement]:
    """The statements that a user gives, checked."""
    given = [statements] if isinstance(statements, str) else statements
    found = [it if isinstance(it, Statement) else Statement(text=_one_line(it)) for it in given]
    for text in (statement.text for statement in found):
        if not any(map(str.isalnum, text)):
            raise InputError('a statement has no words; give a sentence such as "Late fees should be abolished."')
        if len(text) > MAX_STATEMENT_CHARACTERS:
            raise InputError(f"a statement is past the limit of {MAX_STATEMENT_CHARACTERS} characters; shorten it")
    return distinct(found)


def distinct(statements: Iterable[Statement]) -> list[Statement]:
    """Each text once, in its first place, with a person's work on it if there is any."""
    by_text: dict[str, Statement] = {}
    for statement in statements:
        first = by_text.setdefault(statement.text, statement)
        if first.by != PERSON and (statement.by == PERSON or statement.checks):
            by_text[statement.text] = statement
    if len(by_text) > MAX_STATEMENTS:
        raise InputError(f"{len(by_text)} statements is past the limit of {MAX_STATEMENTS}; ask about fewer at once")
    return list(by_text.values())


def stored(thread: Thread | None) -> list[Statement]:
    return thread.insight.statements if thread and thread.insight else []


def is_persons(statement: Statement) -> bool:
    """Whether a person gave its sides, checked them, or wrote it in to ask about it. Mining never drops those."""
    return statement.by == PERSON or bool(statement.checks) or not (statement.by or statement.is_labelled)


class Siding:
    """The evidence on one thread's statements while it is mined.

    Args:
        earlier: The statements of an earlier result, whose evidence still holds for the posts in `same`.
    """

    def __init__(
        self,
        tree: Tree,
        statements: Sequence[Statement],
        reader: SideReader,
        earlier: Sequence[Statement],
        same: Collection[str],
    ) -> None:
        self.tree, self.reader, self.same = tree, reader, same
        self.obstacles = obstacles(tree, reader.obstacle)
        self.earlier = {it.text: it for it in earlier if it.by == reader.name}
        self.statements = [it if it.by == PERSON else self._afresh(it) for it in statements]
        self.open = [it for it in self.statements if it.by != PERSON]
        self.readable = [it for it in self.open if language_of(it.text) in ("en", None)]

    def wants(self, post: Post) -> bool:
        return bool(self._unread(post))

    def read(self, post: Post) -> None:
        """Safe from several threads at once, for different posts."""
        for statement in self._unread(post):
            pro, con, _ = self.reader.side(self.tree, post, statement.text)
            statement.chances[post.id] = round(pro, 3), round(con, 3)

    def finish(self) -> list[Statement]:
        # Posts come back from the workers in any order, and the same input must give the same bytes.
        for statement in self.open:
            statement.chances = {id: statement.chances[id] for id in self.tree.posts if id in statement.chances}
        return self.statements

    def _afresh(self, statement: Statement) -> Statement:
        before = self.earlier[statement.text].chances if statement.text in self.earlier else {}
        kept = {post: chances for post, chances in before.items() if post in self.same}
        cleared: dict[str, object] = {"for_": [], "against": [], "neither": [], "llm": None, "llm_sides": {}}
        return statement.model_copy(update={**cleared, "by": self.reader.name, "chances": kept})

    def _unread(self, post: Post) -> list[Statement]:
        return [] if post.id in self.obstacles else [it for it in self.readable if post.id not in it.chances]


def _one_line(text: str) -> str:
    # A command line that is not UTF-8 leaves halves of characters, which tokenizers refuse.
    return " ".join(text.encode(errors="replace").decode().split())
