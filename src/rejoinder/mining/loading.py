"""Opening a model folder, whichever recipe made it."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from importlib import import_module
from pathlib import Path

from rejoinder.errors import InputError, ModelError, RejoinderError
from rejoinder.extras import needs_extra
from rejoinder.files import replacing
from rejoinder.mining.protocols import Model
from rejoinder.mining.recipes import RECIPES

SHIPPED = Path(__file__).parent / "default" / "weights"
MANIFEST = "model.json"
VERSION = 3


def load_model(folder: str | Path | None = None, device: str = "cpu") -> Model:
    """The model in a folder that `rejoinder train` made, or the shipped one."""
    if folder == "":
        raise ModelError("the model's path is empty; name a folder made by `rejoinder train`")
    if device not in ("cpu", "cuda"):
        raise InputError(f"{device!r} is not a device; choose cpu or cuda")
    folder = Path(folder or SHIPPED)
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        module, version = RECIPES[manifest["recipe"]].model, manifest["version"]
    except (OSError, ValueError, KeyError, TypeError):
        raise ModelError(f"{folder} has no readable {MANIFEST}; name a folder made by `rejoinder train`") from None
    if version not in range(1, VERSION + 1):
        raise ModelError(f"the model in {folder} has version {version!r}; upgrade Rejoinder to run it")
    with needs_extra("train"):
        recipe = import_module(module)
    try:
        model: Model = recipe.load(folder, manifest, device)
    except RejoinderError:
        raise
    except Exception as error:  # The tokenizers library raises nothing narrower.
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        raise ModelError(f"the model in {folder} is incomplete or damaged ({cause}); copy or train it again") from error
    return model


def model_hash(parts: Iterable[Path], settings: Mapping[str, object]) -> str:
    digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode())
    for part in sorted(parts):
        digest.update(part.read_bytes())
    return digest.hexdigest()[:16]


def remove_manifest(folder: Path) -> None:
    """Do this before rewriting a folder, so that one that is half rewritten cannot pass for a model."""
    (folder / MANIFEST).unlink(missing_ok=True)


def write_manifest(folder: Path, recipe: str, name: str, parts: list[Path], **settings: object) -> None:
    """Mark a folder as a finished model."""
    manifest = {"version": VERSION, "recipe": recipe, "name": name, "hash": model_hash(parts, settings), **settings}
    with replacing(folder / MANIFEST) as draft:
        draft.write_text(json.dumps(manifest, indent=1) + "\n")
