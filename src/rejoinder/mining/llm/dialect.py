"""The parameters that a server takes. They are learned from its complaints, since lists of models go stale."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal

from rejoinder.mining.llm.prompts import Prompt

_DISPENSABLE = ("temperature", "seed", "logprobs", "reasoning_effort", "tool_choice")
_ABOUT_SCHEMAS = re.compile(r"response.format|json.schema|structured.output|grammar", re.IGNORECASE)
_ABOUT_TOOLS = re.compile(r"tool|function", re.IGNORECASE)


@dataclass(frozen=True)
class Dialect:
    # Ollama ignores the newer name without a word, while servers that want it reject the older one.
    length_name: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    structure: Literal["schema", "tool", "prompt"] = "schema"
    thinking: Literal["unseen", "off", "allowed"] = "unseen"
    rejected: frozenset[str] = frozenset()

    def parameters(self, prompt: Prompt) -> dict[str, Any]:
        chosen: dict[str, Any] = {self.length_name: prompt.answer_tokens, "temperature": 0, "seed": 0}
        if "logprobs" not in self.rejected and prompt.likely_tokens is None:
            chosen |= {"logprobs": True, "top_logprobs": 10}
        if self.thinking != "unseen":
            chosen["reasoning_effort"] = "none"
        if prompt.schema and self.structure == "schema":
            form = {"name": "labels", "strict": True, "schema": prompt.schema}
            chosen["response_format"] = {"type": "json_schema", "json_schema": form}
        if prompt.schema and self.structure == "tool":
            function = {"name": "labels", "description": "Record the answer.", "parameters": prompt.schema}
            chosen |= {"tools": [{"type": "function", "function": function}], "tool_choice": "required"}
        return {name: value for name, value in chosen.items() if name not in self.rejected}

    def after_complaint(self, complaint: str, prompt: Prompt) -> "Dialect | None":
        """The dialect without what the server complained of, or None if the complaint is about something else."""
        sent = self.parameters(prompt)
        if "output limit was reached" in complaint:
            return self.after_only_thinking()
        if named := {name for name in _DISPENSABLE if name in sent and name in complaint.lower()}:
            return replace(self, rejected=self.rejected | named)
        if "response_format" in sent and _ABOUT_SCHEMAS.search(complaint):
            return replace(self, structure="tool")
        if "tools" in sent and _ABOUT_TOOLS.search(complaint):
            return replace(self, structure="prompt")
        if "max_tokens" in sent and "max_tokens" in complaint:
            return replace(self, length_name="max_completion_tokens")
        return None

    def after_only_thinking(self) -> "Dialect | None":
        """For a model that spent its whole answer on thought: first ask it not to, then give it room."""
        if self.thinking == "allowed":
            return None
        return replace(self, thinking="off" if self.thinking == "unseen" else "allowed")
