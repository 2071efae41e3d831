import gzip
import json
from pathlib import Path

import pytest

import rejoinder
from rejoinder.export import FORMATS, to_bytes
from rejoinder.files import home
from rejoinder.thread import parse
from tests.live.helpers import UNFAIR, eventually
from tests.platforms import Reply
from tests.server.helpers import document


def test_a_link_gives_what_the_command_line_gives_in_every_format(app, story, miner):
    id = app.add(story.link)
    mined = miner.mine(next(rejoinder.read(story.link)))
    for format in FORMATS.values():
        if format.available and format.name != "pdf":
            response = app.get(f"/threads/{id}/export", params={"to": format.name})
            assert response.content == to_bytes(mined, format.name), format.name
            assert response.headers["content-disposition"] == f'attachment; filename="hn-1001{format.extension}"'
    hidden = app.get(f"/threads/{id}/export", params={"anonymize": True})
    assert "1001" not in hidden.text + hidden.headers["content-disposition"]


def test_labels_arrive_before_the_result(app, model):
    model.go.clear()
    id = app.upload(document(5))
    with app.events(id) as events:
        name, shown = next(events)
        assert (name, len(shown["posts"]), any("polarity" in post for post in shown["posts"])) == ("thread", 6, False)
        model.go.set()
        labelled = set()
        for name, data in events:
            labelled |= {post["id"] for post in data["posts"] if "polarity" in post} if name == "changes" else set()
            if data.get("state") == "ready":
                break
    assert labelled == set("12345")


def test_a_followed_thread_grows_through_an_outage(app, story, platforms, miner, model):
    id = app.add(story.link, follow=True)
    model.posts.clear()
    with app.events(id) as events:
        next(events)
        platforms.fault("/v0/", Reply({}, 404), times=3)
        assert next(data["retry_at"] for _, data in events if data.get("problem"))
        new = str(story.site.comment(story.buses, "Not on Sundays."))
        post = next(post for name, data in events if name == "changes" for post in data["posts"] if post["id"] == new)
    assert post["polarity"]
    assert model.posts == [new]
    assert app.thread(id) == miner.mine(next(rejoinder.read(story.link)))
    assert app.ready(id)["problem"] is None

    assert app.ask("PATCH", f"/threads/{id}", json={"following": False})["following"] is False
    story.site.comment(story.root, "Too late.")
    assert app.ask("PATCH", f"/threads/{id}", json={"following": True})["following"] is True
    eventually(lambda: app.ready(id)["posts"] == 6)


def test_a_restart_takes_up_mining_and_following(server, story, model):
    with server() as app:
        followed = app.add(story.link, follow=True)
        model.go.clear()
        unmined = app.upload(document(3))
    model.go.set()
    story.site.comment(story.root, "While you were away.")
    with server() as app:
        assert app.ready(unmined)["replies"]
        eventually(lambda: app.ready(followed)["posts"] == 5)


def test_a_link_that_fails_says_why_and_can_be_tried_again(app, story, platforms):
    platforms.fault("/v0/", Reply({}, 404))
    id = app.ask("POST", "/threads", json={"url": story.link, "follow": True})["id"]
    listing = app.ready(id, "failed")
    assert ("HTTP 404" in listing["problem"], listing["following"]) == (True, False)
    assert app.get(f"/threads/{id}/export").status_code == 409
    app.ask("POST", f"/threads/{id}/refresh")
    assert app.ready(id)["posts"] == 4


def test_an_upload_adds_each_thread_once_and_names_broken_records(app):
    lines = [json.dumps(document(2, "one")), '{"id": "cut', json.dumps(document(1, "two"))]
    for _ in range(2):
        added = app.ask(
            "POST", "/uploads", params={"name": "a.jsonl.gz"}, content=gzip.compress("\n".join(lines).encode())
        )
        assert [app.ready(listing["id"])["posts"] for listing in added["threads"]] == [3, 2]
        assert "a.jsonl.gz: line 2" in added["problems"][0]
    assert app.ask("GET", "/threads")["total"] == 2
    assert app.ask("GET", "/threads", params={"search": "bicycles"})["total"] == 0


def test_fields_of_ones_own_come_back(app):
    own = json.loads("[" * 220 + "1" + "]" * 220)
    assert app.thread(app.upload(document(1) | {"own": own})).own == own


def test_a_table_can_be_explained(app):
    table = "nr;zu;was\n1;;Café prices must fall.\n2;1;No, they must not.\n".encode("cp1252")
    assert app.post("/uploads?name=a.csv", content=table).status_code == 400
    options = {"name": "a.csv", "encoding": "cp1252", "id_column": "nr", "parent_column": "zu", "text_column": "was"}
    [listing] = app.ask("POST", "/uploads", params=options, content=table)["threads"]
    assert app.thread(listing["id"]).posts[0].text == "Café prices must fall."


@pytest.mark.parametrize("path", ["/uploads", "/mine"])
def test_uploads_have_a_limit_packed_and_unpacked(start, path):
    app = start(max_upload=1)
    large = json.dumps(document(1)).encode() + b" " * 1_100_000
    for body in (large, gzip.compress(large), iter([large])):
        assert app.post(path, content=body, headers={"Connection": "close"}).status_code == 413
    assert app.ask("GET", "/threads")["total"] == 0
    assert app.ask("GET", "/health")["jobs"] == 0


def test_deleting_erases_the_text_and_stops_the_work(app, story):
    id = app.add(story.link, follow=True)
    app.correct(id, "polarity", post=story.unfair, polarity="neutral")
    with app.events(id) as events:
        app.ask("DELETE", f"/threads/{id}")
        list(events)
    assert app.get(f"/threads/{id}").status_code == 404
    assert not any(UNFAIR.encode() in path.read_bytes() for path in Path(home("data")).iterdir())
    assert app.ready(app.add(story.link))["corrections"] == 0


def test_pairs_and_files_are_mined_without_being_kept(app, miner):
    pairs = [("Cars should be banned.", "No, that is unfair."), ("", "Yes.")]
    verdicts = app.ask("POST", "/pairs", json={"pairs": [{"parent": one, "reply": other} for one, other in pairs]})
    assert verdicts["verdicts"] == [verdict._asdict() for verdict in miner.judge(pairs)]
    mined = app.post("/mine?to=jsonl", content=json.dumps(document(2)))
    assert mined.content == to_bytes(miner.mine(parse(document(2))), "jsonl")
    assert app.ask("GET", "/threads")["total"] == 0


def test_bad_requests_get_one_line(app):
    json_type = {"Content-Type": "application/json"}
    for status, words, response in [
        (422, "not JSON", app.post("/pairs", content='{"pairs": []}')),
        (422, "not JSON", app.post("/pairs", content="{", headers=json_type)),
        (422, "pairs.0.reply", app.post("/pairs", json={"pairs": [{"parent": "a"}]})),
        (
            422,
            "parent",
            app.post("/pairs", content=r'{"pairs": [{"parent": "\ud800", "reply": ""}]}', headers=json_type),
        ),
        (400, "empty", app.post("/uploads", content=b"")),
        (400, "--data-binary", app.post("/uploads", files={"file": b"{}"})),
        (400, "many threads", app.post("/threads", json={"url": "https://news.ycombinator.com/news"})),
        (400, "not an output format", app.post("/mine?to=docx", content=b"{}")),
    ]:
        assert (response.status_code, words in response.json()["detail"]) == (status, True), response.text
