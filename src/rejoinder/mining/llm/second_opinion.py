"""An LLM's opinion on reply polarity, and on whole threads."""

import copy
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache as memoized
from typing import Any, Self

from rejoinder.errors import InputError, ModelError
from rejoinder.extras import needs_extra
from rejoinder.mining.llm.cache import AnswerCache, default_path, key_of
from rejoinder.mining.llm.cascade import THRESHOLDS, among, confidence
from rejoinder.mining.llm.chat import DEFAULT_WINDOW, OPENAI_WINDOW, SMALLEST_WINDOW, Chat
from rejoinder.mining.llm.endpoint import OPENAI, find_endpoint
from rejoinder.mining.llm.pairs import Pair, pairs_in
from rejoinder.mining.llm.prompts import Wording
from rejoinder.mining.llm.server import Server
from rejoinder.mining.llm.strategies import CAPPED, Inquiry, run_until_capped
from rejoinder.mining.llm.usage import Ledger, Usage
from rejoinder.mining.llm.whole_thread import Reader
from rejoinder.mining.protocols import Verdict
from rejoinder.mining.thread_stages import Question, Stages
from rejoinder.parallel import ordered_map
from rejoinder.thread import PERSON, POLARITIES, Polarity, Post, Tree

_WAYS = {
    "cascade": Inquiry.in_batches,
    "isolated": Inquiry.one_by_one,
    "sequential": Inquiry.as_conversation,
    "contextualized": Inquiry.one_by_one,
    "batched": Inquiry.in_batches,
}
STRATEGIES = tuple(_WAYS)


class LLM:
    """Asks an OpenAI-compatible server how replies stand to their parents. Give it to `Miner(llm=...)`.

    Args:
        name: The model's name on the server.
        base_url: By default OPENAI_BASE_URL, or else OpenAI.
        whole_thread: Also have it name the themes, give each post's sides, and write an overview.
        strategy: One of `STRATEGIES`.
        binary: Allow only support and attack, as in the PolArg paper.
        emoji: Spell emoji out in what is sent.
        threshold: The cascade asks about replies whose best local score is below this.
        context: The model's window in tokens. By default prompts are packed for 4,096, or 32,768 at OpenAI.
        max_tokens: Send nothing more once the total could pass this. See `usage.capped`.
        parallel: Requests at once.
        timeout: Seconds to wait for one answer.
        cache: Keep answers on disk, and use those that are there.
        dry_run: Send nothing and change no label; `usage` holds an estimate.
        on_estimate: Called with what the reading of a whole thread will cost, before it starts.
        on_failure: Called with the cause when a stage of that reading fails.
    """

    def __init__(
        self,
        name: str,
        *,
        base_url: str | None = None,
        whole_thread: bool = False,
        strategy: str = "cascade",
        binary: bool = False,
        emoji: bool = False,
        threshold: float | None = None,
        context: int | None = None,
        max_tokens: int | None = None,
        parallel: int = 4,
        timeout: float = 600,
        cache: bool = True,
        dry_run: bool = False,
        on_estimate: Callable[[Usage], None] | None = None,
        on_failure: Callable[[str], None] | None = None,
    ) -> None:
        _require(name.strip() not in ("", PERSON), "--llm needs the name that the model has on the server")
        _require(threshold is None or 0 <= threshold <= 1, "--threshold must be from 0 to 1")
        _require(context is None or context >= SMALLEST_WINDOW, f"--llm-context must be at least {SMALLEST_WINDOW}")
        _require(max_tokens is None or max_tokens > 0, "--max-tokens must be above 0; --dry-run sends nothing")
        _require(1 <= parallel <= 256, "--llm-parallel must be from 1 to 256")
        _require(0 < timeout <= 86_400, "--llm-timeout must be above 0 and at most 86400 seconds")
        endpoint = find_endpoint(base_url)
        self.name = name
        self.strategy = _known(strategy)
        self.whole_thread = whole_thread
        self.binary = binary
        self.emoji = emoji
        self.dry_run = dry_run
        self._threshold = threshold
        self._address = endpoint.shown
        ledger = Ledger(None if dry_run else max_tokens)
        usual = OPENAI_WINDOW if endpoint.url == OPENAI else DEFAULT_WINDOW
        self._chat = Chat(None if dry_run else Server(name, endpoint, timeout), ledger, context, parallel, usual)
        self._cache = AnswerCache(default_path() if cache else None)
        self._parallel = parallel
        self._pool = ThreadPoolExecutor(parallel, "rejoinder-llm")
        self._closed = [threading.Event()]
        self._reader = Reader(
            name, self._address, self._chat, self._cache, self._pool, parallel, on_estimate, on_failure
        )

    @property
    def usage(self) -> Usage:
        return self._chat.ledger.usage

    @property
    def exhausted(self) -> bool:
        return self.usage.capped + self.usage.threads_capped > 0

    @property
    def labels(self) -> tuple[Polarity, ...]:
        return ("support", "attack") if self.binary else POLARITIES

    @property
    def threshold(self) -> float:
        return THRESHOLDS[len(self.labels)] if self._threshold is None else self._threshold

    @property
    def settings(self) -> dict[str, Any]:
        """What a mined thread records. The server's address stays out, because results get published."""
        flags = {"binary": self.binary, "emoji": self.emoji, "dry_run": self.dry_run, "capped": self.exhausted}
        flags["whole_thread"] = self.whole_thread
        cascade = {"threshold": self.threshold} if self.strategy == "cascade" else {}
        return {
            "name": self.name,
            "strategy": self.strategy,
            **cascade,
            **{flag: True for flag in flags if flags[flag]},
        }

    def variant(self, *, strategy: str, binary: bool) -> Self:
        """This LLM, asked another way. It shares the usage and the cap, and can be closed on its own."""
        other = copy.copy(self)
        other.strategy, other.binary = _known(strategy), binary
        other._closed = [*self._closed, threading.Event()]
        return other

    def close(self) -> None:
        """Start no more requests. Those under way finish, and their answers are cached."""
        self._closed[-1].set()

    def reconsider(self, tree: Tree, replies: Sequence[Post]) -> dict[str, Verdict]:
        """Verdicts by post id, for replies that carry the local model's labels."""
        pairs = list(pairs_in(tree, replies, with_context=self.strategy == "contextualized"))
        local = [Verdict(reply.polarity, reply.scores, reply.by, reply.unjudged) for reply in replies]
        verdicts = self.review(pairs, local) if self.strategy == "cascade" else self.ask(pairs)
        return {} if self.dry_run else {reply.id: verdict for reply, verdict in zip(replies, verdicts, strict=True)}

    def stages(self, question: Question) -> Stages | None:
        """The reading of a whole thread, if that is wanted. A dry run only counts it."""
        return self._reader.stages(question, self._check_open) if self.whole_thread else None

    def review(self, pairs: Sequence[Pair], local: Sequence[Verdict]) -> list[Verdict]:
        """The cascade: the local verdicts, with the LLM's in place of unsure ones wherever it gives one."""
        verdicts = [among(self.labels, verdict) for verdict in local]
        unsure = [place for place, old in enumerate(verdicts) if not old.polarity or confidence(old) < self.threshold]
        for place, second in zip(unsure, self.ask([pairs[place] for place in unsure]), strict=True):
            if second.polarity or not verdicts[place].polarity:
                verdicts[place] = second
        return verdicts

    def ask(self, pairs: Sequence[Pair]) -> list[Verdict]:
        """The LLM's verdict on each pair, in order. One with no polarity is N/A, and says why."""
        pairs = _spelled_out(pairs) if self.emoji else pairs
        wording = Wording(self.labels, share_texts=self.strategy == "cascade")
        scope = key_of(self._address, self.name, self.strategy)
        inquiry = Inquiry(self._chat, wording, self._cache, scope, self._check_open)
        tasks = _WAYS[self.strategy](inquiry, list(dict.fromkeys(pairs)))
        deque(ordered_map(self._pool, run_until_capped, tasks, 2 * self._parallel), maxlen=0)
        verdicts = [inquiry.verdicts.get(pair, CAPPED) for pair in pairs]
        unanswered = sum(verdict.polarity is None for verdict in verdicts)
        self._chat.ledger.add(asked=len(verdicts), unanswered=unanswered, capped=verdicts.count(CAPPED))
        if self.dry_run:
            return [Verdict(unjudged="a dry run") for _ in verdicts]
        return [verdict._replace(by=self.name) if verdict.polarity else verdict for verdict in verdicts]

    def _check_open(self) -> None:
        if any(closed.is_set() for closed in self._closed):
            raise ModelError("this LLM has been closed; make a new one")


def _require(holds: bool, message: str) -> None:
    if not holds:
        raise InputError(message)


def _known(strategy: str) -> str:
    _require(strategy in STRATEGIES, f"{strategy!r} is not a strategy; choose from {', '.join(STRATEGIES)}")
    return strategy


def _spelled_out(pairs: Sequence[Pair]) -> list[Pair]:
    with needs_extra("llm"):
        from emoji import demojize

    spell = memoized(demojize)
    return [pair.reworded(spell) for pair in pairs]
