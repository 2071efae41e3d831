"""The figures of docs/llm.md. Run it from the checkout: python -m benchmarks.llm $DATA --baseline DIR

LLM answers and the local model's labels are cached, so a rerun only pays for what has changed.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import click
import numpy as np

from benchmarks.llm_study.partial_threads import sample
from rejoinder import Miner, Post, Thread, Tree, read, write
from rejoinder.evaluation import blind, score
from rejoinder.evaluation.comparison import compare
from rejoinder.evaluation.systems import Mining, Run, System
from rejoinder.files import home
from rejoinder.mining.labelling import set_verdict
from rejoinder.mining.llm import LLM, STRATEGIES
from rejoinder.mining.llm.cascade import THRESHOLDS, among, confidence
from rejoinder.mining.loading import load_model
from rejoinder.mining.protocols import Verdict
from rejoinder.thread import POLARITIES
from tests.llm.llama_server import find_program, gguf_file, serving

SAMPLED = ("reddit", "x", "wikitalk")
PAIRS_EACH = 67
LABELLED_BY_PEOPLE = ("reddit", "x", "forums", "wikitalk")
# Real threads are harder than the dev pairs, so this leaves room under a third of the tokens.
UNSURE_SHARE = 0.2
# Cached answers belong to a server's address, so the port must be the same on every run.
PORT = 18360


class Predictions:
    """Another system's labels for the corpora's pairs, found by their texts."""

    def __init__(self, path: Path) -> None:
        self.verdicts = {(pair.posts[0].text, pair.posts[1].text): verdict_of(pair.posts[1]) for pair in read(path)}

    def run(self, gold: Sequence[Thread]) -> Run:
        threads = [blind(thread) for thread in gold]
        for tree in map(Tree, threads):
            for post in tree.thread.posts[1:]:
                set_verdict(post, self.verdicts[tree.posts[post.parent].text, post.text])
        return Run(threads)


class AlwaysRight:
    """The cascade with an LLM that never errs."""

    def __init__(self, mined: Sequence[Thread]) -> None:
        self.mined = mined

    def run(self, gold: Sequence[Thread]) -> Run:
        threads = [thread.model_copy(deep=True) for thread in self.mined]
        for true, thread in zip(gold, threads, strict=True):
            for truth, post in zip(true.posts, thread.posts, strict=True):
                if is_unsure(post):
                    set_verdict(post, Verdict(truth.polarity, by="oracle"))
        return Run(threads)


def verdict_of(post: Post) -> Verdict:
    return Verdict(post.polarity, post.scores, post.by, post.unjudged)


def is_unsure(post: Post) -> bool:
    return post.polarity is not None and confidence(verdict_of(post)) < THRESHOLDS[3]


def judged(threads: Sequence[Thread]) -> list[Post]:
    return [post for thread in threads for post in thread.posts if post.polarity]


def labelled(miner: Miner, path: Path) -> list[Thread]:
    kept = home("cache") / "benchmarks" / f"{miner.model.hash}.{path.name}"
    if not kept.exists():
        write(miner.pipe(map(blind, read(path))), kept)
    return list(read(kept))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def choose_thresholds(data: Path, miner: Miner) -> None:
    files = [data / "polarity" / f"{name}.dev.jsonl.gz" for name in LABELLED_BY_PEOPLE]
    replies = judged([thread for path in files for thread in labelled(miner, path)])
    heading("Labels", f"Score that {UNSURE_SHARE:.0%} of {len(replies):,} dev replies are below", "In cascade.py")
    for labels in (POLARITIES, POLARITIES[:2]):
        scores = [confidence(among(labels, verdict_of(post))) for post in replies]
        row(len(labels), f"{np.quantile(scores, UNSURE_SHARE):.2f}", THRESHOLDS[len(labels)])


def count_tokens(data: Path, miner: Miner) -> None:
    threads = labelled(miner, data / "bench" / "hn.jsonl.gz")
    usages = {}
    for strategy in STRATEGIES:
        llm = LLM("any", strategy=strategy, dry_run=True, cache=False)
        for thread in threads:
            llm.reconsider(Tree(thread), judged([thread]))
        usages[strategy] = llm.usage
    heading("Strategy", "Replies sent", "Requests", "Tokens", "Against batched")
    for strategy, used in usages.items():
        share = used.tokens / usages["batched"].tokens
        row(strategy, f"{used.asked:,}", f"{used.requests:,}", f"{used.tokens:,}", f"{share:.0%}")


def bound_cascade(data: Path, miner: Miner) -> None:
    heading("Test set", "Replies sent", "Accuracy of the default model", "Upper bound of the cascade")
    for name in LABELLED_BY_PEOPLE:
        path = data / "polarity" / f"{name}.test.jsonl.gz"
        gold, mined = list(read(path)), labelled(miner, path)
        accuracies = [score(gold, run)["polarity_accuracy"] for run in (mined, AlwaysRight(mined).run(gold).threads)]
        row(name, f"{sum(map(is_unsure, judged(mined))) / len(gold):.0%}", *accuracies)


def compare_systems(data: Path, miner: Miner, baseline: Path | None, name: str, url: str) -> None:
    gold = [thread for each in SAMPLED for thread in sample(data / "polarity" / f"{each}.test.jsonl.gz", PAIRS_EACH)]
    systems: dict[str, System] = {"default model": Mining(miner.model)}
    if baseline:
        systems["distilroberta baseline"] = Mining(load_model(baseline)) if baseline.is_dir() else Predictions(baseline)
    for strategy in (*STRATEGIES[1:], STRATEGIES[0]):
        systems[strategy] = Mining(miner.model, LLM(name, base_url=url, strategy=strategy, parallel=1))
    systems["cascade, upper bound"] = AlwaysRight(list(miner.pipe(map(blind, gold))))
    report = compare({"sample": gold}, systems)["pooled"]
    chance = {
        test["second"]: f"{test['all']['p']:.2g}" for test in report["mcnemar"] if test["first"] == "default model"
    }

    truth = Counter(post.polarity for post in judged(gold))
    print(f"\n{name}; {report['replies']} pairs in {report['threads']} partial threads; {dict(truth)}")
    heading("System", "Accuracy", "Macro-F1", "Precision", "Recall", "N/A", "Tokens", "McNemar's p")
    for system, result in report["systems"].items():
        scores = [result["scores"][f"polarity_{kind}"] for kind in ("accuracy", "f1", "precision", "recall", "na")]
        row(system, *scores, f"{result['tokens']:,}" if result["tokens"] else "", chance.get(system, ""))


PARTS = {"threshold": choose_thresholds, "tokens": count_tokens, "bound": bound_cascade}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--part", "parts", type=click.Choice([*PARTS, "table"]), multiple=True, help="By default all.")
@click.option("--baseline", type=click.Path(exists=True, path_type=Path), help="A model folder, or its mined pairs.")
@click.option("--llm", default="HuggingFaceTB/SmolLM2-360M-Instruct", show_default=True)
@click.option("--base-url", help="A running server. By default llama.cpp is started, with a SmolLM2 from the hub.")
def main(data: Path, parts: tuple[str, ...], baseline: Path | None, llm: str, base_url: str | None) -> None:
    miner = Miner(layers=["polarity"])
    for part in parts or (*PARTS, "table"):
        if part in PARTS:
            PARTS[part](data, miner)
            continue
        with ExitStack() as stack:
            url = base_url or stack.enter_context(serving(find_program(), gguf_file(llm), port=PORT))
            compare_systems(data, miner, baseline, llm if base_url else Path(llm).name, url)


if __name__ == "__main__":
    main()
