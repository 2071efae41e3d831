"""The example notebook runs from its dump to its plot."""

from pathlib import Path

import nbformat
from matplotlib import pyplot

NOTEBOOK = Path(__file__).parents[1] / "examples" / "dump-to-plot.ipynb"


def test_the_notebook_runs(monkeypatch, tmp_path):
    notebook = nbformat.read(NOTEBOOK, 4)
    nbformat.validate(notebook)
    monkeypatch.chdir(NOTEBOOK.parent)
    pyplot.switch_backend("agg")
    monkeypatch.setattr(pyplot, "show", lambda: pyplot.savefig(tmp_path / "plot.png"))
    names = {}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            exec(compile(cell.source, cell.id, "exec"), names)
    assert sum(bar.get_width() for bar in names["left"].patches) == len(names["posts"]) - 2 == 14
    assert len(names["right"].collections[0].get_segments()) == 2
    assert (tmp_path / "plot.png").stat().st_size
