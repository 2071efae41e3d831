"""The app in a real browser."""
# ruff: noqa: F811

import json
import re

from playwright.sync_api import expect

import rejoinder
from rejoinder.demo import demo_thread
from tests.browser import browser, page, watched_page  # noqa: F401
from tests.server.browsing import expect_refusals, look, press, row
from tests.server.helpers import TOKEN, document


def demo_on(site):
    ids = {None: None}
    for post in demo_thread().posts:
        ids[post.id] = site.comment(
            ids[post.parent], post.text if post.parent else post.text.split("\n")[0], post.author
        )
    return {post: str(item) for post, item in ids.items()}


def test_from_a_link_to_corrected_documents(page, app, platforms, model, tmp_path):
    site = platforms.hackernews
    ids = demo_on(site)
    page.goto(app.address)
    page.get_by_label("Link to a thread").fill(site.link(ids["1"]))
    page.get_by_label("Follow it live").check()
    look(page, "1-start")
    model.go.clear()
    press(page, "Analyse")

    # The posts can be read before their labels come.
    expect(page.locator(".rj-row")).to_have_count(24)
    expect(page.locator(".rj-row .rj-badge")).to_have_count(0)
    look(page, "2-unlabelled")
    model.go.set()
    expect(page.locator(".rj-row .rj-badge")).to_have_count(23)
    expect(page.get_by_role("heading", name=re.compile("What it is about|Key points"))).to_be_visible()
    id = page.url.rpartition("/")[2]

    # The thread grows.
    new = site.comment(
        int(ids["6"]), "That is not true. <b>Chicago</b> dropped its fines, and more books came back.", "di"
    )
    arrivals = page.get_by_label("New replies")
    expect(arrivals).to_contain_text("<b>Chicago</b>")
    look(page, "3-live")
    press(arrivals, "Chicago")
    expect(row(page, new)).to_be_in_viewport()
    expect(row(page, new).locator(".rj-byline .rj-badge")).to_be_visible()

    # A polarity, and a branch that is then taken back.
    press(row(page, ids["6"]), "Change label")
    look(page, "4-correcting")
    press(row(page, ids["6"]), "Neutral")
    expect(row(page, ids["6"]).locator(".rj-byline")).to_contain_text("Neutralchecked")
    press(row(page, ids["2"]), "Change label")
    press(row(page, ids["2"]), "Not argumentative")
    expect(row(page, ids["3"])).to_contain_text("Not judged")
    look(page, "5-left-out")
    press(page.locator(".toast"), "Undo")
    expect(row(page, ids["3"])).not_to_contain_text("Not judged")

    # A role and a link.
    unit = row(page, ids["4"]).locator(".rj-unit").last
    source = unit.get_attribute("data-unit")
    unit.click()
    panel = page.get_by_label("The chosen claim")
    press(panel, "Premise")
    expect(panel).to_contain_text("Set by a person")
    look(page, "6-role")
    panel.get_by_role("button", name=re.compile("Link it|Change this link")).first.click()
    chooser = page.get_by_role("dialog")
    chooser.get_by_label("Attacks").check()
    look(page, "7-target")
    press(chooser, "Our library should abolish late fees")
    expect(panel.locator("li", has_text="Our library should abolish")).to_contain_text("Attackschecked")

    # All of it is still there after a reload, and in the download.
    page.reload()
    made = app.ready(id)["corrections"]
    press(page, f"Corrections {made}")
    expect(page.get_by_role("dialog").get_by_role("button", name="Undo", exact=True)).to_have_count(made)
    look(page, "8-history")
    page.keyboard.press("Escape")
    press(page, "Download")
    expect(page.get_by_role("dialog")).to_contain_text("GraphML")
    look(page, "9-download")
    with page.expect_download() as download:
        press(page, "Thread documents")
    download.value.save_as(tmp_path / download.value.suggested_filename)
    [thread] = rejoinder.read(tmp_path / "hn-1001.jsonl")
    assert [(post.id, post.polarity) for post in thread.posts if post.by == "person"] == [(ids["6"], "neutral")]
    assert [(unit.id, unit.role) for unit in thread.units if unit.by == "person"] == [(source, "premise")]
    assert [(link.source, link.target) for link in thread.links if link.by == "person"] == [
        (source, thread.units[0].id)
    ]

    # The library holds it until it is deleted.
    press(page, "Stop following")
    expect(page.get_by_role("button", name="Follow live")).to_be_visible()
    page.get_by_role("link", name="Rejoinder").click()
    expect(page.get_by_role("listitem")).to_contain_text(f"{made} corrections")
    look(page, "10-library")
    press(page, "Delete Our library")
    press(page.get_by_role("dialog"), "Delete")
    expect(page.get_by_role("listitem")).to_have_count(0)
    assert app.get(f"/threads/{id}").status_code == 404
    assert all(url.startswith((app.address, "blob:")) for url in page.requests)


def test_reviewing_by_keyboard(page, app):
    page.goto(app.address)
    press(page, "Try a made-up thread")
    press(page, "Review labels")
    id = page.url.rpartition("/")[2]
    review, exchange = page.get_by_role("dialog"), page.locator(".exchange")
    questions = app.ask("GET", f"/threads/{id}/review")["questions"]
    for key, place in [(None, 0), ("Enter", 1), ("2", 2), ("z", 1), ("ArrowRight", 2)]:
        if key:
            page.keyboard.press(key)
        expect(exchange).to_have_attribute("data-post", questions[place]["post"]["id"])
    look(page, "11-review")
    judged = [(post.id, post.polarity) for post in app.thread(id).posts if post.by == "person"]
    assert judged == [(questions[0]["post"]["id"], questions[0]["polarity"])]

    sample = app.ask("GET", f"/threads/{id}/review?order=random")["questions"][:4]
    press(review, "Random sample")
    expect(review).to_contain_text("hidden until you answer")
    for question in sample:
        expect(exchange).to_have_attribute("data-post", question["post"]["id"])
        page.keyboard.press(str(1 + ["support", "neutral", "attack"].index(question["polarity"])))
    expect(review).to_contain_text(
        re.compile(r"100% right \((4 of 4; 95% interval 51|5 of 5; 95% interval 57)% to 100%")
    )
    look(page, "12-sample")


def test_a_dropped_file_on_a_phone_behind_a_token(browser, start):
    app = start(token=TOKEN)
    with watched_page(browser, viewport={"width": 390, "height": 780}, color_scheme="dark") as page:
        page.goto(app.address)
        page.get_by_label("Token").fill(TOKEN)
        look(page, "13-sign-in")
        press(page, "Sign in")
        expect(page.get_by_label("Link to a thread")).to_be_visible()

        def drop(name, text):
            files = page.evaluate_handle("new DataTransfer()")
            files.evaluate("(files, [name, text]) => files.items.add(new File([text], name))", [name, text])
            page.dispatch_event("body", "drop", {"dataTransfer": files})

        drop("cut.json", '{"id": "t", "posts": [')
        expect(page.get_by_role("alert")).to_contain_text("cut.json")
        look(page, "14-bad-file")
        drop("whole.json", json.dumps(document(3) | {"title": "<img src=x> Cars"}))
        expect(page.get_by_role("heading", level=1)).to_have_text("<img src=x> Cars")
        expect(page.locator(".rj-row .rj-badge")).to_have_count(3)
        look(page, "15-phone")
        press(page, "Review labels")
        expect(page.locator(".exchange")).to_be_visible()
        look(page, "16-phone-review")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        expect_refusals(page, 2)
