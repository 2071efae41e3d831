"""Any OpenAI-compatible server, for reply polarity by PolArg's strategies or a cascade, and for whole threads."""

from rejoinder.mining.llm.pairs import Neighbour, Pair
from rejoinder.mining.llm.second_opinion import LLM, STRATEGIES
from rejoinder.mining.llm.usage import Usage

__all__ = ["LLM", "STRATEGIES", "Neighbour", "Pair", "Usage"]
