"""Reply polarity from any OpenAI-compatible server, by PolArg's prompting strategies or as a cascade."""

from rejoinder.mining.llm.pairs import Neighbour, Pair
from rejoinder.mining.llm.second_opinion import LLM, STRATEGIES
from rejoinder.mining.llm.usage import Usage

__all__ = ["LLM", "STRATEGIES", "Neighbour", "Pair", "Usage"]
