"""Everything that bears on the sides of one statement, as arrays with a place for each post."""

import numpy as np

from rejoinder.insight.conventions import custom_of
from rejoinder.insight.sides.leanings import Floats, Ints
from rejoinder.insight.sides.people import people_of
from rejoinder.insight.stance import chances
from rejoinder.thread import Tree, is_truth
from rejoinder.thread.statements import Position, Statement

SIGNS: dict[Position | None, int] = {"for": 1, "against": -1, "neither": 0, None: 0}
# How far the model's reading of the voters must go with their votes, or against them, for these to be on the statement.
BEARING = 0.4


class Crowd:
    """Who wrote each post, what it answers and how. This is the same for every statement."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.people = people_of(tree)
        self.posts = [post for person in self.people for post in person]
        self.place = {post.id: place for place, post in enumerate(self.posts)}
        self.person: Ints = np.repeat(np.arange(len(self.people)), [len(person) for person in self.people])
        self.parent: Ints = np.array([self.place.get(post.parent or "", -1) for post in self.posts], np.int64)
        self.is_root = np.array([post.parent is None for post in self.posts], bool)
        polarities = [
            (post.scores.get("support", 0.0), post.scores.get("attack", 0.0))
            if post.scores and not is_truth(post)
            else chances(post)
            for post in self.posts
        ]
        self.support, self.attack = np.array(polarities, float).reshape(-1, 2).T
        self.custom = custom = custom_of(tree)
        votes = (custom.vote(tree, post) if custom and post.parent else None for post in self.posts)
        self.votes: Ints = np.array([SIGNS[vote] for vote in votes], np.int64)

    def by_person(self, values: Floats) -> Floats:
        """The sum over each person's posts."""
        return np.bincount(self.person, values, len(self.people)).astype(float)


class Evidence:
    """Signs are 1 for, -1 against and 0 neither. NaN stands for no answer."""

    def __init__(self, crowd: Crowd, statement: Statement) -> None:
        self.crowd = crowd
        ids = [post.id for post in crowd.posts]
        self.pro, self.con = np.array([statement.chances.get(id, (0, 0)) for id in ids], float).reshape(-1, 2).T
        self.is_read = np.array([id in statement.chances for id in ids], bool)
        self.llm = np.array([SIGNS[side] if (side := statement.llm_sides.get(id)) else np.nan for id in ids], float)
        self.votes: Ints = crowd.votes * (1 if statement.opening else self._bearing())
        self.known: Floats = np.where(self.votes != 0, self.votes, np.nan)
        if statement.opening:
            self._know_the_opening()

    def _bearing(self) -> int:
        """1 where the statement is what people voted on, -1 where it is the opposite, and else 0."""
        voted = self.crowd.votes != 0
        lead = np.where(np.isnan(self.llm), self.pro - self.con, self.llm)
        agreement = (self.crowd.votes * lead).sum() / (voted.sum() + 1)
        return int(np.sign(agreement)) if abs(agreement) >= BEARING else 0

    def _know_the_opening(self) -> None:
        """The root is for its own position, and a person's label on a reply to it says where that reply stands."""
        crowd = self.crowd
        if crowd.custom and not crowd.custom.opener_is_for:
            return
        self.known[crowd.is_root] = 1
        for reply in crowd.tree.replies[crowd.tree.root.id]:
            if reply.polarity and is_truth(reply) and reply.id in crowd.place:
                self.known[crowd.place[reply.id]] = (reply.polarity == "support") - (reply.polarity == "attack")
