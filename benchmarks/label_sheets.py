"""Time fine-tuning on sheets of 200 and 1,000 labels, and measure the gain on held-out labels.

    python benchmarks/label_sheets.py $DATA/polarity/createdebate.train.jsonl.gz --out results

Name a corpus whose labels the shipped model did not learn. createdebate is the only such English one with enough
labels: the model card lists its text among the unlabelled threads, and its labels as unused. They follow from the sides
that posters chose, so they are noisy and never neutral. Merely ceasing to say neutral raises macro-F1, so the fair
figure is the accuracy of support against attack.

The sheets, the dev set and the held-out labels share no conversation. Each time is that of the whole `rejoinder train`
command, with its check against the shipped model.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import rejoinder
from rejoinder.evaluation import split
from rejoinder.evaluation.comparison import compare
from rejoinder.evaluation.splits import sample
from rejoinder.evaluation.systems import Mining
from rejoinder.evaluation.truth import group_of, true_replies
from rejoinder.export.tables.spreadsheets import lines
from rejoinder.mining.loading import load_model
from rejoinder.thread import Thread, Tree

SCORES = {"polarity_binary": "Support against attack", "polarity_f1": "Macro-F1"}


def write_sheet(threads: list[Thread], size: int, path: Path) -> Path:
    rows = [
        (group_of(thread), thread.title, parent.text, post.text, post.polarity)
        for thread in sample(threads, len(threads))
        for post in true_replies(thread)
        if (parent := Tree(thread).parent(post)) and parent.text.strip() and post.text.strip()
    ]
    if len(rows) < size:
        sys.exit(f"{path.name} needs {size:,} labels, and its part of the corpus has {len(rows):,}")
    header = "group", "title", "parent_text", "reply_text", "label"
    path.write_text(lines([header, *rows[:size]]), encoding="utf-8", newline="")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--out", type=Path, required=True, help="A new folder for the sheets and the models.")
    parser.add_argument("--sizes", type=int, nargs="*", default=[200, 1000])
    parser.add_argument("--dev", type=int, default=100)
    parser.add_argument("--held-out", type=int, default=1000)
    options = parser.parse_args()
    # In a used folder, training would resume from its checkpoints and seem quick.
    options.out.mkdir(parents=True)
    parts = split(rejoinder.read(options.corpus))
    dev = write_sheet(parts["dev"], options.dev, options.out / "dev.csv")
    held_out = write_sheet(parts["test"], options.held_out, options.out / "held-out.csv")
    systems, seconds = {"0": Mining(load_model())}, {}
    for size in options.sizes:
        sheet, model = write_sheet(parts["train"], size, options.out / f"{size}.csv"), options.out / f"model-{size}"
        began = time.perf_counter()
        words = ["train", sheet, "--dev", dev, "--device", "cpu", "-o", model]
        subprocess.run([sys.executable, "-m", "rejoinder", *words], check=True)
        seconds[str(size)] = f"{time.perf_counter() - began:.0f}"
        systems[str(size)] = Mining(load_model(model))
    report = compare({"held-out": rejoinder.read(held_out)}, systems)["pooled"]
    tests = {test["second"]: test["support_attack"] for test in report["mcnemar"] if test["first"] == "0"}
    print(f"{report['replies']:,} held-out labels from {report['groups']:,} conversations\n")
    print(f"| Labels | Seconds | {' | '.join(SCORES.values())} | McNemar's p, on sides |\n|---|---|---|---|---|")
    for name, result in report["systems"].items():
        cells = [f"{result['scores'][score]} {list(result['intervals'].get(score, ()))}" for score in SCORES]
        chance = f"{tests[name]['p']:.2g}" if name in tests else ""
        print(f"| {name} | {seconds.get(name, '')} | {' | '.join(cells)} | {chance} |")


if __name__ == "__main__":
    main()
