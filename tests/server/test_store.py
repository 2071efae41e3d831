import signal
import sqlite3
import threading
from contextlib import closing, suppress
from itertools import cycle

import httpx
import pytest

from rejoinder.errors import InputError
from rejoinder.server.settings import Settings
from rejoinder.server.web.problems import StoreError
from rejoinder.server.web.running import listen
from rejoinder.server.web.store import VERSION, Store
from tests.live.helpers import PATIENCE, eventually
from tests.server.helpers import document, serve_command


def test_kill_9_loses_no_acknowledged_correction(tmp_path):
    path = tmp_path / "library.sqlite"
    acknowledged = []

    def keep_correcting(app, id):
        with suppress(httpx.TransportError):
            for post, polarity in zip(cycle("12345"), cycle(["support", "attack", "neutral"])):
                acknowledged.append(app.correct(id, "polarity", post=post, polarity=polarity))

    for round in range(1, 3):
        with serve_command("--library", path) as app:
            id = app.ready(app.upload(document(5)))["id"]
            interrupted = app.upload(document(25, f"round {round}"))
            corrector = threading.Thread(target=keep_correcting, args=(app, id))
            corrector.start()
            eventually(lambda: len(acknowledged) >= 12 * round)  # noqa: B023
            app.process.send_signal(signal.SIGKILL)
            corrector.join()

    with serve_command("--library", path) as app:
        stored = app.ask("GET", f"/threads/{id}/corrections")
        assert set(acknowledged) <= {made["id"] for made in stored}
        latest = {made["post"]: made["change"].split()[0] for made in stored}
        assert {post.id: post.polarity for post in app.thread(id).posts if post.by == "person"} == latest
        assert app.ready(interrupted)["replies"]
        with app.events(id) as events:
            app.process.terminate()
            list(events)
        assert (app.process.wait(PATIENCE), app.process.stderr.read()) == (0, "")
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        assert db.execute("PRAGMA user_version").fetchone() == (VERSION,)
    assert path.stat().st_mode & 0o077 == 0


def test_a_file_that_is_not_this_library_is_left_alone(tmp_path):
    newer, foreign, text = (tmp_path / name for name in ("newer", "foreign", "text"))
    Store(newer).close()
    for path, statement in [(newer, f"PRAGMA user_version = {VERSION + 1}"), (foreign, "CREATE TABLE notes (text)")]:
        with closing(sqlite3.connect(path)) as db:
            db.execute(statement)
    text.write_text("Notes, not a database.\n" * 20)
    for path, words in [(newer, "upgrade Rejoinder"), (foreign, "another program's"), (text, "not a database")]:
        before = path.read_bytes()
        with pytest.raises(StoreError, match=words):
            Store(path)
        assert path.read_bytes() == before


def test_two_servers_cannot_share_a_library_or_a_port(app):
    with pytest.raises(StoreError, match="another server has"):
        Store(Settings().library_path)
    with pytest.raises(InputError, match="choose another --host or --port"):
        listen(Settings(port=app.base_url.port))
