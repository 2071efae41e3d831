"""The things that can be measured: a model, with or without an LLM, and threads that were mined earlier."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

from rejoinder.errors import InputError
from rejoinder.evaluation.scoring import by_id, pair_up
from rejoinder.evaluation.sheets import as_mined
from rejoinder.evaluation.truth import (
    as_question,
    has_insight,
    has_structure,
    true_parents,
    true_replies,
    true_sides,
    true_themes,
)
from rejoinder.miner import LABELS, LAYERS, Miner
from rejoinder.mining.protocols import Model
from rejoinder.thread import PERSON, Provenance, Thread

if TYPE_CHECKING:
    from rejoinder.mining.llm import LLM


class Run(NamedTuple):
    """A system's answers, and what they cost where that is known."""

    threads: list[Thread]
    seconds: float | None = None
    tokens: int | None = None
    cached_tokens: int | None = None
    """How many of the tokens were paid for in an earlier run, and took no time in this one."""

    @property
    def provenance(self) -> Provenance | None:
        return self.threads[0].mined


class System(Protocol):
    def run(self, gold: Sequence[Thread]) -> Run:
        """Answer for these labelled threads, without using their labels."""


@dataclass(frozen=True)
class Mining:
    """Mines the threads afresh, given only the truth of the layers in `keep`."""

    model: Model
    llm: LLM | None = None
    keep: Collection[str] = ()
    pipe: Callable[[Miner, Iterable[Thread]], Iterator[Thread]] = Miner.pipe

    def run(self, gold: Sequence[Thread]) -> Run:
        layers: Collection[str] = LABELS if any(map(has_structure, gold)) else ["polarity"]
        keep = {*self.keep}
        if any(map(has_insight, gold)):
            layers, keep = LAYERS, {*keep, "statements"}
        if set(layers) <= set(self.keep):
            raise InputError("polarity is all that is labelled, so keeping it leaves nothing to score; drop --keep")
        miner = Miner(self.model, llm=self.llm, keep=keep, layers=layers)
        paid, cached = self._tokens()
        began = time.perf_counter()
        threads = list(self.pipe(miner, [as_question(thread, miner.keep) for thread in gold]))
        seconds = time.perf_counter() - began
        if not self.llm:
            return Run(threads, seconds)
        paid_after, cached_after = self._tokens()
        return Run(threads, seconds, paid_after - paid + cached_after - cached, cached_after - cached)

    def _tokens(self) -> tuple[int, int]:
        return (self.llm.usage.tokens, self.llm.usage.cached_tokens) if self.llm else (0, 0)


class AlreadyMined:
    """Answers from threads that were mined earlier, by any program. There may be more of them than are needed."""

    def __init__(self, threads: Iterable[Thread]) -> None:
        self.threads = by_id(threads)

    def run(self, gold: Sequence[Thread]) -> Run:
        found = [self.threads[thread.id] for thread in gold if thread.id in self.threads]
        found += as_mined([thread for thread in gold if thread.id not in self.threads], self.threads.values())
        pairs = pair_up(gold, found)
        for truth, mined in pairs:
            if given := _given_label(truth, mined):
                raise InputError(
                    f"thread {mined.id!r}: {given} was given, not predicted; measure the model itself with --model"
                )
        return Run([mined for _, mined in pairs])


def _given_label(truth: Thread, mined: Thread) -> str | None:
    """A label that mining left in place, such as a person's, and that would credit the model with the truth."""
    if not mined.mined:
        return None
    if replies := {post.id for post in true_replies(mined)} & {post.id for post in true_replies(truth)}:
        return f"the polarity of post {min(replies)!r}"
    helped = {it.text for it in (mined.insight.statements if mined.insight else ()) if it.is_labelled or it.checks}
    if helped & {statement.text for statement in true_sides(truth)}:
        return "a side"
    if true_themes(truth) and true_themes(mined):
        return "a theme"
    if true_parents(truth).keys() & true_parents(mined).keys():
        return "a reply's parent"
    # Units that were kept on purpose are on record, and the report marks them as given.
    units = [] if "units" in mined.mined.settings.get("keep", ()) else mined.units
    if has_structure(truth) and any(label.by == PERSON for labels in (units, mined.links) for label in labels):
        return "a unit or link"
    return None
