"""Whole threads: themes, sides, tokens, and the overview against a plain summary, from recorded answers.

Each thread's local result is stored as it was when the requests were made, so that they stay the same.
"""

import json
import random
from collections.abc import Sequence
from pathlib import Path

from benchmarks.llm_study.recording import ANSWERS, Recording
from rejoinder import Miner, Thread, read
from rejoinder.evaluation import blind
from rejoinder.insight.close_reading import read_closely
from rejoinder.mining.llm import LLM, Usage
from rejoinder.thread import check
from rejoinder.thread.insight import Insight, Theme
from rejoinder.thread.statements import Statement

THREADS = 8
LONGEST = 50_000
LARGE_WINDOW = 128_000
LOCAL = ANSWERS / "local.jsonl"


def references(data: Path) -> list[Thread]:
    """A random few of those that a model can be handed whole."""
    threads = read(data / "summaries" / "mixed.dev.jsonl.gz")
    short = [thread for thread in threads if sum(len(post.text) for post in thread.posts) < LONGEST]
    return random.Random(0).sample(short, THREADS)


def local_result(gold: Thread) -> Thread:
    """The thread with the parents, polarities, themes and statements that local mining gave it."""
    stored = {row["id"]: row for row in map(json.loads, LOCAL.read_text().splitlines())} if LOCAL.exists() else {}
    thread = blind(gold)
    if gold.id not in stored:
        stored[gold.id] = _mined(thread)
        with LOCAL.open("a") as file:
            print(json.dumps(stored[gold.id], separators=(",", ":")), file=file)
    row = stored[gold.id]
    for post, (parent, polarity) in zip(thread.posts, row["posts"], strict=True):
        post.parent, post.polarity = parent, polarity
    themes = [Theme(name=name, posts=posts, by="rejoinder") for name, posts in row["themes"]]
    statements = [Statement(text=text, by="rejoinder", opening=True) for text in row["statements"]]
    return check(thread.model_copy(update={"insight": Insight(themes=themes, statements=statements)}))


def _mined(thread: Thread) -> dict:
    root, *replies = thread.posts
    for post in replies if thread.flat else ():
        post.parent = root.id
    mined = Miner().mine(thread)
    return {
        "id": thread.id,
        "posts": [(post.parent, post.polarity) for post in mined.posts],
        "themes": [(theme.name, theme.posts) for theme in mined.insight.themes],
        "statements": [statement.text for statement in mined.insight.statements if statement.opening],
    }


def closely_read(
    gold: Sequence[Thread], recording: Recording, *, window: int, given_statements: bool
) -> tuple[list[Thread], Usage]:
    """Threads that still lack an answer come back with a failure."""
    with recording.served(None) as url:
        llm = LLM("recorded", base_url=url, whole_thread=True, context=window, cache=False, parallel=256)
        results = []
        for truth in gold:
            thread = local_result(truth)
            if given_statements:
                thread.insight.statements = [Statement(text=it.text, by="rejoinder") for it in truth.insight.statements]
            results.append(read_closely(thread, llm))
    return results, llm.usage
