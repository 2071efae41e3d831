"""The viewer's script and style sheet, joined from their files."""

from functools import cache
from importlib.resources import files

_SCRIPTS = (
    "dom", "model", "labels", "text", "header", "quotes", "filters", "overview", "ballots", "themes", "sides",
    "points", "map-view", "map-paint", "map-legend", "map", "row", "outline", "inspector", "place",
    "address", "viewer",
)  # fmt: skip
_STYLES = ("base", "header", "quotes", "overview", "themes", "sides", "points", "map", "outline", "inspector", "print")


def asset(path: str) -> str:
    return files(__package__).joinpath(path).read_text(encoding="utf-8")


@cache
def viewer_script() -> str:
    """JavaScript that defines one global, `Rejoinder`. Its files share a scope, so they need no imports."""
    body = "\n".join(asset(f"js/{name}.js") for name in _SCRIPTS)
    return f'(() => {{\n"use strict";\n{body}}})();\n'


@cache
def viewer_style() -> str:
    """CSS whose classes and variables all begin with `rj`."""
    return "\n".join(asset(f"css/{name}.css") for name in _STYLES)
