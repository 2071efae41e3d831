"""From what a person asks to change, by id, to a correction that can outlast those ids."""

from functools import cached_property
from hashlib import sha256
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from rejoinder.errors import InputError
from rejoinder.live.corrections import (
    BranchCorrection,
    Correction,
    DismissalCorrection,
    ParentCorrection,
    PolarityCorrection,
    RoleCorrection,
    SideCorrection,
    StatementCorrection,
    UnlinkCorrection,
    corrected,
    link_correction,
    polarity_correction,
    selected_words,
    still_fits,
    words_of,
)
from rejoinder.mining.obstacles import left_out
from rejoinder.mining.siding import asked, distinct, stored
from rejoinder.server.web.item import Item
from rejoinder.server.web.problems import NotReady
from rejoinder.server.web.sampling import Sample
from rejoinder.text.quotations import quotes
from rejoinder.thread import PERSON, Polarity, Post, Role, Side, Thread, Tree, Unit, has_inferred_parent
from rejoinder.thread.statements import Position

MAX_CORRECTIONS = 100_000

Id = Annotated[str, Field(max_length=2000)]


class Shown:
    """A thread's last result, which is what a person sees, and what has been decided about it, even since."""

    def __init__(self, item: Item) -> None:
        self.item = item
        self.tree = Tree(item.result())
        self.corrections = list(item.corrections.values())
        self.source = item.source or self.tree.thread

    @cached_property
    def decided(self) -> Tree:
        """The source with every correction."""
        return Tree(corrected(self.source, self.corrections).thread)

    @cached_property
    def left_out(self) -> set[str]:
        # Only the result has the inferred parents.
        return left_out(self.tree, self.decided.posts)

    def post(self, id: str) -> Post:
        if id not in self.tree.posts:
            raise self._unknown(f"post {id!r}")
        return self.tree.posts[id]

    def reply(self, id: str) -> Post:
        if self.post(id).parent is None:
            raise InputError("this is the opening post, which answers nothing; choose a reply")
        return self.post(id)

    def unit(self, id: str) -> Unit:
        """A unit as it was before any change of its role, so that undoing that change leaves no trace elsewhere."""
        if id not in self.tree.units:
            raise self._unknown(f"unit {id!r}")
        unit = self.tree.units[id]
        self.check_counted(unit.post)
        roles = (it.words for it in self.corrections if isinstance(it, RoleCorrection))
        return next((it.unit for it in roles if (it.unit.id, it.text) == (id, self.tree.text_of(unit))), unit)

    def check_counted(self, post: str) -> None:
        if post in self.left_out:
            raise NotReady("this post has been left out as not argumentative; count its branch again first")

    def _unknown(self, name: str) -> Exception:
        if self.item.listing.is_busy:
            return NotReady(f"{name} is not in the last result; try again when the thread has been updated")
        return InputError(f"the thread has no {name}; take ids from its JSON export")


class Body(BaseModel):
    """A request's JSON. A misspelt field is refused, not ignored."""

    model_config = ConfigDict(extra="forbid")


class Asked(Body):
    """What every edit has. Each kind makes its own `correction`."""

    seen: dict[Id, str] = Field(
        default_factory=dict, description="By post id, the texts that the person read. If one differs, this is refused."
    )


class _AboutReply(Asked):
    post: Id
    overrule: bool = Field(default=True, description="False refuses a reply that a person has judged or left out.")

    def reply(self, shown: Shown) -> Post:
        post = shown.reply(self.post)
        if not self.overrule:
            decided = shown.decided.posts.get(post.id, post)
            if decided.by == PERSON and decided.polarity:
                raise NotReady(f"this reply was judged as {decided.polarity} in another window, and that stands")
            if post.id in shown.left_out:
                raise NotReady("this reply was left out in another window, and that stands")
        return post


class SetPolarity(_AboutReply):
    """Change or confirm a reply's polarity."""

    kind: Literal["polarity"]
    polarity: Polarity
    sampled: bool = Field(default=False, description="True only for a reply that the random queue gave.")

    def correction(self, shown: Shown) -> Correction:
        post = self.reply(shown)
        shown.check_counted(post.id)
        if not post.text.strip():
            raise InputError("this post has no text to judge; choose another")
        if self.seen and post.parent not in self.seen:
            raise NotReady("this reply now answers another post, so nothing was saved; read it again")
        earlier = [it for it in shown.corrections if isinstance(it, PolarityCorrection) and it.post == post.id]
        predicted, model = post.polarity, labeller(shown.tree.thread)
        if post.by == PERSON:
            fitting = [it for it in earlier if still_fits(it, post)]
            predicted, model = (fitting[-1].predicted, fitting[-1].model or "") if fitting else (None, "")
        beside = {"predicted": predicted, "model": model, "sampled": self.sampled or any(it.sampled for it in earlier)}
        return polarity_correction(post, self.polarity).model_copy(update=beside)


class SetBranch(_AboutReply):
    """Leave a reply and everything below it out of the analysis, or take it back in."""

    kind: Literal["branch"]
    argumentative: bool

    def correction(self, shown: Shown) -> Correction:
        return BranchCorrection(post=self.reply(shown).id, argumentative=self.argumentative)


class SetParent(Asked):
    """Change or confirm whom a post answers, where that was inferred."""

    kind: Literal["parent"]
    post: Id
    parent: Id = Field(description="An earlier post.")

    def correction(self, shown: Shown) -> Correction:
        post, parent = shown.reply(self.post), shown.post(self.parent)
        if not (has_inferred_parent(post) or post.parent_by == PERSON):
            raise InputError("the source says whom this post answers; only an inferred parent can be changed")
        order = list(shown.tree.posts)
        is_later = parent.parent is not None and order.index(parent.id) >= order.index(post.id)
        if is_later or post in shown.tree.ancestors(parent):
            raise InputError("a post can only answer an earlier one; choose another")
        return ParentCorrection(post=post.id, parent=parent.id)


class SetRole(Asked):
    """Change or confirm a unit's role."""

    kind: Literal["role"]
    unit: Id
    role: Role

    def correction(self, shown: Shown) -> Correction:
        unit = shown.unit(self.unit)
        _check_role(self.role, shown.post(unit.post))
        return RoleCorrection(words=words_of(shown.tree, unit), role=self.role)


class SetWords(Asked):
    """Make the code points `start` to `end` of a post a unit. It takes the place of any that it overlaps."""

    kind: Literal["words"]
    post: Id
    start: int = Field(ge=0)
    end: int = Field(ge=0)
    role: Role

    def correction(self, shown: Shown) -> Correction:
        post = shown.post(self.post)
        shown.check_counted(post.id)
        _check_role(self.role, post)
        text = post.text[self.start : self.end]
        if self.end > len(post.text) or not text.strip():
            raise InputError("there are no words between these offsets; count them in code points of the post's text")
        start, end = self.end - len(text.lstrip()), self.start + len(text.rstrip())
        parent = shown.tree.parent(post)
        if parent and any(it.origin and it.span.overlap(start, end) for it in quotes(post.text, parent.text)):
            raise InputError("these words are quoted from the post above; mark them there")
        same = next((it for it in shown.tree.units_in[post.id] if (it.start, it.end) == (start, end)), None)
        words = words_of(shown.tree, shown.unit(same.id)) if same else selected_words(post, start, end, self.role)
        return RoleCorrection(words=words, role=self.role)


class Dismiss(Asked):
    """Say that a unit is no claim or premise. Its links go with it."""

    kind: Literal["dismiss"]
    unit: Id

    def correction(self, shown: Shown) -> Correction:
        return DismissalCorrection(words=words_of(shown.tree, shown.unit(self.unit)))


class SetLink(Asked):
    """Link a unit to one in its own post or in a post above. The model's links from that unit give way."""

    kind: Literal["link"]
    source: Id
    target: Id
    polarity: Side
    replaces: Id | None = Field(default=None, description="The target that the link had.")

    def correction(self, shown: Shown) -> Correction:
        source, target, tree = shown.unit(self.source), shown.unit(self.target), shown.tree
        post = tree.posts[source.post]
        if target.post not in {post.id, *(above.id for above in tree.ancestors(post))}:
            raise InputError("a link ends in its own post or in one above it; choose another target")
        gone = {target.id, self.replaces and shown.unit(self.replaces).id}
        given = {it.target for it in shown.decided.links_from[source.id]} - gone
        # Only links that the person could see stay, so a quick second choice leaves one link.
        beside = [shown.unit(it.target) for it in tree.links_from[source.id] if it.target in given]
        link = link_correction(tree, source, target, self.polarity, beside)
        if len(shown.corrections) in corrected(shown.source, [*shown.corrections, link]).lapsed:
            if shown.decided.posts.get(post.id, post).text != post.text:
                raise _edited()
            raise InputError("this link would close a circle of links; choose another target, or undo one of them")
        return link


class Unlink(Asked):
    """Say that a unit links to nothing."""

    kind: Literal["unlink"]
    source: Id

    def correction(self, shown: Shown) -> Correction:
        return UnlinkCorrection(source=words_of(shown.tree, shown.unit(self.source)))


class SetStatement(Asked):
    """Count the people for and against a statement, or stop counting them."""

    kind: Literal["statement"]
    text: str = Field(examples=["Late fees should be abolished."])
    counted: bool = True

    def correction(self, shown: Shown) -> Correction:
        if self.counted:
            [statement] = asked(self.text)
            distinct([*stored(shown.tree.thread), *stored(shown.decided.thread), statement])
            return StatementCorrection(text=statement.text)
        if all(statement.text != self.text for statement in stored(shown.decided.thread)):
            raise InputError("only a statement that was added to this thread can be removed from it")
        return StatementCorrection(text=self.text, counted=False)


class SetSide(Asked):
    """Say where the next person of a statement's random sample stands. To change an answer, undo it."""

    kind: Literal["side"]
    statement: Id
    post: Id = Field(description="A post of that person.")
    side: Position

    def correction(self, shown: Shown) -> Correction:
        post, waiting = shown.post(self.post), Sample(shown.tree, shown.decided, self.statement).waiting
        if not waiting or post not in waiting[0]:
            raise NotReady("this is not the next person of the random sample, so nothing was saved; get the next one")
        return SideCorrection(statement=self.statement, post=post.id, text=post.text, side=self.side)


Edit = Annotated[
    SetPolarity | SetBranch | SetParent | SetRole | SetWords | Dismiss | SetLink | Unlink | SetStatement | SetSide,
    Field(discriminator="kind"),
]


def correction_for(edit: Edit, item: Item) -> Correction:
    if len(item.corrections) + len(item.undone) >= MAX_CORRECTIONS:
        raise InputError(f"the thread has the limit of {MAX_CORRECTIONS:,} corrections; export it and upload that")
    shown = Shown(item)
    if any(post not in shown.tree.posts or shown.tree.posts[post].text != text for post, text in edit.seen.items()):
        raise _edited()
    return edit.correction(shown)


def labeller(mined: Thread) -> str:
    """What tells one model and its settings from another."""
    return sha256(mined.mined.model_dump_json().encode() if mined.mined else b"").hexdigest()[:16]


def _check_role(role: Role, post: Post) -> None:
    if role == "main_claim" and post.parent is not None:
        raise InputError("only the opening post has a main claim; choose claim or premise")


def _edited() -> Exception:
    return NotReady("the text was edited while you read it, so nothing was saved; read it again")
