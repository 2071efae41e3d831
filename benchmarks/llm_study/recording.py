"""A large model's answers to the product's own requests, replayed from a loopback server.

A request that has no answer yet is written out for a model to answer, in a form that shows nothing but the request.
"""

import json
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.llm_study.quoting import by_place, restored
from rejoinder.mining.llm.cache import key_of
from tests.llm.scripted import Reply, error, running

ANSWERS = Path(__file__).parents[2] / "labels" / "llm"
FILE_CHARACTERS = 85_000

Messages = list[dict[str, str]]


def id_of(messages: Messages) -> str:
    """The model's own earlier turns are left out, so that a whole conversation can be asked for at once."""
    return key_of([message for message in messages if message["role"] != "assistant"])[:8]


class Recording:
    """One file of answers, each a line of a request's id, a space and the answer."""

    def __init__(self, name: str, folder: Path = ANSWERS) -> None:
        self.name = name
        self.path = path = folder / f"{name}.txt"
        lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
        self.answers = dict(line.strip().split(maxsplit=1) for line in lines if line.strip())
        self.unanswered: dict[str, Messages] = {}
        self._requests: dict[str, str] = {}

    def answer(self, messages: Messages) -> str | None:
        id = id_of(messages)
        if id not in self.answers:
            self.unanswered[id] = messages
            return None
        self._requests[id] = messages[-1]["content"]
        return restored(self.answers[id], self._requests[id])

    def store(self) -> None:
        """Rewrite the answers that were replayed so that they hold none of the posts' words."""
        for id, request in self._requests.items():
            self.answers[id] = by_place(restored(self.answers[id], request), request)
        self.path.write_text("".join(f"{id} {answer}\n" for id, answer in self.answers.items()), encoding="utf-8")

    @contextmanager
    def served(self, stand_in: Callable[[dict], str | None]) -> Iterator[str]:
        """Yield the base URL. `stand_in` makes up what is missing, or else the request fails."""

        def reply(request: dict) -> Reply:
            if not (content := self.answer(request["messages"]) or stand_in(request)):
                return error(404, "no answer is recorded")
            return Reply(200, {"choices": [{"message": {"content": content}, "finish_reason": "stop"}]})

        with running() as server:
            server.behave = reply
            yield server.url

    def write_unanswered(self, folder: Path) -> None:
        """Write the requests in random order, so that no neighbour lends context. Conversations stay whole."""
        folder = folder / self.name
        folder.mkdir(parents=True, exist_ok=True)
        for old in folder.glob("requests-*.txt"):
            old.unlink()
        conversations = list(self._conversations())
        random.Random(0).shuffle(conversations)
        files: list[str] = []
        shown = None
        for system, turns in sorted(conversations, key=lambda conversation: conversation[0]):
            if not files or len(files[-1]) + len(system) + len(turns) > FILE_CHARACTERS:
                files.append("")
                shown = None
            files[-1] += (
                turns if system == shown else f"##### SYSTEM MESSAGE of the requests below\n{system}\n\n{turns}"
            )
            shown = system
        for number, text in enumerate(files, 1):
            (folder / f"requests-{number}.txt").write_text(text, encoding="utf-8")

    def _conversations(self) -> Iterator[tuple[str, str]]:
        found: dict[str, list[str]] = {}
        for id, messages in self.unanswered.items():
            if (earlier := id_of(messages[:-2])) in found:
                found[id] = found.pop(earlier)
                found[id].append(f"=== REQUEST {id} (goes on from the one above and your answer to it)\n")
            else:
                found[id] = [messages[0]["content"], f"=== REQUEST {id}\n"]
            found[id].append(f"{messages[-1]['content']}\n\n")
        return ((system, "".join(turns)) for system, *turns in found.values())


def any_labels(request: dict) -> str:
    """A stand-in for a request about polarity."""
    schema = request.get("response_format", {}).get("json_schema", {}).get("schema")
    return json.dumps(dict.fromkeys(schema["required"], "neutral")) if schema else "neutral"
