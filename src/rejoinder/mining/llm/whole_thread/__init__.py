"""An LLM's reading of a whole thread: an outline, each post's theme and sides, and an overview."""

from rejoinder.mining.llm.whole_thread.reader import Reader

__all__ = ["Reader"]
