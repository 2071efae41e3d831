"""Token counts without a tokenizer, since every model has its own."""

import re
from collections.abc import Sequence

from rejoinder.mining.llm.prompts import Message, Prompt

_PER_MESSAGE = 5
_LIKELY_TOKEN = re.compile(r"[A-Za-z]{1,8}|[!-/:-@\[-`{-~]{1,2}|\S")
# Tokenizers first split a text about like this, and then split further.
_PIECE = re.compile(r"[^\w\s]?[^\W\d_]+|\d{1,3}|[^\w\s]+")


def in_text(text: str) -> int:
    """About the count of a small vocabulary on English prose. Large vocabularies need fewer."""
    wide = len(text.encode(errors="replace")) - len(text)
    return len(_LIKELY_TOKEN.findall(text)) + wide // 2


def estimate(messages: Sequence[Message]) -> int:
    return sum(in_text(message["content"]) + _PER_MESSAGE for message in messages)


def needed(prompt: Prompt) -> int:
    """The room that a prompt and its longest answer take in the window."""
    return estimate(prompt.messages) + prompt.answer_tokens


def at_least(messages: Sequence[Message]) -> int:
    """A count that tokenizers do not go much below."""
    return sum(len(_PIECE.findall(message["content"])) for message in messages)
