"""Opening what the transformers library saved."""

from pathlib import Path
from typing import Any

from transformers.utils.logging import disable_progress_bar


def from_pretrained(kind: Any, name: str | Path, **options: Any) -> Any:
    """`kind.from_pretrained(name)`, with no progress bar then or when the model is saved."""
    disable_progress_bar()  # type: ignore[no-untyped-call]
    return kind.from_pretrained(name, **options)
