"""PolArg's table and the cascade's threshold, from recorded answers."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.llm_study.partial_threads import sample
from benchmarks.llm_study.recording import Recording, any_labels
from benchmarks.llm_study.tables import heading, row
from rejoinder import Miner, Post, Thread, Tree, read, write
from rejoinder.evaluation import blind, score
from rejoinder.evaluation.comparison import compare
from rejoinder.evaluation.systems import Run
from rejoinder.files import home
from rejoinder.mining.labelling import set_verdict
from rejoinder.mining.llm import LLM, STRATEGIES
from rejoinder.mining.llm.cascade import THRESHOLDS, among, confidence
from rejoinder.mining.llm.chat import DEFAULT_WINDOW
from rejoinder.mining.llm.pairs import pairs_in
from rejoinder.mining.protocols import Verdict
from rejoinder.thread import POLARITIES

SAMPLED = ("reddit", "x", "wikitalk")
# Dev has fewer pairs that share a post, so all of them are taken.
PAIRS_EACH = {"dev": 100, "test": 67}
DANISH = ("reddit-8agt1s", "reddit-b2xrgd", "reddit-8k6lcb")
TRIED = (0, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7, 0.8, 0.9, 1.01)

Verdicts = list[dict[str, Verdict]]
"""For each thread, by post id."""


class Given(NamedTuple):
    """A system whose verdicts are known."""

    verdicts: Verdicts
    tokens: int | None = None

    def run(self, gold: Sequence[Thread]) -> Run:
        threads = [blind(thread) for thread in gold]
        for thread, verdicts in zip(threads, self.verdicts, strict=True):
            for post in thread.posts:
                set_verdict(post, verdicts.get(post.id, Verdict()))
        return Run(threads, tokens=self.tokens)


class Polarity:
    def __init__(self, data: Path, recording: Callable[[str], Recording]) -> None:
        self.data = data
        self.recording = recording
        self.miner = Miner(layers=["polarity"])

    def table(self) -> None:
        for split in ("dev", "test"):
            gold = self._pairs(split)
            local = self._local(gold, split)
            systems = {strategy: self._answered(gold, strategy, strategy) for strategy in STRATEGIES}
            if None not in systems.values():
                every = systems.pop("cascade")
                systems |= {"cascade": self._cascade(local, every), "cascade, `--threshold 1`": every}
                self._compare(split, gold, {"default model": Given(_verdicts(local)), **systems})

    def threshold(self) -> None:
        gold = self._pairs("dev")
        if not (every := self._answered(gold, "cascade", "cascade")):
            return
        local = self._local(gold, "dev")
        verdicts = [verdict for thread in _verdicts(local) for verdict in thread.values()]
        binary = sorted(confidence(among(POLARITIES[:2], verdict)) for verdict in verdicts)
        heading("Threshold, on dev", "Replies sent", "Accuracy", "Macro-F1", "Tokens", "As many with `--binary`")
        for threshold in sorted({*TRIED, THRESHOLDS[3]}):
            cascade = self._cascade(local, every, threshold)
            scores = score(gold, cascade.run(gold).threads)
            sent = sum(confidence(verdict) < threshold for verdict in verdicts)
            figures = scores["polarity_accuracy"], scores["polarity_f1"], f"{cascade.tokens:,}"
            row(min(threshold, 1), f"{sent / len(verdicts):.0%}", *figures, f"{[*binary, 1][sent]:.2f}")

    def danish(self) -> None:
        gold = danish(self.data)
        if every := self._answered(gold, "cascade", "danish"):
            local = self._local(gold, "danish")
            neutral = [dict.fromkeys(thread, Verdict("neutral", by="rule")) for thread in _verdicts(local)]
            self._compare("Danish", gold, {"always neutral": Given(neutral), "cascade": self._cascade(local, every)})

    def tokens(self) -> None:
        threads = self._local(list(read(self.data / "bench" / "hn.jsonl.gz")), "hn")
        heading("Strategy", "Replies sent", "Requests", "Tokens")
        for strategy in STRATEGIES:
            used = _dry_run(threads, strategy=strategy).usage
            row(strategy, f"{used.asked:,}", f"{used.requests:,}", f"{used.tokens:,}")

    def _pairs(self, split: str) -> list[Thread]:
        files = (self.data / "polarity" / f"{name}.{split}.jsonl.gz" for name in SAMPLED)
        return [thread for path in files for thread in sample(path, PAIRS_EACH[split])]

    def _local(self, gold: Sequence[Thread], name: str) -> list[Thread]:
        kept = home("cache") / "benchmarks" / f"{self.miner.model.hash}.llm-{name}.jsonl.gz"
        if not kept.exists():
            write(self.miner.pipe(map(blind, gold)), kept)
        return list(read(kept))

    def _answered(self, gold: Sequence[Thread], strategy: str, name: str) -> Given | None:
        """None while answers are missing. The cascade is asked about every reply, to try any threshold."""
        recording = self.recording(name)
        with recording.served(any_labels) as url:
            llm = LLM("recorded", base_url=url, strategy=strategy, context=DEFAULT_WINDOW, cache=False)
            verdicts = []
            for tree in (Tree(blind(thread)) for thread in gold):
                replies = _replies(tree)
                asked = list(pairs_in(tree, replies, with_context=strategy == "contextualized"))
                verdicts.append({reply.id: verdict for reply, verdict in zip(replies, llm.ask(asked), strict=True)})
        return None if recording.unanswered else Given(verdicts, llm.usage.tokens)

    def _cascade(self, local: Sequence[Thread], every: Given, threshold: float = THRESHOLDS[3]) -> Given:
        verdicts = _verdicts(local)
        for own, second in zip(verdicts, every.verdicts, strict=True):
            own |= {id: it for id, it in second.items() if it.polarity and confidence(own[id]) < threshold}
        return Given(verdicts, _dry_run(local, threshold=min(threshold, 1)).usage.tokens)

    def _compare(self, name: str, gold: Sequence[Thread], systems: dict[str, Given]) -> None:
        report = compare({name: gold}, systems)["pooled"]
        chance = {(test["first"], test["second"]): test["all"]["p"] for test in report["mcnemar"]}
        first, *others = systems
        truth = Counter(post.polarity for thread in gold for post in thread.posts if post.polarity)
        print(f"\n{name}: {report['replies']} replies in {report['threads']} threads; {dict(truth)}")
        heading("System", "Accuracy", "Macro-F1", "N/A", "Tokens", f"McNemar's p, against {first}")
        for system, result in report["systems"].items():
            scores = [result["scores"][f"polarity_{kind}"] for kind in ("accuracy", "f1", "na")]
            spent = f"{result['tokens']:,}" if result["tokens"] else ""
            row(system, *scores, spent, f"{chance[first, system]:.2g}" if system in others else "")
        if between := {pair: p for pair, p in chance.items() if set(pair) <= set(STRATEGIES[1:])}:
            print("\nBetween PolArg's four:", "; ".join(f"{a} and {b}, p = {p:.2g}" for (a, b), p in between.items()))


def danish(data: Path) -> list[Thread]:
    return [thread for thread in read(data / "languages" / "danish.dev.jsonl.gz") if thread.id in DANISH]


def _replies(tree: Tree) -> list[Post]:
    return [post for post in tree.walk() if (above := tree.parent(post)) and above.text.strip() and post.text.strip()]


def _verdicts(threads: Sequence[Thread]) -> Verdicts:
    return [
        {it.id: Verdict(it.polarity, it.scores, it.by, it.unjudged) for it in thread.posts if it.parent is not None}
        for thread in threads
    ]


def _dry_run(threads: Sequence[Thread], **options: object) -> LLM:
    llm = LLM("any", dry_run=True, cache=False, context=DEFAULT_WINDOW, **options)
    for tree in map(Tree, threads):
        llm.reconsider(tree, _replies(tree))
    return llm
