"""From what a person asks to change, by id, to a correction that can outlast those ids; and back, for the history."""

from hashlib import sha256
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from rejoinder.errors import InputError
from rejoinder.export.summary.digest import one_line
from rejoinder.live.corrections import (
    BranchCorrection,
    Correction,
    LinkCorrection,
    PolarityCorrection,
    RoleCorrection,
    Words,
    corrected,
    words_of,
)
from rejoinder.server.web.item import Item
from rejoinder.server.web.problems import NotReady
from rejoinder.thread import PERSON, Polarity, Post, Role, Side, Thread, Tree

MAX_CORRECTIONS = 100_000
_EXCERPT = 120

Id = Annotated[str, Field(max_length=2000)]


class Body(BaseModel):
    """A request's JSON. A misspelt field is refused, not ignored."""

    model_config = ConfigDict(extra="forbid")


class SetPolarity(Body):
    """Change or confirm a reply's polarity."""

    kind: Literal["polarity"]
    post: Id
    polarity: Polarity
    sampled: bool = Field(default=False, description="True only for a reply that the random queue gave.")


class SetBranch(Body):
    """Leave a reply and everything below it out of the analysis, or take it back in."""

    kind: Literal["branch"]
    post: Id
    argumentative: bool


class SetRole(Body):
    """Change or confirm a unit's role."""

    kind: Literal["role"]
    unit: Id
    role: Role


class SetLink(Body):
    """Link a unit to one in its own post or in a post above. The model's links from that unit give way."""

    kind: Literal["link"]
    source: Id
    target: Id
    polarity: Side
    replaces: Id | None = Field(default=None, description="The target that the link had.")


Edit = Annotated[SetPolarity | SetBranch | SetRole | SetLink, Field(discriminator="kind")]


class Made(BaseModel):
    """A stored correction."""

    id: int
    kind: Literal["polarity", "branch", "role", "link"]
    post: str
    text: str = Field(description="The start of the words that it is about.")
    change: str = Field(description="What was decided, in words.")
    lapsed: bool = Field(default=False, description="Those words have been edited or deleted, so it does not apply.")


def correction_for(edit: Edit, item: Item) -> Correction:
    if len(item.corrections) >= MAX_CORRECTIONS:
        raise InputError(f"the thread has the limit of {MAX_CORRECTIONS:,} corrections; export it and upload that")
    tree = Tree(item.result())
    if isinstance(edit, SetPolarity):
        return _polarity(edit, _reply(tree, edit.post, item), item)
    if isinstance(edit, SetBranch):
        return BranchCorrection(post=_reply(tree, edit.post, item).id, argumentative=edit.argumentative)
    if isinstance(edit, SetLink):
        return _link(edit, tree, item)
    words = _words(tree, edit.unit, item)
    if edit.role == "main_claim" and words.unit.post != tree.root.id:
        raise InputError("only the opening post has a main claim; choose claim or premise")
    return RoleCorrection(words=words, role=edit.role)


def history(item: Item) -> list[Made]:
    """Oldest first."""
    corrections = item.corrections
    source = item.source
    lapsed = set(corrected(source, list(corrections.values())).lapsed) if source else set()
    texts = {post.id: post.text for post in source.posts} if source else {}
    return [made(id, it, texts, place in lapsed) for place, (id, it) in enumerate(corrections.items())]


def made(id: int, correction: Correction, texts: dict[str, str], lapsed: bool = False) -> Made:
    if isinstance(correction, PolarityCorrection):
        was = "" if correction.predicted is None else f" (the model said {correction.predicted})"
        change = correction.polarity + (" (as the model said)" if correction.predicted == correction.polarity else was)
        post, text = correction.post, correction.text
    elif isinstance(correction, BranchCorrection):
        change = "argumentative" if correction.argumentative else "not argumentative, with its replies"
        post, text = correction.post, texts.get(correction.post, "")
    elif isinstance(correction, RoleCorrection):
        post, text, change = correction.words.unit.post, correction.words.text, correction.role.replace("_", " ")
    else:
        change = f"{correction.polarity}s “{one_line(correction.target.text, _EXCERPT)}”"
        post, text = correction.source.unit.post, correction.source.text
    return Made(id=id, kind=correction.kind, post=post, text=one_line(text, _EXCERPT), change=change, lapsed=lapsed)


def labeller(mined: Thread) -> str:
    """What tells one model and its settings from another."""
    return sha256(mined.mined.model_dump_json().encode() if mined.mined else b"").hexdigest()[:16]


def _reply(tree: Tree, id: str, item: Item) -> Post:
    if id not in tree.posts:
        raise _unknown(f"post {id!r}", item)
    if tree.posts[id].parent is None:
        raise InputError("this is the opening post, which answers nothing; choose a reply")
    return tree.posts[id]


def _polarity(edit: SetPolarity, post: Post, item: Item) -> PolarityCorrection:
    if not post.text.strip():
        raise InputError("this post has no text to judge; choose another")
    earlier = [it for it in item.corrections.values() if isinstance(it, PolarityCorrection) and it.post == post.id]
    predicted, model = post.polarity, labeller(item.result())
    if post.by == PERSON:
        predicted, model = (earlier[-1].predicted, earlier[-1].model or "") if earlier else (None, "")
    sampled = edit.sampled or any(it.sampled for it in earlier)
    judged = {"post": post.id, "parent": post.parent, "text": post.text, "polarity": edit.polarity}
    return PolarityCorrection(**judged, predicted=predicted, model=model, sampled=sampled)


def _link(edit: SetLink, tree: Tree, item: Item) -> LinkCorrection:
    source, target = _words(tree, edit.source, item), _words(tree, edit.target, item)
    post = tree.posts[source.unit.post]
    if target.unit.post not in {post.id, *(above.id for above in tree.ancestors(post))}:
        raise InputError("a link ends in its own post or in one above it; choose another target")
    replaces = _words(tree, edit.replaces, item) if edit.replaces is not None else None
    link = LinkCorrection(source=source, target=target, polarity=edit.polarity, replaces=replaces)
    if len(item.corrections) in corrected(item.source or tree.thread, [*item.corrections.values(), link]).lapsed:
        raise InputError("this link would close a circle of links; choose another target, or undo one of them")
    return link


def _words(tree: Tree, id: str, item: Item) -> Words:
    if id not in tree.units:
        raise _unknown(f"unit {id!r}", item)
    words = words_of(tree, tree.units[id])
    # The model's own unit, so that undoing a role leaves no trace of it in the corrections that came after.
    roles = (it.words for it in item.corrections.values() if isinstance(it, RoleCorrection))
    return next((it for it in roles if (it.unit.id, it.text) == (id, words.text)), words)


def _unknown(name: str, item: Item) -> Exception:
    if item.listing.is_busy:
        return NotReady(f"{name} is not in the last result; try again when the thread has been updated")
    return InputError(f"the thread has no {name}; take ids from its JSON export")
