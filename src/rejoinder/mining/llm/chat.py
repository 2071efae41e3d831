"""Getting an answer to a prompt: within the cap and the model's window, in the server's dialect."""

import json
import threading
from typing import Any

from rejoinder.errors import ModelError
from rejoinder.mining.llm import tokens
from rejoinder.mining.llm.answers import Answer
from rejoinder.mining.llm.dialect import Dialect
from rejoinder.mining.llm.prompts import Prompt
from rejoinder.mining.llm.server import Complaint, Counts, Crowded, Server, TooLong
from rejoinder.mining.llm.turns import Turns
from rejoinder.mining.llm.usage import Ledger

# Ollama's default, and so safe anywhere.
DEFAULT_WINDOW = 4096
# OpenAI's older models have less, and say so at no cost.
OPENAI_WINDOW = 32_768
SMALLEST_WINDOW = 512
# While the window is unknown, a pair that cannot be split is tried up to this size.
LONGEST_PAIR = 32_768
THINKING_TOKENS = 4096
_LEAST_THINKING = 128

# Ollama leaves half a window of a prompt that was too long, so at most half of its true count.
_TRUNCATED_BELOW = 0.8
# Links and handles take more tokens than the estimate allows for.
_ESTIMATE_MARGIN = 1.2


class Chat:
    """With no server, this is a dry run: it counts what would be sent and makes up an answer.

    While no window is known, prompts are packed for the `usual` one.
    """

    def __init__(self, server: Server | None, ledger: Ledger, window: int | None, parallel: int, usual: int) -> None:
        self.server = server
        self.ledger = ledger
        self.window = window
        self._wanted = window or usual
        self._dialect = Dialect()
        self._turns = Turns(parallel)
        self._lock = threading.Lock()

    @property
    def budget(self) -> int:
        """The tokens that a prompt and its answer may take, where the prompt can be made shorter."""
        window = self.window
        if window and self._dialect.thinking == "allowed":
            window = max(window - THINKING_TOKENS, window // 2)
        # Half of a small cap leaves room for the schema, so that every run gets some way.
        return min(filter(None, (self._wanted, window, self.ledger.cap and self.ledger.cap // 2)))

    def rehearsal(self) -> "Chat":
        """A dry run that packs prompts as this would, with a ledger of its own."""
        return Chat(None, Ledger(None), self.budget, 1, self.budget)

    def ask(self, prompt: Prompt) -> Answer:
        """Raises `TooLong` or `CapReached` where the caller can go on, and `ModelError` where it cannot."""
        if tokens.at_least(prompt.messages) > (self.window or LONGEST_PAIR):
            raise TooLong
        if self.server is None:
            return self._pretend(prompt)
        cost, most_thinking = 0, THINKING_TOKENS
        while True:
            dialect = self._dialect
            thinking = min(most_thinking, self._spare(prompt)) if dialect.thinking == "allowed" else 0
            try:
                answer = self._send(
                    self.server, prompt._replace(answer_tokens=prompt.answer_tokens + thinking), dialect
                )
            except Complaint as complaint:
                if not self._learn(dialect, dialect.after_complaint(complaint.said, prompt)):
                    raise ModelError(str(complaint)) from None
                continue
            except TooLong as error:
                self._narrow(error.window)
                # vLLM counts the longest possible answer against the window, so less room to think may be enough.
                if min(thinking, self._spare(prompt)) < _LEAST_THINKING:
                    raise
                most_thinking = thinking if self._spare(prompt) < thinking else thinking // 2
                continue
            answer.cost = cost = cost + answer.cost
            if not answer.is_only_thought:
                return answer
            if not self._learn(dialect, dialect.after_only_thinking()):
                return Answer(cut=True, cost=cost)

    def _spare(self, prompt: Prompt) -> int:
        """What the window has left after a prompt and its answer."""
        if self.window is None:
            return THINKING_TOKENS
        return max(0, self.window - round(_ESTIMATE_MARGIN * tokens.estimate(prompt.messages)) - prompt.answer_tokens)

    def _send(self, server: Server, prompt: Prompt, dialect: Dialect) -> Answer:
        expected = tokens.estimate(prompt.messages)
        most = round(_ESTIMATE_MARGIN * expected) + _schema_tokens(prompt) + prompt.answer_tokens
        with self.ledger.reserving(most):
            answer, counts = self._send_in_turn(server, {"messages": prompt.messages, **dialect.parameters(prompt)})
            read = counts.prompt_tokens or expected
            written = counts.completion_tokens or tokens.in_text(answer.text)
            self.ledger.add(requests=1, input_tokens=read, output_tokens=written)
        least = tokens.at_least(prompt.messages)
        if least > SMALLEST_WINDOW / 2 and read < _TRUNCATED_BELOW * least:
            raise TooLong(2 * read)
        answer.cost = read + written
        return answer

    def _send_in_turn(self, server: Server, request: dict[str, Any]) -> tuple[Answer, Counts]:
        while True:
            with self._turns.taken() as at_once:
                try:
                    return server.send(request)
                except Crowded:
                    if at_once == 1:
                        raise
                    self._turns.lower(at_once // 2)

    def _pretend(self, prompt: Prompt) -> Answer:
        text = json.dumps(dict.fromkeys(prompt.schema["required"], "support")) if prompt.schema else "support"
        written = prompt.likely_tokens or tokens.in_text(text)
        self.ledger.add(requests=1, input_tokens=tokens.estimate(prompt.messages), output_tokens=written)
        return Answer(text)

    def _learn(self, tried: Dialect, better: Dialect | None) -> bool:
        with self._lock:
            # Another request may have learned this, and more, in the meantime.
            if better and self._dialect is tried:
                self._dialect = better
        return better is not None

    def _narrow(self, window: int | None) -> None:
        with self._lock:
            if window:
                self.window = max(SMALLEST_WINDOW, min(window, self.window or window))


def _schema_tokens(prompt: Prompt) -> int:
    """Hosted services charge for the schema as input, and local servers do not."""
    return tokens.in_text(json.dumps(prompt.schema)) if prompt.schema else 0
