import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from rejoinder import Miner
from rejoinder.server.web.store import VERSION, Store
from tests.server.helpers import serving, structured

RELEASED = Path(__file__).parents[3] / "shared/data/released/74dece6/library.sqlite"


@pytest.mark.skipif(not RELEASED.exists(), reason="needs the released samples")
def test_the_first_releases_library_opens_whole(start, tmp_path):
    path = Path(shutil.copyfile(RELEASED, tmp_path / "library.sqlite"))
    app = start(library=path)
    [listing] = app.ask("GET", "/threads")["threads"]
    id = listing["id"]
    assert (listing["posts"], listing["corrections"], listing["state"]) == (24, 4, "ready")
    history = app.ask("GET", f"/threads/{id}/corrections")
    assert [(it["id"], it["kind"], it["lapsed"]) for it in history] == [
        (number, kind, False) for number, kind in enumerate(["polarity", "branch", "role", "link"], 1)
    ]

    def persons_labels():
        thread = app.thread(id)
        return (
            [(post.id, post.polarity, post.argumentative) for post in thread.posts if post.by == "person"],
            [(unit.id, unit.role) for unit in thread.units if unit.by == "person"],
            [(link.source, link.target) for link in thread.links if link.by == "person"],
        )

    wanted = [("15", "attack", True), ("22", None, False)], [("2:66-117", "claim")], [("6:0-14", "1:67-118")]
    assert persons_labels() == wanted
    app.ask("DELETE", f"/threads/{id}/corrections/4")
    assert persons_labels()[2] == []
    app.ask("POST", f"/threads/{id}/corrections/4/redo")
    assert persons_labels() == wanted


def test_version_1_links_costs_and_uploaded_labels_are_carried_over(miner, tmp_path):
    path, source = tmp_path / "library.sqlite", structured()
    source["posts"][2] |= {"polarity": "neutral", "by": "person"}
    texts = {post["id"]: post["text"] for post in source["posts"]}
    words = {it["id"]: {"unit": it, "text": texts[it["post"]][it["start"] : it["end"]]} for it in source["units"]}
    steps = [("unfair", "loud", "ban"), ("walk", "unfair", None), ("walk", "ban", None)]
    listing = {"id": "t", "title": "T", "revision": 4, "corrections": 3, "note": "Read 21 posts from X, about $0.10."}
    Store(path).close()
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript("ALTER TABLE corrections DROP COLUMN undone; PRAGMA user_version = 1")
        db.execute("INSERT INTO threads VALUES ('t', ?)", [json.dumps(listing)])
        db.execute("INSERT INTO documents VALUES ('t', 'source', ?)", [json.dumps(source)])
        for start, end, old in steps:
            link = {"source": words[start], "target": words[end], "polarity": "support", "replaces": words.get(old)}
            db.execute("INSERT INTO corrections VALUES (NULL, 't', ?)", [json.dumps({"kind": "link"} | link)])

    with serving(Miner(miner.model, keep="links"), library=path) as app:
        assert {(link.source, link.target) for link in app.thread("t").links} == {step[:2] for step in steps}
        assert (app.ready("t")["spent"], app.ready("t")["corrections"]) == (0.1, 4)
        first = app.ask("GET", "/threads/t/corrections")[0]
        assert (first["change"], app.post_of("t", "3").by) == ("neutral", "person")
        app.ask("DELETE", f"/threads/t/corrections/{first['id']}")
        assert app.post_of("t", "3").by != "person"
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (VERSION,)
