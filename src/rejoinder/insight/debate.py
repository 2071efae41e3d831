"""Who answered whom, whatever layers of labels a thread has."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from rejoinder.insight.conventions import ASKS_FOR_VERDICT, asks_for_verdict, states_view
from rejoinder.insight.excerpts import Excerpts
from rejoinder.insight.sides import opening_position, recounted, sure_sides
from rejoinder.insight.stance import chances
from rejoinder.text.sentences import Span
from rejoinder.thread import Post, Side, Thread, Tree, is_truth, voice
from rejoinder.thread.insight import Camp, Quote

# Below this a model's label is too doubtful to count a reply as an attack or as support.
SURE = 0.5


@dataclass(slots=True)
class Answer:
    """`post` supports or attacks someone else's post `to`. `links` has the words at both ends of each such link."""

    post: Post
    to: Post
    polarity: Side
    sureness: float
    links: list[tuple[Span, Span]] = field(default_factory=list)


def people(answers: Iterable[Answer], polarity: Side) -> int:
    return len({voice(answer.post) for answer in answers if answer.polarity == polarity})


class Debate:
    def __init__(self, thread: Thread) -> None:
        self.tree = Tree(thread)
        self.excerpts = Excerpts(self.tree)
        self.two_sided = opening_position(self.tree) is not None
        self.counted = recounted(self.tree)
        self._sides = sure_sides(self.tree, self.counted) if self.two_sided else {}
        self.answers: defaultdict[str, list[Answer]] = defaultdict(list)
        """By the id of the post that they answer."""
        for answer in self._answers():
            is_heard = answer.post.id in self.excerpts.spoken and voice(answer.post) != voice(answer.to)
            if is_heard and answer.sureness >= SURE:
                self.answers[answer.to.id].append(answer)

    @cached_property
    def subject(self) -> Quote | None:
        root, title = self.tree.root, (self.tree.thread.title or "").strip()
        main = next((unit for unit in self.tree.thread.units if unit.role == "main_claim"), None)
        # Without a title the model guesses at the main claim, but a stated view or a story is known by its opening.
        if main and (title or is_truth(main) or not (states_view(root.text) or asks_for_verdict(self.tree))):
            return Quote(post=main.post, start=main.start, end=main.end, unit=main.id)
        if title and root.text.startswith(title):
            return Quote(post=root.id, start=0, end=len(title))
        said = [excerpt for excerpt in self.excerpts.in_any_language(root) if excerpt.sentences == 1]
        asked = [excerpt for excerpt in said if ASKS_FOR_VERDICT.search(excerpt.text)]
        return next(map(self.excerpts.quote, asked or said), None)

    def side(self, post: Post) -> Camp | None:
        """The side to show beside a quote from the post."""
        return self._sides.get(post.id)

    def _answers(self) -> Iterable[Answer]:
        posts, units = self.tree.posts, self.tree.units
        found: dict[tuple[str, str], Answer] = {}
        for post in posts.values():
            if post.parent is not None and post.polarity and post.polarity != "neutral":
                sureness = chances(post)[post.polarity == "attack"]
                found[post.id, post.parent] = Answer(post, posts[post.parent], post.polarity, sureness)
        for link in self.tree.thread.links:
            source, target = units[link.source], units[link.target]
            ends = source.post, target.post
            # A model judges whole replies far better than it links units, so its links only say where a reply aims.
            if ends[0] != ends[1] and ends not in found and (is_truth(link) or not posts[ends[0]].polarity):
                sureness = 1.0 if link.score is None else link.score
                found[ends] = Answer(posts[ends[0]], posts[ends[1]], link.polarity, sureness)
            if (answer := found.get(ends)) and answer.polarity == link.polarity:
                answer.links.append((Span(source.start, source.end), Span(target.start, target.end)))
        return found.values()
