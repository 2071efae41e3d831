"""The kinds of model. Their modules are named, not imported, because most need torch."""

from typing import NamedTuple


class Recipe(NamedTuple):
    model: str
    """A module with `load(folder, manifest, device) -> Model`."""
    training: str
    """A module with `train(job)`."""


RECIPES = {
    "default": Recipe("rejoinder.mining.default.model", "rejoinder.training.default.recipe"),
    "ampersand": Recipe("rejoinder.mining.reference.ampersand.model", "rejoinder.training.reference.ampersand.recipe"),
    "cross-encoder": Recipe("rejoinder.mining.reference.cross_encoder", "rejoinder.training.reference.cross_encoder"),
}
