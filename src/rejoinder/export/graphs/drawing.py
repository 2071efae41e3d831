"""SVG and PDF, drawn by Graphviz."""

import re
import subprocess
from collections.abc import Iterable, Iterator

from rejoinder.errors import InputError
from rejoinder.export.formats import Level
from rejoinder.export.graphs.dot import source
from rejoinder.export.graphs.graph import Graph, graphs
from rejoinder.thread import Thread

MAX_NODES = 10_000
MAX_SECONDS = 120
_INSTEAD = "write .html or .graphml, or draw one branch"
# Bounds on the polishing passes, which otherwise take minutes on a large thread.
_EFFORT = ["-Gnslimit=2", "-Gmclimit=0.5"]


def svg(threads: Iterable[Thread], level: Level) -> bytes:
    return _draw(threads, level, "-Tsvg")


def pdf(threads: Iterable[Thread], level: Level) -> bytes:
    # A PDF page is at most 200 inches a side, so a larger drawing is scaled down.
    drawn = _draw(threads, level, "-Tpdf", "-Gsize=199,199")
    # Blanks of the same length remove the date and keep the file's table of offsets right.
    return re.sub(rb"/CreationDate \(D:[^)]*\)", lambda date: b" " * len(date[0]), drawn)


def _draw(threads: Iterable[Thread], level: Level, *options: str) -> bytes:
    text = "".join(source(_within_limit(graphs(threads, level), level))).encode()
    try:
        done = subprocess.run(["dot", *_EFFORT, *options], input=text, capture_output=True, timeout=MAX_SECONDS)
    except subprocess.TimeoutExpired:
        raise InputError(f"Graphviz did not finish the drawing in {MAX_SECONDS} seconds; {_INSTEAD}") from None
    if done.returncode or not done.stdout:
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0] or f"exit status {done.returncode}"
        raise InputError(f"Graphviz could not make the drawing ({cause}); {_INSTEAD}")
    return done.stdout


def _within_limit(drawn: Iterable[Graph], level: Level) -> Iterator[Graph]:
    nodes = 0
    for graph in drawn:
        nodes += len(graph.nodes)
        if nodes > MAX_NODES:
            raise InputError(f"a drawing holds at most {MAX_NODES:,} {level}s, and there are more; {_INSTEAD}")
        yield graph
