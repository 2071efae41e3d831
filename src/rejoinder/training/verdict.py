"""Whether a trained model is worse than the shipped one on the user's dev set."""

from collections.abc import Iterator
from pathlib import Path

from rejoinder.errors import InputError
from rejoinder.evaluation.comparison import Report, compare
from rejoinder.evaluation.systems import Mining
from rejoinder.evaluation.truth import can_be_scored
from rejoinder.mining.loading import load_model
from rejoinder.training.job import Corpora

_SCORES = {
    "polarity_f1": "polarity macro-F1",
    "polarity_accuracy": "polarity accuracy",
    "span_f1": "span F1",
    "graph_f1": "graph F1",
    "stance_f1": "stance F1",
}
_SHIPPED, _TRAINED = "the shipped model", "the trained model"


def verdict(folder: Path, dev: Corpora) -> Iterator[str]:
    """Lines that compare the model in the folder with the shipped one. The last says whether to use it."""
    use = f"Use it with --model {folder}"
    if not (dev := {source: threads for source, threads in dev.items() if any(map(can_be_scored, threads))}):
        yield f"It may be worse than the shipped model: with no --dev, that was not measured. {use}"
        return
    systems = {_SHIPPED: Mining(load_model()), _TRAINED: Mining(load_model(folder))}
    try:
        report = compare(dev, systems)
    except InputError as error:
        yield f"It could not be compared with the shipped model ({error}). {use}"
        return
    worse = []
    for source, section in report["sources"].items():
        before, after = (section["systems"][name]["scores"] for name in systems)
        scores = [(words, before[name], after[name]) for name, words in _SCORES.items() if name in before]
        changes = ", ".join(f"{words} {old} -> {new}" for words, old, new in scores)
        yield f"Shipped -> trained on {source}: {changes}{_chance(section)}"
        if fallen := [words for words, old, new in scores if new < old]:
            worse.append(f"{source} ({', '.join(fallen)})")
    if worse:
        yield (
            f"Warning: it is WORSE than the shipped model on {' and '.join(worse)}. "
            "Keep the shipped model, or train on more labels."
        )
    else:
        yield f"It is no worse than the shipped model on --dev, which it was also calibrated on. {use}"


def _chance(section: Report) -> str:
    if not section["mcnemar"]:
        return ""
    test = section["mcnemar"][0]["all"]
    won, lost = test["only_second_right"], test["only_first_right"]
    doubt = "more than chance" if test["significant"] else "within chance"
    return f"; of {section['replies']:,} replies it gains {won:,} and loses {lost:,}, which is {doubt}"
