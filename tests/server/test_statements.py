"""Asking about a statement and checking its count, by the API and in a real browser."""
# ruff: noqa: F811

import json

from playwright.sync_api import expect

from rejoinder.demo import demo_thread
from tests.browser import browser, page  # noqa: F401
from tests.server.helpers import document
from tests.server.test_journey import look, press

BUSES = "Buses should be free."


def statements(app, id):
    return {statement.text: statement for statement in app.thread(id).insight.statements}


def sample(app, id, text=BUSES):
    return app.ask("GET", f"/threads/{id}/sample", params={"statement": text})


def test_checks_correct_the_count_and_outlast_an_export(app, model):
    id = app.ready(app.upload(document(24)))["id"]
    model.posts.clear()
    app.correct(id, "statement", text=f" {BUSES} ")
    app.ready(id)
    assert model.posts == []
    for _ in range(20):
        app.correct(id, "side", statement=BUSES, post=sample(app, id)["next"][0]["id"], side="against")
    count = sample(app, id)["count"]
    assert (count["rests_on"], count["checks"], count["leader"]) == ("checks", 20, "against")
    assert statements(app, id)[BUSES].count.model_dump() == count

    again = app.ready(app.upload(app.thread(id).to_dict() | {"id": "again"}))["id"]
    assert statements(app, again) == statements(app, id)
    removal = app.correct(id, "statement", text=BUSES, counted=False)
    assert list(statements(app, id)) == ["Cars should be banned."]
    app.ask("DELETE", f"/threads/{id}/corrections/{removal}")
    assert statements(app, id)[BUSES].count.checks == 20


def test_nobody_is_skipped_or_picked_and_bad_statements_are_refused(app):
    id, text = app.ready(app.upload(document(3)))["id"], "Cars should be banned."
    other = next(post for post in "0123" if post != sample(app, id, text)["next"][0]["id"])
    for edit, status in [
        ({"kind": "side", "statement": text, "post": other, "side": "for"}, 409),
        ({"kind": "side", "statement": BUSES, "post": other, "side": "for"}, 400),
        ({"kind": "statement", "text": "?"}, 400),
        ({"kind": "statement", "text": "long " * 100}, 400),
        ({"kind": "statement", "text": text, "counted": False}, 400),
    ]:
        assert app.post(f"/threads/{id}/corrections", json=edit).status_code == status
    assert app.ask("GET", f"/threads/{id}/corrections") == []


def test_mining_a_file_with_statements(app):
    mined = app.ask("POST", "/mine", params={"statement": [BUSES, "Yes."]}, content=json.dumps(document(2)))
    assert [statement["text"] for statement in mined["insight"]["statements"]] == [BUSES, "Yes."]


def test_from_a_statement_to_a_checked_count(page, app):
    id, text = app.ready(app.upload(demo_thread().to_dict()))["id"], "<b>Fines</b> teach responsibility."
    page.goto(f"{app.address}/threads/{id}")
    page.get_by_label("Statement", exact=True).fill(text)
    page.keyboard.press("Enter")
    panel = page.locator(".rj-statement", has_text=text)
    expect(panel).to_contain_text("Rests on the model")
    look(page, "sides-1-asked")

    press(panel, "Check a random sample")
    box = page.get_by_role("dialog")
    for done, key in [*enumerate("111"), (3, "z"), *enumerate("33333333222", 2)]:
        expect(box.locator(".tally")).to_have_text(f"{done} of 13 checked")
        expect(box).to_have_attribute("aria-busy", "false")
        look(page, f"sides-2-person-{done}")
        page.keyboard.press(key)
    expect(box).to_contain_text("Of 13 people: 2 for, 8 against.")
    look(page, "sides-3-result")
    press(box, "Done")
    expect(panel).to_contain_text("Rests on a person's checks of 13 of the 13 people.")
    press(panel, "Remove")
    expect(panel).to_have_count(0)
