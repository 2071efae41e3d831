"""Whole threads: themes, sides, tokens, and the overview against a plain summary, from recorded answers.

Each thread's local result is stored as it was when the requests were made, so that they stay the same.
"""

import json
import random
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks.llm_study.judging import judge, plain_summary
from benchmarks.llm_study.polarity import danish
from benchmarks.llm_study.quoting import by_place, restored
from benchmarks.llm_study.recording import ANSWERS, Recording, id_of
from benchmarks.llm_study.tables import heading, row
from rejoinder import Miner, Thread, read
from rejoinder.evaluation import blind, score
from rejoinder.insight.close_reading import read_closely
from rejoinder.mining.llm import LLM, Usage, tokens
from rejoinder.text.language import language_of
from rejoinder.thread import check
from rejoinder.thread.insight import Insight, Theme
from rejoinder.thread.statements import Statement

THREADS = 8
LONGEST = 50_000
LARGE_WINDOW = 128_000
# By recording: the window, and whether the reference's statement is given.
SETTINGS = {"whole": (LARGE_WINDOW, False), "statement": (LARGE_WINDOW, True), "small": (4096, True)}
FIGURES = ("theme_f1", "stance_f1", "share_error")
LOCAL = ANSWERS / "local.jsonl"


class Threads:
    def __init__(self, data: Path, recording: Callable[[str], Recording]) -> None:
        self.gold = references(data)
        self.danish = danish(data)
        self.recording = recording

    def table(self) -> None:
        own = sum(tokens.in_text(post.text) for thread in self.gold for post in thread.posts)
        print(f"\n{len(self.gold)} threads; {sum(len(it.posts) for it in self.gold)} posts; {own:,} tokens")
        heading("Window", "Statement", *FIGURES, "Sentences kept", "Requests", "Tokens", "Times the threads' own")
        for name, (window, given) in SETTINGS.items():
            results, used = closely_read(self.gold, self.recording(name), window=window, given_statements=given)
            if not self.recording(name).unanswered:
                scores = score(self.gold, results)
                figures = [scores.get(figure, "") if given or figure == "theme_f1" else "" for figure in FIGURES]
                cost = used.requests, f"{used.tokens:,}", f"{used.tokens / own:.2f}"
                row(f"{window:,}", "given" if given else "proposed", *figures, _kept(results), *cost)

    def overviews(self) -> None:
        ours, foreign = (
            closely_read(threads, self.recording("whole"), window=LARGE_WINDOW, given_statements=False)[0]
            for threads in (self.gold, self.danish)
        )
        plain = [plain_summary(thread, self.recording("plain")) for thread in self.gold]
        if all(plain) and not self.recording("whole").unanswered:
            judge(self.gold, {"overview": list(map(_prose, ours)), "plain summary": plain}, self.recording("judge"))
            print(f"\nDanish overviews: {_kept(foreign)} sentences, in", *(language_of(_prose(it)) for it in foreign))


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
    texts = (restored(text, _opening(thread)) for text in row["statements"])
    statements = [Statement(text=text, by="rejoinder", opening=True) for text in texts]
    return check(thread.model_copy(update={"insight": Insight(themes=themes, statements=statements)}))


def _mined(thread: Thread) -> dict:
    root, *replies = thread.posts
    # A flat thread's parents are part of the reference.
    for post in replies if thread.flat else ():
        post.parent = root.id
    mined = Miner().mine(thread)
    return {
        "id": thread.id,
        "posts": [(post.parent, post.polarity) for post in mined.posts],
        "themes": [(theme.name, theme.posts) for theme in mined.insight.themes],
        "statements": [by_place(it.text, _opening(thread)) for it in mined.insight.statements if it.opening],
    }


def _opening(thread: Thread) -> str:
    return f"{thread.title or ''}\n{thread.posts[0].text}"


def closely_read(
    gold: Sequence[Thread], recording: Recording, *, window: int, given_statements: bool
) -> tuple[list[Thread], Usage]:
    """Threads that still lack an answer come back with a failure."""
    sorting = set()

    def stand_in(request: dict) -> str | None:
        """Lets all of a thread's batches be asked in one round."""
        fields = request["response_format"]["json_schema"]["schema"]["properties"]
        if "sorted" not in fields:
            return None
        sorting.add(id_of(request["messages"]))
        sides = fields.get("sides", {}).get("required", [])
        return json.dumps({"sorted": {"A": []}, "sides": {key: {} for key in sides}})

    with recording.served(stand_in) as url:
        llm = LLM("recorded", base_url=url, whole_thread=True, context=window, cache=False)
        results = []
        for truth in gold:
            thread = local_result(truth)
            if given_statements:
                thread.insight.statements = [Statement(text=it.text, by="rejoinder") for it in truth.insight.statements]
            results.append(read_closely(thread, llm))
    if sorting:
        # What was asked after a made-up answer will not be asked after the real one.
        recording.unanswered = {id: asked for id, asked in recording.unanswered.items() if id in sorting}
    return results, llm.usage


def _prose(thread: Thread) -> str:
    overview = thread.insight.overview
    return " ".join(sentence.text for sentence in overview.sentences) if overview else ""


def _kept(threads: Sequence[Thread]) -> str:
    overviews = [thread.insight.overview for thread in threads if thread.insight.overview]
    kept = sum(len(overview.sentences) for overview in overviews)
    return f"{kept} of {kept + sum(overview.dropped for overview in overviews)}"
