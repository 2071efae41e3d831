"""A person's corrections. Each remembers the words that it is about, so it can be put on any later state of a thread.

A correction lapses while those words are gone: a label must not claim that a person checked text they never saw.
It holds the state that the person chose, and not a step from the state before, so any one can be undone.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, Field

from rejoinder.export.summary.digest import one_line
from rejoinder.live.draft import NO_VERDICT, Draft
from rejoinder.live.draft import Words as Words
from rejoinder.mining.siding import stored
from rejoinder.text.sentences import Span
from rejoinder.thread import PERSON, Kind, Link, Polarity, Post, Role, Side, Thread, Tree, Unit, unit_id
from rejoinder.thread.statements import Check, Position, Statement

SAME_WORDS = 0.9
"""An edit that keeps this share of a post's words is taken as tidying, and keeps a person's polarity."""
EXCERPT = 120

Posts = Mapping[str, Post]


class Told(NamedTuple):
    """A correction as its history lists it."""

    post: str
    text: str
    change: str


class PolarityCorrection(BaseModel):
    """A reply's polarity, changed or confirmed."""

    kind: Literal["polarity"] = "polarity"
    post: str
    parent: str | None
    parent_by: str | None = None
    text: str
    polarity: Polarity
    predicted: Polarity | None = Field(default=None, description="What the model had said.")
    model: str | None = Field(default=None, description="What identifies that model and its settings.")
    sampled: bool = Field(default=False, description="Whether the reply came up in the random sample.")

    def put_on(self, draft: Draft) -> bool:
        if self.post not in draft.posts or not says_the_same(self.text, draft.posts[self.post].text):
            return False
        if fits := draft.answers(self.post, self.parent, self.parent_by):
            draft.change(self.post, **NO_VERDICT | {"polarity": self.polarity, "by": PERSON})
        return fits

    def told(self, posts: Posts) -> Told:
        model = "as the model said" if self.predicted == self.polarity else f"the model said {self.predicted}"
        return Told(self.post, self.text, f"{self.polarity} ({model})" if self.predicted else self.polarity)


class BranchCorrection(BaseModel):
    """A post and its replies, left out of mining or taken back in."""

    kind: Literal["branch"] = "branch"
    post: str
    argumentative: bool
    by_person: bool = Field(default=True, description="False for a mark that may be a reader's, as on a bot's post.")

    def put_on(self, draft: Draft) -> bool:
        if fits := self.post in draft.posts:
            draft.change(self.post, argumentative=self.argumentative)
            if self.by_person and not self.argumentative:
                draft.left_out.add(self.post)
        return fits

    def told(self, posts: Posts) -> Told:
        change = "argumentative" if self.argumentative else "not argumentative, with its replies"
        return Told(self.post, _text(posts, self.post), change)


class ParentCorrection(BaseModel):
    """Whom a post answers, where the source does not say."""

    kind: Literal["parent"] = "parent"
    post: str
    parent: str

    def put_on(self, draft: Draft) -> bool:
        return draft.move(self.post, self.parent, PERSON)

    def told(self, posts: Posts) -> Told:
        return Told(self.post, _text(posts, self.post), f"answers “{one_line(_text(posts, self.parent), EXCERPT)}”")


class RoleCorrection(BaseModel):
    """A unit's role. For words that a person selected, this adds a unit, or resizes the one that they overlap."""

    kind: Literal["role"] = "role"
    words: Words
    role: Role

    def put_on(self, draft: Draft) -> bool:
        if (unit := draft.find(self.words)) is None:
            return False
        if self.role == "main_claim":
            for main in [it for it in draft.units[unit.post].values() if it.role == "main_claim"]:
                draft.pin(main.model_copy(update={"role": "claim"}))
        draft.pin(unit.model_copy(update={"role": self.role, "score": None, "by": PERSON}))
        return True

    def told(self, posts: Posts) -> Told:
        return Told(self.words.unit.post, self.words.text, self.role.replace("_", " "))


class DismissalCorrection(BaseModel):
    """Words that are no claim or premise."""

    kind: Literal["dismiss"] = "dismiss"
    words: Words

    def put_on(self, draft: Draft) -> bool:
        if unit := draft.find(self.words):
            draft.dismiss(unit)
        return unit is not None

    def told(self, posts: Posts) -> Told:
        return Told(self.words.unit.post, self.words.text, "not a claim or premise")


class LinkCorrection(BaseModel):
    """A link. It takes the place of every other link from its source, but for those that it names in `beside`."""

    kind: Literal["link"] = "link"
    source: Words
    target: Words
    polarity: Side
    link_kind: Kind | None = None
    beside: list[Words] = Field(default_factory=list, description="The targets of the links that stay.")
    parent: str | None = Field(default=None, description="The parent of the source's post, if that can change.")
    parent_by: str | None = None

    def put_on(self, draft: Draft) -> bool:
        source, target = draft.end_for(self.source), draft.end_for(self.target)
        if source is None or target is None or draft.leads(target.id, source.id):
            return False
        if source.post == target.post and Span(source.start, source.end).overlap(target.start, target.end):
            return False
        has_moved = self.parent is not None and not draft.answers(source.post, self.parent, self.parent_by)
        # Wherever a post hangs, it can link to itself, to its parent and to the root.
        in_reach = target.post in (source.post, draft.posts[source.post].parent) or not draft.posts[target.post].parent
        if has_moved and not in_reach:
            return False
        draft.pin(source.model_copy(update={"unlinked": False}))
        draft.pin(target)
        staying = {end.id for end in map(draft.end_for, self.beside) if end}
        draft.links[source.id] = {end: link for end, link in draft.links[source.id].items() if end in staying}
        draft.link(Link(source=source.id, target=target.id, polarity=self.polarity, kind=self.link_kind, by=PERSON))
        return True

    def told(self, posts: Posts) -> Told:
        change = f"{self.polarity}s “{one_line(self.target.text, EXCERPT)}”"
        return Told(self.source.unit.post, self.source.text, change)


class UnlinkCorrection(BaseModel):
    """A unit that links to nothing."""

    kind: Literal["unlink"] = "unlink"
    source: Words

    def put_on(self, draft: Draft) -> bool:
        if source := draft.end_for(self.source):
            draft.pin(source.model_copy(update={"unlinked": True}))
            draft.links[source.id] = {}
        return source is not None

    def told(self, posts: Posts) -> Told:
        return Told(self.source.unit.post, self.source.text, "links to nothing")


class StatementCorrection(BaseModel):
    """A statement to count sides on, or to count no longer."""

    kind: Literal["statement"] = "statement"
    text: str
    counted: bool = True
    labelled: Statement | None = Field(default=None, description="The whole of it, if a person gave all its sides.")

    def put_on(self, draft: Draft) -> bool:
        draft.statements[self.text] = self.labelled or draft.statement(self.text)
        (draft.dropped.discard if self.counted else draft.dropped.add)(self.text)
        return True

    def told(self, posts: Posts) -> Told:
        root = next(post.id for post in posts.values() if post.parent is None)
        return Told(root, self.text, "a statement to count" if self.counted else "a statement no longer counted")


class SideCorrection(BaseModel):
    """The side that the author of a post takes on a statement, checked for the random sample."""

    kind: Literal["side"] = "side"
    statement: str
    post: str
    text: str
    side: Position

    def put_on(self, draft: Draft) -> bool:
        if fits := self.post in draft.posts and says_the_same(self.text, draft.posts[self.post].text):
            statement = draft.statement(self.statement)
            checks = [*(it for it in statement.checks if it.post != self.post), Check(post=self.post, side=self.side)]
            draft.statements[self.statement] = statement.model_copy(update={"checks": checks})
        return fits

    def told(self, posts: Posts) -> Told:
        side = "neither for nor against" if self.side == "neither" else self.side
        return Told(self.post, self.text, f"the author is {side} “{one_line(self.statement, EXCERPT)}”")


Correction = Annotated[
    PolarityCorrection
    | BranchCorrection
    | ParentCorrection
    | RoleCorrection
    | DismissalCorrection
    | LinkCorrection
    | UnlinkCorrection
    | StatementCorrection
    | SideCorrection,
    Field(discriminator="kind"),
]


class Corrected(NamedTuple):
    thread: Thread
    lapsed: list[int]
    """The places, in the given list, of the corrections that do not fit the thread."""


def corrected(thread: Thread, corrections: Sequence[Correction]) -> Corrected:
    """A copy of a thread that has no predictions, with the corrections on it. Later ones overrule earlier ones."""
    draft = Draft(thread)
    # Parents come first, since whether a label fits depends on them.
    in_turn = sorted(enumerate(corrections), key=lambda it: not isinstance(it[1], ParentCorrection))
    lapsed = sorted(place for place, correction in in_turn if not correction.put_on(draft))
    return Corrected(draft.finish(), lapsed)


def corrections_in(thread: Thread) -> list[Correction]:
    """The corrections that would put a document's labels by a person on another state of it."""
    tree = Tree(thread)
    found = [correction for post in thread.posts for correction in _corrections_of(post)]
    found += [RoleCorrection(words=words_of(tree, unit), role=unit.role) for unit in thread.units if unit.by == PERSON]
    found += [UnlinkCorrection(source=words_of(tree, unit)) for unit in thread.units if unit.unlinked]
    for link in thread.links:
        if link.by == PERSON:
            ends = tree.units[link.source], tree.units[link.target]
            beside = [tree.units[it.target] for it in tree.links_from[link.source] if it is not link]
            found.append(link_correction(tree, *ends, link.polarity, beside, link.kind))
    return found + [it for statement in stored(thread) for it in _corrections_on(statement, tree.posts)]


def without_corrections(thread: Thread) -> Thread:
    """A copy without a person's labels."""
    root = Tree(thread).root

    def plain(post: Post) -> Post:
        fields: dict[str, Any] = {"dismissed": []}
        if post.by == PERSON:
            fields |= NO_VERDICT | {"argumentative": True}
        if post.parent_by == PERSON:
            fields |= {"parent": post.within or (root.id if thread.flat else post.parent), "parent_by": None}
        return post.model_copy(update=fields)

    links = [link for link in thread.links if link.by != PERSON]
    # A person's unit stays where another's link needs it, and is then that other's.
    owners = {end: link.by for link in links for end in (link.source, link.target)}
    units = [
        unit.model_copy(update={"unlinked": False, "by": owners[unit.id] if unit.by == PERSON else unit.by})
        for unit in thread.units
        if unit.by != PERSON or unit.id in owners
    ]
    insight = thread.insight and thread.insight.model_copy(update={"statements": []})
    layers = {"posts": list(map(plain, thread.posts)), "units": units, "links": links, "insight": insight}
    return thread.model_copy(update=layers)


def words_of(tree: Tree, unit: Unit) -> Words:
    return Words(unit=unit, text=tree.text_of(unit))


def selected_words(post: Post, start: int, end: int, role: Role = "claim") -> Words:
    unit = Unit(id=unit_id(post.id, start, end), post=post.id, start=start, end=end, role=role, by=PERSON)
    return Words(unit=unit, text=post.text[start:end])


def link_correction(
    tree: Tree, source: Unit, target: Unit, polarity: Side, beside: Sequence[Unit] = (), kind: Kind | None = None
) -> LinkCorrection:
    post = tree.posts[source.post]
    return LinkCorrection(
        source=words_of(tree, source),
        target=words_of(tree, target),
        polarity=polarity,
        link_kind=kind,
        beside=[words_of(tree, unit) for unit in beside],
        parent=post.parent if post.parent_by else None,
        parent_by=post.parent_by,
    )


def polarity_correction(post: Post, polarity: Polarity) -> PolarityCorrection:
    about = {"post": post.id, "parent": post.parent, "parent_by": post.parent_by, "text": post.text}
    return PolarityCorrection(**about, polarity=polarity)


def still_fits(correction: PolarityCorrection, post: Post) -> bool:
    """Whether the post is the one that was judged."""
    return post.parent == correction.parent and says_the_same(correction.text, post.text)


def says_the_same(old: str, new: str) -> bool:
    """Whether a text is unchanged, but for tidying or a paragraph added at its end."""
    if new == old or new.startswith(f"{old}\n"):
        return True
    before, after = Counter(old.casefold().split()), Counter(new.casefold().split())
    return (before & after).total() >= SAME_WORDS * max(before.total(), after.total())


def _corrections_of(post: Post) -> Iterator[Correction]:
    if post.parent_by == PERSON and post.parent is not None:
        yield ParentCorrection(post=post.id, parent=post.parent)
    if post.by == PERSON and post.polarity:
        yield polarity_correction(post, post.polarity)
    if not post.argumentative:
        yield BranchCorrection(post=post.id, argumentative=False, by_person=post.by == PERSON)
    for start, end in post.dismissed:
        if 0 <= start < end <= len(post.text):
            yield DismissalCorrection(words=selected_words(post, start, end))


def _corrections_on(statement: Statement, posts: Posts) -> Iterator[Correction]:
    is_given = statement.by == PERSON
    # Mining brings back the statements that nobody asked for.
    if is_given or not (statement.opening or statement.proposed):
        yield StatementCorrection(text=statement.text, labelled=statement if is_given else None)
    for check in (check for check in statement.checks if check.post in posts):
        yield SideCorrection(statement=statement.text, post=check.post, text=posts[check.post].text, side=check.side)


def _text(posts: Posts, post: str) -> str:
    return posts[post].text if post in posts else ""
