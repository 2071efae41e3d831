"""The library and fetching, in a real browser."""
# ruff: noqa: F811

import re

from playwright.sync_api import expect

from rejoinder.sources.fetch.x import DOLLARS_PER_POST, X
from tests.browser import browser, page  # noqa: F401
from tests.live.helpers import eventually
from tests.platforms import Reply
from tests.server.browsing import expect_refusals, look, open_thread, press
from tests.server.helpers import TOKEN, document


def paste(page, app, link):
    page.goto(app.address)
    page.get_by_label("Link to a thread").fill(link)
    press(page, "Analyse")


def sign_in(page, token=TOKEN):
    page.get_by_label("Token").fill(token)
    press(page, "Sign in")


def test_every_spelling_of_a_link_is_one_thread(page, server, platforms):
    site = platforms.reddit
    link = site.link(site.story("Ban cars"))
    with server() as app:
        id = app.add(link)
    with server() as app:
        for spelling in (f"{link}?utm_source=share", f"{link}#comments", link.replace("www.", "old.")):
            paste(page, app, spelling)
            expect(page).to_have_url(f"{app.address}/threads/{id}")
        assert app.ask("GET", "/threads")["total"] == 1
        page.goto("about:blank")


def test_troubles_are_shown_only_while_they_last(page, server, story, platforms):
    with server() as app:
        platforms.fault(f"/item/{story.buses}", Reply({}, 404))
        id = app.add(story.link)
        open_thread(page, app, id)
        banner, status = page.locator(".banner"), page.locator(".status")
        expect(banner).to_contain_text("Part of the thread was not fetched")
        press(page, "Refresh")
        expect(page.locator(".rj-row")).to_have_count(4)
        expect(banner).to_be_empty()

        press(page, "Follow live")
        expect(status).to_contain_text("Live")
        app.ready(id)
        platforms.fault("/v0/", Reply({}, 404), times=10_000)
        expect(banner).to_contain_text("Trying again at")
        expect(status).to_contain_text("Not updating")
        look(page, "stalled")
        # A correction stores the listing, trouble and all.
        app.correct(id, "polarity", post=story.unfair, polarity="neutral")
        press(page, "Stop following")
        expect(banner).to_be_empty()
        press(page, "Refresh")
        expect(banner).to_contain_text("HTTP 404")
        app.correct(id, "polarity", post=story.unfair, polarity="attack")
        page.goto("about:blank")
    with server() as app:
        assert [app.ready(id)[field] for field in ("problem", "note", "retry_at")] == [None] * 3


def test_x_is_paid_for_only_after_asking_and_every_fetch_is_counted(page, server, platforms, monkeypatch):
    site = platforms.x
    site.bush(root := site.story("Ban cars"), 3)

    def expect_cost():
        expect(page.locator(".banner")).to_contain_text(f"cost about ${site.billed * DOLLARS_PER_POST:.2f} so far")

    with server() as app:
        id = app.add(site.link(root))
    monkeypatch.setattr(X, "LIMIT", 100)
    with server() as app:
        paste(page, app, site.link(root))
        expect_cost()
        assert site.billed == 4
        warning = page.get_by_role("dialog")
        for action in ("Refresh", "Follow live"):
            billed = site.billed
            press(page, action)
            expect(warning).to_contain_text(re.compile(r"all 4 posts again, for \$0.02 or more.*stops at \$0.50"))
            look(page, "cost")
            assert site.billed == billed
            press(warning, action)
            eventually(lambda: site.billed == billed + 4)  # noqa: B023
            expect_cost()
            app.ready(id)
        for _ in range(92):
            site.comment(root, "")
        expect(page.locator(".banner")).to_contain_text("Following has stopped, at its limit of $0.50")
        expect(page.locator(".status")).not_to_contain_text("Live")
        assert app.ask("GET", f"/threads/{id}")["spent"] == round(site.billed * DOLLARS_PER_POST, 3)
        page.goto("about:blank")


def test_refusals_name_their_true_cause(page, start, tmp_path):
    app = start(max_upload=1)
    paste(page, app, "A whole comment, pasted in. " * 100)
    expect(page.get_by_role("alert")).to_contain_text("This is text, not a link")

    large, folder = tmp_path / "large.csv", tmp_path / "comments"
    large.write_bytes(b"a" * 6_000_000)
    page.locator("input[type=file]").set_input_files(large)
    expect(page.get_by_role("alert")).to_contain_text("past the limit of 1 MB")

    folder.mkdir()
    devtools = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        dragged = {"items": [], "files": [str(folder)], "dragOperationsMask": 1}
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 600, "y": 600, "data": dragged})
    expect(page.get_by_role("alert")).to_contain_text("comments is a folder")
    expect_refusals(page, 3)


def test_signing_in_and_out_and_keys_that_are_not_shared(page, server, platforms):
    with server(token=TOKEN) as app:
        page.goto(app.address)
        sign_in(page, "not the “token”")
        expect(page.get_by_role("alert")).to_contain_text("not this server’s token")
        sign_in(page)
        expect(page.get_by_role("button", name="Sign out")).to_be_visible()
        paste(page, app, platforms.x.link(platforms.x.story("Ban cars")))
        expect(page.get_by_role("alert")).to_contain_text("start it with --share-keys")
        look(page, "keys")
        press(page, "Sign out")
        expect(page.get_by_label("Token")).to_be_visible()
        assert page.context.cookies() == []
    sign_in(page)
    expect(page.get_by_role("alert")).to_contain_text("The server cannot be reached")
    expect_refusals(page, 4)


def test_a_click_outlasts_the_lists_update_and_several_threads_are_deleted(page, app, model):
    for name in ("Kept", "Second", "Third"):
        app.ready(app.upload(document(2) | {"title": name}))
    model.go.clear()
    busy = app.upload(document(3) | {"title": "Busy"})
    page.goto(app.address)
    entries = page.get_by_role("listitem")
    expect(entries.first).to_contain_text("Waiting")
    for name in ("Second", "Third"):
        page.get_by_label(f"Select {name}").check()
    look(page, "library-choosing")
    press(page, "Delete 2 threads")
    look(page, "library-deleting")
    press(page.get_by_role("dialog"), "Delete")
    expect(entries.get_by_role("heading")).to_have_text(["Busy", "Kept"])

    page.get_by_role("link", name="Busy").hover()
    page.mouse.down()
    model.go.set()
    expect(entries.first.locator(".progress")).to_be_empty()
    page.mouse.up()
    expect(page).to_have_url(f"{app.address}/threads/{busy}")


def test_downloads_stay_anonymised_until_the_box_is_unticked(page, app, story):
    id = app.add(story.link)
    app.correct(id, "polarity", post=story.unfair, polarity="neutral")

    def has_names(name):
        with page.expect_download() as download:
            press(page, name)
        text = download.value.path().read_text()
        assert bool(re.search(r"\bann\b", text)) != ("user2" in text)
        return "user2" not in text

    open_thread(page, app, id)
    for step in range(2):
        press(page, "Download")
        if step == 0:
            page.get_by_label("Anonymise").check()
        assert not has_names(["Thread documents", "People and their sides"][step])
    page.goto(app.address)
    assert not has_names("Download 1 corrected thread")
    page.get_by_label("anonymised").uncheck()
    assert has_names("Download 1 corrected thread")
