import subprocess
import sys
from pathlib import Path

import pytest

import rejoinder


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """No test reads or writes the user's own caches, library or keys."""
    monkeypatch.setenv("REJOINDER_HOME", str(tmp_path / "home"))
    for key in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(key, raising=False)


@pytest.fixture(scope="session")
def corpora():
    """The folder of public corpora and recorded API replies, which is not part of the repository."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public corpora are not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def miner():
    return rejoinder.Miner()


@pytest.fixture
def cli():
    """Runs the command line in a process of its own. No outcome may be a traceback."""

    def run(*args, stdin=b"", **options):
        done = subprocess.run(
            [sys.executable, "-m", "rejoinder", *map(str, args)], input=stdin, capture_output=True, **options
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture
def plain_fit(monkeypatch):
    """Counts sides for a model that can be taken at its word, whatever was fitted for the shipped one."""
    from rejoinder.insight.sides import counting
    from rejoinder.insight.sides.fit import Fit

    posts, people = ([0, 1, 0, 0, 0, 0, 0, 0, 0, 0], [1, 0, 1, 0, 0, 1, 0]), ([0, 1, 0], [1, 0])
    fit = Fit(rounds=[posts], person=people, sided_from=0.5, sure_from=0.95, sided_drift=1, lean_drift=1.3)
    monkeypatch.setattr(counting, "shipped", lambda: fit)
