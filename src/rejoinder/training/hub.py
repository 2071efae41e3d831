"""Loading base models."""

from typing import Any

from safetensors import SafetensorError

from rejoinder.errors import ModelError
from rejoinder.mining.reference.transformer_files import from_pretrained


def pretrained(kind: Any, name: str, **options: Any) -> Any:
    """`kind.from_pretrained(name)`, with a failure as one line."""
    try:
        return from_pretrained(kind, name, **options)
    except (OSError, ValueError, SafetensorError):
        raise ModelError(f"cannot load {name}; name a whole model folder, or a hub model while online") from None
