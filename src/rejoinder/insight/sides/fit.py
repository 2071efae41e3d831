"""The numbers that `python -m rejoinder.training.sides` fits on labelled threads."""

from functools import cache
from pathlib import Path

from pydantic import BaseModel

from rejoinder.insight.sides.leanings import Weights

SHIPPED = Path(__file__).with_name("fit.json")


class Fit(BaseModel):
    model: str | None = None
    """The hash of the model whose chances it was fitted on."""
    rounds: list[Weights]
    person: Weights
    sided_from: float
    """A post goes on a list from this chance of taking a side."""
    sure_from: float
    """From this chance, a post's side was right nine times in ten."""
    sided_drift: float
    lean_drift: float
    """How far all of a thread's logits are off together, as standard deviations."""


@cache
def shipped() -> Fit:
    return Fit.model_validate_json(SHIPPED.read_bytes())
