"""From the evidence on a statement to its sides and its count."""

from rejoinder.insight.sides.people import people_of, side_of
from rejoinder.thread import PERSON, Tree
from rejoinder.thread.statements import POSITIONS, Basis, Count, Estimate, Position, Statement


def counted(tree: Tree, statement: Statement) -> Statement:
    """A copy of the statement with everything that follows from its evidence worked out afresh."""
    people = people_of(tree)
    labelled = statement.by in (None, PERSON) and not statement.llm_sides
    said = statement.sides if labelled else _likeliest(statement) | statement.llm_sides
    sides = {post.id: said[post.id] for person in people for post in person if post.id in said}
    taken = [side_of(person, sides) for person in people]
    pro, con = taken.count("for"), taken.count("against")
    rests_on: Basis = "labels" if labelled else "llm" if statement.llm_sides else "model"

    def estimate(value: float, most: float) -> Estimate:
        return Estimate(value=value, low=value if labelled else 0, high=value if labelled else most)

    count = Count(
        people=len(people),
        for_=estimate(pro, len(people)),
        against=estimate(con, len(people)),
        share=estimate(pro / (pro + con) if pro + con else 0.5, 1),
        leader=None if not labelled or pro == con else "for" if pro > con else "against",
        rests_on=rests_on,
    )
    lists = {name: [post for post in sides if sides[post] == name.rstrip("_")] for name in ("for_", "against")}
    return statement.model_copy(update={**lists, "count": count})


def _likeliest(statement: Statement) -> dict[str, Position]:
    rows = {post: (pro, con, 1 - pro - con) for post, (pro, con) in statement.chances.items()}
    return {post: POSITIONS[row.index(max(row))] for post, row in rows.items()}
