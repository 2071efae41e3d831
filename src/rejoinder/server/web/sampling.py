"""A person's check of a count: the next participant of the random sample, and the estimate so far."""

from pydantic import BaseModel, Field

from rejoinder.errors import InputError
from rejoinder.export.summary.sides import lines
from rejoinder.insight.sides import counted
from rejoinder.insight.sides.checks import ADVISED, in_sample_order
from rejoinder.insight.sides.people import people_of
from rejoinder.mining.siding import stored
from rejoinder.thread import Post, Tree
from rejoinder.thread.statements import Count, Statement


class Passage(BaseModel):
    id: str
    author: str | None
    text: str


class Remark(Passage):
    parent: Passage | None


class Progress(BaseModel):
    next: list[Remark] = Field(description="Every post of the next person to check. Empty once all are checked.")
    advised: int = Field(description="How many checks to make before looking at the estimate.")
    count: Count = Field(description="With every check so far.")
    told: list[str] = Field(description="The count in words.")


class Sample:
    """The checks on one statement of a mined thread. `decided` is the source with every correction."""

    def __init__(self, mined: Tree, decided: Tree, text: str) -> None:
        found = [[it for it in stored(tree.thread) if it.text == text] for tree in (mined, decided)]
        if not found[0]:
            raise InputError("the thread has no count for this statement; add it, and wait until the thread is ready")
        if found[0][0].is_labelled:
            raise InputError("a person gave every side of this statement, so there is nothing to check")
        self.tree = mined
        self.statement: Statement = found[0][0].model_copy(update={"checks": found[1][0].checks if found[1] else []})
        checked = {check.post for check in self.statement.checks}
        self.waiting = [it for it in in_sample_order(people_of(mined)) if checked.isdisjoint(post.id for post in it)]

    def progress(self) -> Progress:
        def remark(post: Post) -> Remark:
            above = self.tree.parent(post)
            parent = above and Passage(id=above.id, author=above.author, text=above.text)
            return Remark(id=post.id, author=post.author, text=post.text, parent=parent)

        statement = counted(self.tree, self.statement)
        person = self.waiting[0] if self.waiting else []
        return Progress.model_validate(
            {"next": list(map(remark, person)), "advised": ADVISED, "count": statement.count, "told": lines(statement)}
        )
