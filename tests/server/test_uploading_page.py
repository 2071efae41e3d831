"""Dropping files on the app in a real browser, and reading them another way."""
# ruff: noqa: F811

import json

from playwright.sync_api import expect

from tests.browser import browser, page  # noqa: F401
from tests.server.helpers import document
from tests.server.test_journey import expect_refusals, look, press

COMMENTS = "comment_id,parent_id,user,note,comment_body\nk1,,oda,<b>a</b>,No way.\nk2,k1,pim,b,Why?\nk3,,rue,c,Yes.\n"


def choose(page, **files):
    """Choose files, each given as name_extension=content."""
    buffers = {name.replace("_", "."): it if isinstance(it, bytes) else it.encode() for name, it in files.items()}
    chosen = [{"name": name, "mimeType": "text/plain", "buffer": buffer} for name, buffer in buffers.items()]
    page.locator("input[type=file]").set_input_files(chosen)


def titles(app):
    return [listing["title"] for listing in app.ask("GET", "/threads")["threads"]]


def test_a_guess_is_shown_and_can_be_changed_and_the_opening_post_is_asked_for(page, app):
    page.goto(app.address)
    choose(page, street_csv=COMMENTS)
    card = page.get_by_role("region", name="street.csv")
    expect(card).to_contain_text("'comment_body' as text, 'user' as author")
    expect(card).to_contain_text("left out 'note'")
    expect(card.get_by_role("row").nth(1)).to_contain_text("No way.odak1<b>a</b>")
    assert "--" not in card.inner_text()
    look(page, "upload-1-guess")

    card.get_by_label("Author column").select_option("note")
    press(card, "Read it again")
    expect(card).to_contain_text("'note' as author")
    assert len(titles(app)) == 1

    card.get_by_label("Opening post").fill("Should cars go?")
    press(card, "Use it")
    expect(page.get_by_role("heading", level=1)).to_have_text("Should cars go?")
    page.get_by_text("How street.csv was read").click()
    expect(page.get_by_text("'note' as author")).to_be_visible()
    look(page, "upload-2-thread")
    assert titles(app) == ["Should cars go?"]
    assert [post.author for post in app.thread(page.url.rpartition("/")[2]).posts] == [None, "<b>a</b>", "b", "c"]
    page.get_by_role("link", name="Rejoinder").click()
    expect(page.get_by_role("listitem")).to_contain_text("street.csv")


def test_a_refusal_shows_the_rows_and_names_the_field_that_mends_it(page, app):
    page.set_viewport_size({"width": 390, "height": 780})
    page.goto(app.address)
    choose(page, people_csv="id,author,parent_id,body\nc1,u1,0,Ban cars.\nc2,u2,u1,No way.\n")
    expect(page.get_by_role("alert")).to_contain_text("without reply links with none under “Parent column”")
    expect(page.get_by_role("cell", name="No way.")).to_be_visible()
    look(page, "upload-3-refused")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.get_by_label("Parent column").select_option("None")
    press(page, "Read it again")
    expect(page.get_by_text("Added 1 thread")).to_be_visible()
    expect_refusals(page, 1)


def test_an_encoding_holds_for_its_own_file_alone(page, app):
    page.goto(app.address)
    table = "id,parent,title,text\n1,,Café {},Ban cars.\n2,1,,No.\n"
    choose(page, old_csv=table.format("old").encode("cp1252"), new_csv=table.format("new"))
    old = page.get_by_role("region", name="old.csv")
    expect(old.get_by_role("alert")).to_contain_text("cp1252 under “Encoding”")
    old.get_by_label("Encoding").fill("cp1252")
    press(old, "Read it again")
    expect(old).to_contain_text("Added 1 thread")
    choose(page, next_json=json.dumps(document(1) | {"title": "Café next"}, ensure_ascii=False))
    expect(page.get_by_role("heading", level=1)).to_have_text("Café next")
    assert sorted(titles(app)) == ["Café new", "Café next", "Café old"]
    expect_refusals(page, 2)


def test_posts_and_comments_that_are_chosen_together_are_joined(page, app):
    page.goto(app.address)
    choose(page, comments_csv="id,post_id,body\nc1,p1,No way.\n", posts_csv="id,title,text\np1,Cars,Ban them.\n")
    page.get_by_role("link", name="Open the thread").click()
    expect(page.locator(".rj-row")).to_have_count(2)
    expect(page.get_by_role("heading", level=1)).to_have_text("Cars")


def test_reading_a_file_again_keeps_a_thread_that_has_corrections(app):
    first = app.ask("POST", "/uploads?name=a.csv&opening=Cars", content=COMMENTS)["threads"][0]["id"]
    app.ready(first)
    app.correct(first, "polarity", post="k1", polarity="neutral")
    for opening in ("Vans", "Trams"):
        app.ask("POST", f"/uploads?name=a.csv&opening={opening}&replace=true", content=COMMENTS)
    assert titles(app) == ["Trams", "Cars"]
