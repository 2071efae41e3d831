import json
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from rejoinder.server.web.turns import Turns
from tests.live.helpers import eventually
from tests.server.helpers import document

PAIR = {"pairs": [{"parent": "Cars should be banned.", "reply": "No."}]}


def test_a_full_queue_answers_429_but_takes_corrections(start, model, story):
    app = start(queue=2)
    id = app.ready(app.upload(document(1, "earlier")))["id"]
    eventually(lambda: app.ask("GET", "/health")["jobs"] == 0)
    model.go.clear()
    waiting = [app.upload(document(2, name)) for name in "ab"]
    for response in (
        app.post("/uploads", content=json.dumps(document(2))),
        app.post("/threads", json={"url": story.link}),
        app.post("/pairs", json=PAIR),
    ):
        assert (response.status_code, response.headers["retry-after"]) == (429, "2")
    app.correct(id, "polarity", post="1", polarity="neutral")
    model.go.set()
    assert [app.ready(it)["posts"] for it in waiting] == [3, 3]
    eventually(lambda: app.ask("GET", "/health")["jobs"] == 0)
    assert app.ask("GET", "/threads")["total"] == 3


def test_small_work_passes_a_large_job(app, model):
    large = app.upload(document(1000))
    eventually(lambda: model.posts)
    app.ask("POST", "/pairs", json=PAIR)
    app.ready(app.upload(document(12, "small")))
    assert app.ask("GET", f"/threads/{large}")["state"] in ("queued", "mining")
    app.ask("DELETE", f"/threads/{large}")
    eventually(lambda: app.ask("GET", "/health")["jobs"] == 0)
    assert len(model.posts) < 1000


def test_work_stops_when_its_client_has_gone(app, model):
    with pytest.raises(httpx.ReadTimeout):
        app.post("/pairs", json={"pairs": PAIR["pairs"] * 10_000}, timeout=httpx.Timeout(30, read=0.5))
    eventually(lambda: model.posts)
    eventually(lambda: app.ask("GET", "/health")["jobs"] == 0)
    assert len(model.posts) < 10_000


def test_twenty_clients_all_get_their_own_result(app):
    def client(number):
        id = app.upload(document(2, f"t{number}"))
        app.ready(id)
        app.correct(id, "polarity", post="1", polarity="neutral")
        thread = app.thread(id)
        return thread.id, thread.posts[1].by

    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(client, range(20))) == [(f"t{number}", "person") for number in range(20)]


def test_the_smallest_go_first_and_the_oldest_never_starves(monkeypatch):
    monkeypatch.setattr("rejoinder.server.web.turns.LONGEST_PAUSE", 0)
    turns = Turns()
    with turns.taking(5000) as oldest, turns.taking(900) as large:
        assert turns.wait(large)
        with turns.taking(60) as third, turns.taking(40) as second, turns.taking(20) as first:
            assert [turns.wait(turn) for turn in (oldest, large, third, second, first)] == [
                True,
                False,
                False,
                True,
                True,
            ]
        assert turns.wait(large)
