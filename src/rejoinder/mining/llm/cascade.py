"""Which of the local model's labels need a second opinion."""

from collections.abc import Sequence

from rejoinder.mining.protocols import Verdict
from rejoinder.thread import Polarity

# By the number of labels. About here a token buys most: `python -m benchmarks.llm $DATA --part threshold`.
THRESHOLDS = {3: 0.52, 2: 0.68}


def among(labels: Sequence[Polarity], verdict: Verdict) -> Verdict:
    """The local model's verdict if only these labels may be given."""
    if verdict.scores and verdict.scores.keys() != set(labels):
        weights = {label: verdict.scores.get(label, 0) for label in labels}
        if total := sum(weights.values()):
            scores = {label: round(weight / total, 4) for label, weight in weights.items()}
            return Verdict(max(scores, key=scores.__getitem__), scores, verdict.by)
    return verdict if verdict.polarity in labels else Verdict()


def confidence(verdict: Verdict) -> float:
    return max(verdict.scores.values()) if verdict.scores else 0.0
