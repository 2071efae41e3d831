"""Who answered whom, and which words show it, whatever layers of labels a thread has."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rejoinder.insight.conventions import ASKS_FOR_VERDICT, asks_for_verdict, states_view
from rejoinder.insight.embedding import Vectors, normalised
from rejoinder.insight.passages import Passage, passages, vectors_of
from rejoinder.insight.scorer import shipped_scorer
from rejoinder.insight.setting import Setting, claim_chance
from rejoinder.insight.sides import opening_position, recounted, sure_sides
from rejoinder.insight.stance import chances, stances
from rejoinder.insight.strength import BASE, strengths
from rejoinder.thread import Post, Side, Thread, Tree, Unit, is_truth
from rejoinder.thread.insight import Camp, Quote

# Below this a model's label is too doubtful to quote a reply as an attack or as support.
SURE = 0.5


class Statement(NamedTuple):
    """A passage of a post, and the unit that it shows if there is one."""

    post: Post
    passage: Passage
    unit: Unit | None

    @property
    def text(self) -> str:
        return self.post.text[self.passage.start : self.passage.end]

    @property
    def claim_likeness(self) -> float:
        """Models miss many claims, so a premise or an unlabelled sentence can still stand for one."""
        return 0.5 + 0.5 * claim_chance(self.unit) if self.unit else 0.45

    @property
    def fitness(self) -> float:
        """A discount for flaws that are too plain to be among the scorer's examples."""
        passage = self.passage
        aside = passage.grants_a_point or passage.end != passage.sentence.end
        return min(2 * passage.substance, 0.3 if aside else 1)

    def quote(self) -> Quote:
        unit = self.unit.id if self.unit else None
        return Quote(post=self.post.id, start=self.passage.start, end=self.passage.end, unit=unit)


@dataclass(slots=True)
class Answer:
    """`post` supports or attacks someone else's post `to`. `sources` and `targets` are the units at its links' ends."""

    post: Post
    to: Post
    polarity: Side
    sureness: float
    sources: set[str] = field(default_factory=set)
    targets: set[str] = field(default_factory=set)


class Retort(NamedTuple):
    """The words that best show an answer, and how good a reply they are."""

    answer: Answer
    statement: Statement
    worth: float


def voice(post: Post) -> tuple[bool, str]:
    """Who speaks. Each post without an author counts as another person."""
    return (True, post.author) if post.author else (False, post.id)


def people(answers: Iterable[Answer], polarity: Side) -> int:
    return len({voice(answer.post) for answer in answers if answer.polarity == polarity})


class Debate:
    def __init__(self, thread: Thread) -> None:
        self.tree = Tree(thread)
        self.stance = stances(self.tree)
        self.judging = asks_for_verdict(self.tree)
        self.strength = strengths(self.tree)
        self.two_sided = opening_position(self.tree) is not None
        self.counted = recounted(self.tree)
        self._sides = sure_sides(self.tree, self.counted) if self.two_sided else {}
        self.statements = {post.id: self._statements(post) for post in thread.posts}
        by_post = {post: [statement.passage for statement in own] for post, own in self.statements.items()}
        self.setting = Setting(self.tree, by_post, self.judging)
        self.answers: defaultdict[str, list[Answer]] = defaultdict(list)
        for answer in self._answers():
            if answer.sureness >= SURE and voice(answer.post) != voice(answer.to):
                self.answers[answer.to.id].append(answer)

    @cached_property
    def subject(self) -> Quote | None:
        root, title = self.tree.root, (self.tree.thread.title or "").strip()
        main = next((unit for unit in self.tree.thread.units if unit.role == "main_claim"), None)
        # Without a title the model guesses at the main claim, but a stated view or a story is known by its opening.
        if main and (title or is_truth(main) or not (states_view(root.text) or self.judging)):
            return Quote(post=main.post, start=main.start, end=main.end, unit=main.id)
        if title and root.text.startswith(title):
            return Quote(post=root.id, start=0, end=len(title))
        said = self.statements[root.id]
        asked = [statement for statement in said if ASKS_FOR_VERDICT.search(statement.text)]
        return next((statement.quote() for statement in asked or said), None)

    def clarity(self, said: Sequence[Statement], vectors: Vectors | None = None) -> Vectors:
        """For each statement, the chance that it makes a point which is clear from the root alone."""
        vectors = vectors_of(statement.passage for statement in said) if vectors is None else vectors
        features = self.setting.features([(statement.post, statement.passage) for statement in said], vectors)
        return shipped_scorer().network.chances(features)

    def quality(self, said: Sequence[Statement], vectors: Vectors | None = None) -> Vectors:
        """From 0 to 1, how well each statement works as a claim quoted on its own."""
        return np.asarray(self.clarity(said, vectors) ** 2 * [statement.fitness for statement in said], np.float32)

    def side(self, post: Post) -> Camp | None:
        """The side to show beside a quote from the post."""
        return self._sides.get(post.id)

    def standing(self, statement: Statement) -> float:
        """The statement's strength, as a factor around one."""
        return 1 - BASE + (self.strength[statement.unit.id] if statement.unit else BASE)

    def answers_to(self, statement: Statement) -> list[Answer]:
        """The answers to its post. Everything answers the root, so there a link must single out the statement."""
        answers = self.answers[statement.post.id]
        if statement.post.parent is None and statement.unit and statement.unit.role != "main_claim":
            return [answer for answer in answers if statement.unit.id in answer.targets]
        return answers

    def retorts(self, claim: Statement, answers: Sequence[Answer], polarity: Side) -> list[Retort]:
        """Each answer of this polarity in the words that best meet the claim, best first and one for each person."""
        best: dict[tuple[bool, str], Retort] = {}
        # Beyond the surest few, reading every answer to a popular post would change nothing.
        wanted = sorted((answer for answer in answers if answer.polarity == polarity), key=lambda a: -a.sureness)[:20]
        found = (self._retort(claim, answer) for answer in wanted if self.statements[answer.post.id])
        for retort in sorted(found, key=lambda retort: -retort.worth):
            best.setdefault(voice(retort.answer.post), retort)
        return list(best.values())

    def disputed(self, post: Post, attacks: Sequence[Answer]) -> Statement:
        """The statement of a post that these attacks are most about."""
        statements = self.statements[post.id]
        replies = [statement.passage for attack in attacks for statement in self.statements[attack.post.id]]
        vectors = vectors_of(statement.passage for statement in statements)
        likeness, quality = vectors @ vectors_of(replies).sum(0), self.quality(statements, vectors)
        likeness = likeness.clip(0) / max(float(likeness.max()), 1e-6)

        def fit(place: int) -> float:
            unit = statements[place].unit
            aimed = sum(unit.id in attack.targets for attack in attacks) if unit else 0
            return float(quality[place] ** 0.5 * (0.3 + likeness[place]) * (1 + aimed / len(attacks)))

        return statements[max(range(len(statements)), key=fit)]

    def drift(self, post: Post) -> Vectors:
        """The direction of all that a post says."""
        return normalised(vectors_of(statement.passage for statement in self.statements[post.id]).sum(0))

    def aim(self, answer: Answer, claim: Statement) -> float:
        """From 0 to 1, how much an answer is about the claim, beside what else the post that it answers says."""
        said = [claim.passage, *(statement.passage for statement in self.statements[answer.to.id])]
        likeness = (vectors_of(said) @ self.drift(answer.post)).clip(0) + 0.05
        return float(likeness[0] / likeness.max())

    def _retort(self, claim: Statement, answer: Answer) -> Retort:
        statements = self.statements[answer.post.id]
        likeness = vectors_of(statement.passage for statement in statements) @ vectors_of([claim.passage])[0]

        def worth(place: int) -> float:
            passage, unit = statements[place][1:]
            # A reply's opening words lean on the claim, which the reader has just seen. Later ones lean on unseen text.
            context = 1.0 if passage.start == statements[0].passage.start else 0.8 * passage.independence**0.7
            linked = 1.2 if unit and unit.id in answer.sources else 1.0
            granting = 0.3 if passage.grants_a_point and answer.polarity == "attack" else 1.0
            fit = 0.15 + max(likeness[place], 0)
            role = statements[place].claim_likeness ** 0.5
            return float(passage.substance**0.7 * context * linked * granting * fit * role)

        best = max(range(len(statements)), key=worth)
        elsewhere = answer.targets and not (claim.unit and claim.unit.id in answer.targets)
        total = worth(best) * answer.sureness * self.standing(statements[best]) * (0.7 if elsewhere else 1)
        return Retort(answer, statements[best], total)

    def _statements(self, post: Post) -> list[Statement]:
        if not post.argumentative or (post.unjudged or "").startswith(("not in English", "marked as")):
            return []
        units, found, place = self.tree.units_in[post.id], [], 0
        for passage in passages(post.text):
            start, end = passage.sentence
            shown = None
            while place < len(units) and units[place].start < end:
                unit = units[place]
                if unit.end > start and (shown is None or (shown.role == "premise" and unit.role != "premise")):
                    shown = unit
                if unit.end > end:
                    break
                place += 1
            found.append(Statement(post, passage, shown))
        return found

    def _answers(self) -> Iterable[Answer]:
        posts, units = self.tree.posts, self.tree.units
        found: dict[tuple[str, str], Answer] = {}
        for post in posts.values():
            if post.parent is not None and post.polarity and post.polarity != "neutral":
                sureness = chances(post)[post.polarity == "attack"]
                found[post.id, post.parent] = Answer(post, posts[post.parent], post.polarity, sureness)
        for link in self.tree.thread.links:
            ends = units[link.source].post, units[link.target].post
            # A model judges whole replies far better than it links units, so its links only say where a reply aims.
            if ends[0] != ends[1] and ends not in found and (is_truth(link) or not posts[ends[0]].polarity):
                sureness = 1.0 if link.score is None else link.score
                found[ends] = Answer(posts[ends[0]], posts[ends[1]], link.polarity, sureness)
            if (answer := found.get(ends)) and answer.polarity == link.polarity:
                answer.sources.add(link.source)
                answer.targets.add(link.target)
        return found.values()
