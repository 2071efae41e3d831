import json

import pytest

from rejoinder.sources.fetch import client
from tests.platforms import Platforms


@pytest.fixture
def platforms(monkeypatch):
    """Every platform on a loopback server, with the variables that lead there and with short waits between retries."""
    monkeypatch.setattr(client, "FIRST_BACKOFF", 0.001)
    monkeypatch.delenv("MASTODON_TOKEN", raising=False)
    monkeypatch.delenv("GITHUB_TOKEN", raising=False)
    with Platforms() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def saved(tmp_path):
    """Saves text, bytes, or a list of records as JSON lines, and gives the path."""

    def save(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True, parents=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
