"""Starts the reading of each thread: says what it will cost, and turns whatever stops a stage into its failure."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from operator import call
from pathlib import Path

from rejoinder.errors import ModelError
from rejoinder.mining.llm.cache import AnswerCache, key_of
from rejoinder.mining.llm.chat import Chat
from rejoinder.mining.llm.usage import CapReached, Usage
from rejoinder.mining.llm.whole_thread import prompts
from rejoinder.mining.llm.whole_thread.memory import OVERVIEW_HOLDS, Memory
from rejoinder.mining.llm.whole_thread.stages import ChatStages, Unusable
from rejoinder.mining.llm.whole_thread.transcript import Transcript
from rejoinder.mining.thread_stages import Outline, Placing, Question, StageFailed, Stages
from rejoinder.parallel import ordered_map
from rejoinder.thread.overview import Overview

# Fewer posts are read sooner than an overview of them.
LEAST_POSTS = 5


@dataclass
class Reader:
    """Shares its LLM's chat, cache and ledger."""

    name: str
    address: str
    chat: Chat
    cache: AnswerCache
    pool: Executor
    parallel: int
    on_estimate: Callable[[Usage], None] | None
    on_failure: Callable[[str], None] | None
    hopeless: dict[tuple[str, str], tuple[set[str], Unusable]] = field(default_factory=dict)
    """Kept only while this runs, so that a live thread does not pay for the same failure at every poll."""

    def __post_init__(self) -> None:
        if self.cache.path is None:
            self.cache = AnswerCache(Path(":memory:"))

    def stages(self, question: Question, check_open: Callable[[], None]) -> Stages | None:
        transcript = Transcript(question.tree)
        if len(transcript.posts) < LEAST_POSTS:
            return None
        # A change of wording must not find the old answers.
        scope = key_of(self.address, self.name, prompts.everything(question, [], 0).messages)

        def begin(chat: Chat) -> tuple[Stages, Memory]:
            memory = Memory(self.cache, scope, question, transcript, rehearsal=chat.server is None)
            return ChatStages(self.name, question, transcript, chat, memory, self._run, check_open), memory

        self.chat.ledger.add(threads=1)
        if self.chat.server is None:
            _rehearse(begin(self.chat)[0])
            return None
        if self.on_estimate:
            _rehearse(begin(rehearsal := self.chat.rehearsal())[0])
            if rehearsal.ledger.usage.requests:
                self.on_estimate(rehearsal.ledger.usage)
        return _Guarded(self, *begin(self.chat))

    def _run(self, tasks: Iterable[Callable[[], None]]) -> None:
        for _ in ordered_map(self.pool, call, tasks, 2 * self.parallel):
            pass


@dataclass
class _Guarded:
    reader: Reader
    stages: Stages
    memory: Memory

    def outline(self) -> Outline:
        with self._guarding("outline"):
            return self.stages.outline()

    def sort(self, outline: Outline) -> dict[str, Placing]:
        with self._guarding("sorting"):
            return self.stages.sort(outline)

    def overview(self, outline: Outline, placings: Mapping[str, Placing]) -> Overview:
        with self._guarding("overview"):
            return self.stages.overview(outline, placings)

    @contextmanager
    def _guarding(self, stage: str) -> Iterator[None]:
        reader, key = self.reader, (self.memory.key, stage)
        if (earlier := reader.hopeless.get(key)) and self.memory.is_like(earlier[0], OVERVIEW_HOLDS):
            raise StageFailed(*earlier[1].args)
        try:
            yield
        except CapReached:
            reader.chat.ledger.add(threads_capped=1)
            raise StageFailed("the token cap was reached") from None
        except (StageFailed, ModelError) as failure:
            if isinstance(failure, Unusable):
                reader.hopeless[key] = self.memory.marks, Unusable(*failure.args)
            if reader.on_failure:
                reader.on_failure(f"the {stage} failed, so the local result stands: {failure}")
            # The server's address stays out of the document, because results get published.
            raise failure if isinstance(failure, StageFailed) else StageFailed("its server failed") from None


def _rehearse(stages: Stages) -> None:
    with suppress(StageFailed):
        outline = stages.outline()
        stages.overview(outline, stages.sort(outline))
