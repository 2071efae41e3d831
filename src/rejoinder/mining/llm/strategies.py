"""The ways of asking about a list of pairs: one by one, as a conversation, or in batches."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from rejoinder.mining.llm import tokens
from rejoinder.mining.llm.answers import Answer
from rejoinder.mining.llm.cache import AnswerCache, key_of
from rejoinder.mining.llm.chat import Chat
from rejoinder.mining.llm.pairs import Pair
from rejoinder.mining.llm.prompts import Prompt, Wording
from rejoinder.mining.llm.server import TooLong
from rejoinder.mining.llm.usage import CapReached
from rejoinder.mining.protocols import Verdict
from rejoinder.thread import Polarity

MAX_BATCH = 50
ROUNDS = 3

UNUSABLE = Verdict(unjudged="the LLM gave no usable answer")
REFUSED = Verdict(unjudged="the LLM refused to answer")
TOO_LONG = Verdict(unjudged="too long for the LLM's context")
CAPPED = Verdict(unjudged="the token cap was reached")

Task = Callable[[], None]

_SAMPLE = Pair("", "")
# A pair's id and keys in a batch, and its line in the answer.
_TOKENS_PER_PAIR = 36


class Inquiry:
    """The asking about one list of distinct pairs. Each strategy gives tasks that can run side by side."""

    def __init__(
        self, chat: Chat, wording: Wording, cache: AnswerCache, scope: str, check_wanted: Callable[[], None]
    ) -> None:
        self.chat = chat
        self.wording = wording
        self.cache = cache
        self.check_wanted = check_wanted
        self.verdicts: dict[Pair, Verdict] = {}
        # A change of wording must not find the old answers.
        self._scope = key_of(scope, wording.single(_SAMPLE), wording.batch([_SAMPLE], {})[0])

    def one_by_one(self, pairs: Sequence[Pair]) -> Iterator[Task]:
        return (partial(self._ask_alone, pair) for pair in pairs if not self._recall(pair, self._key(pair)))

    def as_conversation(self, pairs: Sequence[Pair]) -> Iterator[Task]:
        yield partial(self._converse, pairs)

    def in_batches(self, pairs: Sequence[Pair]) -> Iterator[Task]:
        new = [pair for pair in pairs if not self._recall(pair, self._key(pair))]
        return (partial(self._ask_together, batch) for batch in self._packed(new))

    def _ask_alone(self, pair: Pair) -> None:
        def prompts() -> Iterator[Prompt]:
            for kept in range(len(pair.context), 0, -1):
                if self._fits(prompt := self.wording.single(pair._replace(context=pair.context[:kept]))):
                    yield prompt
            yield self.wording.single(pair._replace(context=()))

        self._ask_first_that_fits(pair, self._key(pair), prompts())

    def _converse(self, pairs: Sequence[Pair]) -> None:
        earlier: deque[tuple[Pair, Polarity]] = deque()
        sizes: deque[int] = deque()

        def forget_oldest() -> None:
            # Half goes at once, so that the next prompts start alike and the server's own cache serves them.
            for _ in range((len(earlier) + 1) // 2):
                earlier.popleft()
                sizes.popleft()

        def prompts(pair: Pair) -> Iterator[Prompt]:
            while earlier:
                yield self.wording.single(pair, earlier)
                forget_oldest()
            yield self.wording.single(pair)

        key = self._scope
        for pair in pairs:
            key = key_of(key, pair)
            room = self.chat.budget - tokens.needed(self.wording.single(pair))
            while earlier and sum(sizes) > room:
                forget_oldest()
            if not self._recall(pair, key):
                self._ask_first_that_fits(pair, key, prompts(pair))
            if label := self.verdicts[pair].polarity:
                earlier.append((pair, label))
                sizes.append(tokens.estimate(self.wording.exchange(pair, label)))

    def _ask_first_that_fits(self, pair: Pair, key: str, prompts: Iterator[Prompt]) -> None:
        for prompt in prompts:
            with suppress(TooLong):
                answer = self._ask(prompt)
                verdict = REFUSED if answer.refused else answer.verdict(self.wording.labels) or UNUSABLE
                self._keep(pair, key, verdict, answer.cost)
                return
        self.verdicts[pair] = TOO_LONG

    def _packed(self, pairs: Sequence[Pair]) -> Iterator[list[Pair]]:
        frame = tokens.needed(self.wording.batch([], {})[0])
        batch: list[Pair] = []
        sent: set[str] = set()
        size = frame
        for pair in pairs:
            costs = {text: tokens.in_text(text) for text in (pair.claim, pair.premise)}
            extra = _TOKENS_PER_PAIR + sum(costs[text] for text in (pair.claim, pair.premise) if text not in sent)
            if batch and (len(batch) == MAX_BATCH or size + extra > self.chat.budget):
                yield batch
                batch, sent, size, extra = [], set(), frame, _TOKENS_PER_PAIR + sum(costs.values())
            batch.append(pair)
            size += extra
            if self.wording.share_texts:
                sent |= costs.keys()
        if batch:
            yield batch

    def _ask_together(self, pairs: list[Pair]) -> None:
        costs: Counter[Pair] = Counter()
        waiting = [(pairs, ROUNDS)]
        while waiting:
            batch, rounds = waiting.pop()
            answered = {pair: label for pair in batch if (label := self.verdicts.get(pair, UNUSABLE).polarity)}
            prompt, wanted = self.wording.batch(batch, answered)
            failure = self._ask_batch(prompt, wanted, costs) if len(batch) == 1 or self._fits(prompt) else TOO_LONG
            missing = [pair for pair in wanted.values() if pair not in self.verdicts]
            if failure is UNUSABLE:
                rounds -= 1
            if rounds and 0 < len(missing) < len(wanted):
                waiting.append((batch, rounds))
            elif rounds and missing and len(batch) > 1:
                # The same prompt would fail again. Halves get past one post that is too long or is refused.
                middle = len(missing) // 2
                waiting += [(half, rounds) for half in (missing[middle:], missing[:middle]) if half]
            else:
                for pair in missing:
                    self._keep(pair, self._key(pair), failure, costs[pair])

    def _ask_batch(self, prompt: Prompt, wanted: dict[str, Pair], costs: Counter[Pair]) -> Verdict:
        """Keep the usable answers, and return the reason why any others are missing."""
        try:
            answer = self._ask(prompt)
        except TooLong:
            return TOO_LONG
        share, rest = divmod(answer.cost, len(wanted))
        costs.update({pair: share + (place < rest) for place, pair in enumerate(wanted.values())})
        for id, verdict in answer.verdicts(wanted, self.wording.labels).items():
            self._keep(wanted[id], self._key(wanted[id]), verdict, costs[wanted[id]])
        return REFUSED if answer.refused else UNUSABLE

    def _ask(self, prompt: Prompt) -> Answer:
        self.check_wanted()
        return self.chat.ask(prompt)

    def _fits(self, prompt: Prompt) -> bool:
        return tokens.needed(prompt) <= self.chat.budget

    def _key(self, pair: Pair) -> str:
        return key_of(self._scope, pair)

    def _recall(self, pair: Pair, key: str) -> bool:
        found = self.cache.get(key)
        # The first release stored failures too.
        if not (found and (verdict := Verdict(*found.value)).polarity):
            return False
        self.verdicts[pair] = verdict
        self.chat.ledger.add(cached=1, cached_tokens=found.tokens)
        return True

    def _keep(self, pair: Pair, key: str, verdict: Verdict, cost: int) -> None:
        self.verdicts[pair] = verdict
        # A dry run's answers are made up, and a failure may pass with another window, setting or day.
        if self.chat.server and verdict.polarity:
            self.cache.put(key, verdict, cost)


def run_until_capped(task: Task) -> None:
    with suppress(CapReached):
        task()
