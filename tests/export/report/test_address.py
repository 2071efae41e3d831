"""The address says what the reader sees, and Back returns to what they saw."""

import pytest
from playwright.sync_api import expect

from tests.export.report.looking import expect_address, expect_listed, listed, mark, row, settle, travel
from tests.export.report.threads import cars, grown, themed


def test_the_address_follows_the_chosen_post_and_claim(show):
    page = show(cars())
    page.locator(".rj-points").get_by_text("Permits would cover").click()
    expect_address(page, post="permits", claim="u-permits")
    mark(page, "u-air").click()
    expect_address(page, post="air", claim="u-air")
    page.keyboard.press("ArrowDown")
    expect_address(page, post="breathe")
    page.locator("canvas").press("ArrowUp")
    expect_address(page, post="root")


def test_a_shared_address_opens_the_same_view(page, report):
    page.goto(report(themed()) + "#q=permits&theme=t1&author=ana&post=permits&claim=u-permits")
    assert listed(page) == ["permits"]
    expect(page.get_by_role("searchbox")).to_have_value("permits")
    expect(page.get_by_label("Theme")).to_have_value("t1")
    expect(mark(page, "u-permits")).to_be_focused()
    expect(page.locator(".rj-inspected")).to_be_in_viewport()


def test_each_post_has_a_link_of_its_own(show):
    page = show(grown(3), cars())
    page.get_by_role("link", name="Ban cars").click()
    page.get_by_label("Author").select_option("cy")
    link = row(page, "when").get_by_role("link", name="Link", exact=True)
    assert link.get_attribute("href").endswith("report.html#thread=2&post=when")
    link.click()
    expect_address(page, thread="2", post="when")
    expect(row(page, "when")).to_be_in_viewport()
    travel(page, -1)
    expect_listed(page, ["air", "when"])
    travel(page, -1)
    travel(page, -1)
    expect(page.get_by_role("heading", level=1)).to_have_text("2 threads")


def test_back_and_forward_restore_the_place_and_the_focus(page, report):
    page.goto(report(grown(900)) + "#post=700")
    settle(page)
    page.evaluate("scrollBy(0, -130)")
    settle(page)
    top = row(page, "700").bounding_box()["y"]
    up = row(page, "700").get_by_role("button", name="to a25")
    up.press("Enter")
    row(page, "175").get_by_role("button", name="to a43").click()
    row(page, "43").get_by_role("button", name="to a10").click()
    expect(row(page, "10")).to_be_focused()
    for _ in range(3):
        travel(page, -1)
    expect(up).to_be_focused()
    settle(page)
    assert row(page, "700").bounding_box()["y"] == pytest.approx(top, abs=2)
    travel(page, 1)
    expect(row(page, "175")).to_be_in_viewport()


def test_back_from_a_quote_brings_the_focus_along(show):
    page = show(cars())
    quote = page.locator(".rj-points .rj-answer")
    quote.locator("q").click()
    travel(page, -1)
    expect(quote).to_be_focused()
    expect(quote).to_be_in_viewport()
    expect(page.locator(".rj-inspected")).to_have_count(0)


def test_back_restores_the_chosen_claim(show):
    page = show(cars())
    mark(page, "u-unfair").click()
    page.locator(".rj-inspector .rj-follow", has_text="Permits would cover").click()
    travel(page, -1)
    expect(page.locator(".rj-inspected")).to_have_text("A ban is unfair.")
    expect(page.locator(".rj-inspector .rj-follow", has_text="Permits would cover")).to_be_focused()


def test_going_to_a_parent_keeps_the_filters(show):
    page = show(cars())
    page.get_by_role("searchbox").press_sequentially("right")
    row(page, "granted").get_by_role("button", name="to ana").click()
    page.keyboard.press("ArrowLeft")
    assert listed(page) == ["unfair", "permits", "granted"]
    expect(row(page, "unfair")).to_contain_text("Outside the filters")
    expect(page.get_by_role("status")).to_have_text("1 of 8 posts")
    expect_address(page, q="right", post="unfair")
    travel(page, -1)
    expect_listed(page, ["granted"])
    travel(page, -1)
    expect(page.get_by_role("searchbox")).to_have_value("")


def test_back_after_a_jump_stays_in_the_report(show):
    page = show(cars())
    for name in ("Map", "Full discussion", "raised by 2 people"):
        jump = page.get_by_role("button", name=name, exact=True)
        jump.click()
        expect(page.locator("h1")).not_to_be_in_viewport()
        if "people" in name:
            assert listed(page) == ["air", "breathe"]
        travel(page, -1)
        expect(jump).to_be_focused()
        expect(page.locator("h1")).to_be_in_viewport()
        expect(page.get_by_role("status")).to_have_text("8 posts")


def test_a_link_to_something_that_is_not_there_says_so(page, report):
    address = report(cars(), grown(3))
    for asked, lost in [
        ("thread=1&post=nowhere", "a post"),
        ("thread=1&theme=t9", "a theme"),
        ("thread=7", "a thread"),
    ]:
        page.goto(f"{address}#{asked}")
        expect(page.get_by_role("alert")).to_contain_text(f"This link is to {lost} that is not in this")
        expect(page.get_by_role("alert")).to_be_in_viewport()
