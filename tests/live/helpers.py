import threading
import time
from types import SimpleNamespace

import pytest

from rejoinder import Miner

PATIENCE = 90
UNFAIR = "A ban is unfair to older people. Many of them cannot walk far, because the buses stop at six."
AGREED = "I agree, the centre should be for walking. Shops did better in every city that tried it."
BUSES = "That is wrong. The buses run until midnight, so nobody would be stranded."


class Observed:
    """The shipped model. It lists the posts that it has read, and waits at a post while `go` is not set."""

    def __init__(self, model):
        self.name, self.hash, self.reach, self._read = model.name, model.hash, model.reach, model.read
        self.obstacle, self.side = model.obstacle, model.side
        self.posts = []
        self.go = threading.Event()
        self.go.set()
        self.miner = Miner(self, workers=2)

    def read(self, tree, post):
        assert self.go.wait(PATIENCE)
        self.posts.append(post.id)
        return self._read(tree, post)


@pytest.fixture
def model(miner):
    observed = Observed(miner.model)
    yield observed
    observed.go.set()


@pytest.fixture
def story(platforms):
    """A small discussion on the loopback Hacker News."""
    site = platforms.hackernews
    root = site.story("The city should ban cars downtown")
    unfair, agreed = site.comment(root, UNFAIR, "ann"), site.comment(root, AGREED, "bo")
    buses = site.comment(unfair, BUSES, "cy")
    return SimpleNamespace(site=site, link=site.link(root), root=root, unfair=unfair, agreed=agreed, buses=buses)


def eventually(check):
    """Return what `check` gives, once that is true."""
    deadline = time.monotonic() + PATIENCE
    while not (found := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found
