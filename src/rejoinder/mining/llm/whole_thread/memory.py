"""What is known of a thread from earlier runs, so that one that has grown pays only for what is new."""

from typing import Any

from rejoinder.mining.llm.cache import AnswerCache, key_of
from rejoinder.mining.llm.whole_thread.transcript import Transcript
from rejoinder.mining.thread_stages import Outline, Placing, Question
from rejoinder.thread import Post
from rejoinder.thread.overview import Overview, checksum

# The share of its posts that a thread must have in common with the one that an answer was about.
# So the outline is made anew each time that a thread doubles, which at most doubles the cost of following it.
OUTLINE_HOLDS = 0.5
OVERVIEW_HOLDS = 0.9


class Memory:
    """A rehearsal reads the cache and writes only to itself."""

    def __init__(
        self, cache: AnswerCache, scope: str, question: Question, transcript: Transcript, *, rehearsal: bool
    ) -> None:
        tree = question.tree
        self.key = key_of(scope, tree.thread.id, tree.root.text, question.statements, question.propose)
        self.marks = {checksum([post.id, post.text]) for post in transcript.posts}
        self._cache = cache
        self._transcript = transcript
        self._rehearsal = rehearsal
        self._own: dict[str, Any] = {}

    def is_like(self, marks: set[str], share: float) -> bool:
        return len(marks & self.marks) > share * len(marks | self.marks)

    def outline(self) -> Outline | None:
        found = self._recent(self.key, OUTLINE_HOLDS)
        return Outline(*found) if found else None

    def keep_outline(self, outline: Outline) -> None:
        self._put(self.key, [sorted(self.marks), outline])

    def placing(self, outline: Outline, post: Post) -> Placing | None:
        found = self._get(self._post_key(outline, post))
        return Placing(*found) if found else None

    def keep_placings(self, outline: Outline, placings: dict[str, Placing]) -> None:
        for post, placing in placings.items():
            self._put(self._post_key(outline, self._transcript.tree.posts[post]), placing)

    def overview(self, outline: Outline) -> Overview | None:
        """The last one, unless the thread has changed much, or a post that it cites has."""
        if not (found := self._recent(key_of(self.key, outline), OVERVIEW_HOLDS)):
            return None
        overview = Overview.model_validate(found)
        texts = {post.id: post.text for post in self._transcript.posts}
        return overview if not overview.sentences or overview.within(texts) == overview else None

    def keep_overview(self, outline: Outline, overview: Overview) -> None:
        self._put(key_of(self.key, outline), [sorted(self.marks), overview.model_dump()])

    def _post_key(self, outline: Outline, post: Post) -> str:
        parent = self._transcript.parent(post)
        return key_of(self.key, outline, post.id, post.text, parent and parent.text)

    def _recent(self, key: str, share: float) -> Any:
        marks, value = self._get(key) or ((), None)
        return value if self.is_like(set(marks), share) else None

    def _get(self, key: str) -> Any:
        if key in self._own:
            return self._own[key]
        stored = self._cache.get(key)
        return stored and stored.value

    def _put(self, key: str, value: object) -> None:
        self._own[key] = value
        if not self._rehearsal:
            self._cache.put(key, value, 0)
