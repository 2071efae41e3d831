"""The report as a reader uses it."""

from playwright.sync_api import expect

from rejoinder.export.report import notebook_html
from rejoinder.thread import Thread
from tests.browser import needs_emulation, watched_page
from tests.export.report.looking import listed, mark, row, settle
from tests.export.report.threads import cars, grown, reply, unit

EVERY_POST = ["root", "unfair", "permits", "granted", "air", "breathe", "gone", "when"]


def test_a_thread_without_themes_leads_with_key_points_and_their_answers(show):
    page = show(cars())
    con, pro = page.locator(".rj-points .rj-entry").all()
    expect(pro.locator(".rj-badge, q")).to_have_text(["+For", "The air would be cleaner"])
    said = ["A ban is unfair.", "Many people can’t walk far.", "Permits would cover those people."]
    expect(con.locator("q")).to_have_text(said)
    expect(con.locator(".rj-answer")).to_be_in_viewport()
    expect(con.get_by_role("link").first).to_have_attribute("href", "https://forum.example/unfair")


def test_a_thread_without_two_sides_is_given_none(show):
    thread = cars()
    thread.insight.two_sided = False
    for point in thread.insight.key_points:
        point.side = None
    page = show(thread)
    expect(page.locator(".rj-points .rj-entry")).to_have_count(2)
    assert "against" not in (page.inner_text(".rj-header") + page.inner_text(".rj-points")).lower()


def test_a_quote_leads_to_its_post_through_folds_and_filters(show):
    page = show(cars())
    page.get_by_role("button", name="Fold all", exact=True).click()
    page.get_by_role("searchbox").fill("breathe")
    page.locator(".rj-points").get_by_text("Permits would cover").click()
    expect(mark(page, "u-permits")).to_be_in_viewport()
    expect(mark(page, "u-permits")).to_be_focused()


def test_folding_hides_a_branch_and_remembers_the_folds_inside(show):
    page = show(cars())
    row(page, "permits").get_by_role("button", name="1 reply").click()
    row(page, "unfair").get_by_role("button", name="2 replies").click()
    assert listed(page) == ["root", "unfair", "air", "breathe", "gone", "when"]
    row(page, "unfair").get_by_role("button", expanded=False).click()
    assert listed(page) == [post for post in EVERY_POST if post != "granted"]
    page.get_by_role("button", name="Unfold all").click()
    assert listed(page) == EVERY_POST


def test_search_and_filters_narrow_the_outline_together(show):
    page = show(cars())
    page.get_by_role("button", name="Fold all", exact=True).click()
    for query, found in [
        ("CAN'T walk", ["unfair"]),
        ('"walk people"', []),
        ("(by 40%", ["air"]),
        (".*", []),
        ("permits", ["permits", "granted"]),
    ]:
        page.get_by_role("searchbox").fill(query)
        assert listed(page) == found
    expect(page.locator("mark")).to_have_text(["Permits", "permits"])
    page.get_by_label("Polarity").select_option("attack")
    expect(page.get_by_role("status")).to_have_text("1 of 8 posts")

    for label, value, found in [
        ("Author", "cy", ["air", "when"]),
        ("Confidence", "unsure", ["granted"]),
        ("Polarity", "unjudged", ["gone"]),
    ]:
        page.get_by_role("button", name="Clear filters").click()
        page.get_by_label(label, exact=True).select_option(value)
        assert listed(page) == found


def test_search_finds_authors_and_a_name_lists_their_posts(show):
    page = show(cars())
    for query in ("Dee", "@dee breathe"):
        page.get_by_role("searchbox").fill(query)
        assert listed(page) == ["breathe"]
    page.get_by_role("searchbox").fill("cy vote")
    expect(page.locator("mark")).to_have_text(["cy", "vote"])
    row(page, "when").get_by_role("button", name="cy", exact=True).click()
    assert listed(page) == ["air", "when"]
    expect(page.get_by_label("Author")).to_have_value("cy")


def test_a_phrase_is_highlighted_across_the_edge_of_a_claim(show):
    page = show(cars())
    page.get_by_role("searchbox").fill('"be cleaner (by"')
    assert page.locator("mark").all_text_contents() == ["be cleaner", " (by"]
    expect(row(page, "air").locator(".rj-text")).to_have_text("The air would be cleaner (by 40%).")


def test_choosing_a_claim_shows_its_links_which_can_be_followed(show):
    page = show(cars())
    mark(page, "u-unfair").click()
    groups = page.locator(".rj-inspector section")
    expect(groups.locator("h4")).to_have_text(["What it answers", "What answers it", "Reasons given"])
    expect(groups).to_contain_text(["Ban cars downtown", "Undercuts?", "can’t walk far"])
    groups.get_by_text("Permits would cover").click()
    expect(page.locator(".rj-inspected")).to_have_text("Permits would cover those people.")
    expect(mark(page, "u-permits")).to_be_in_viewport()


def test_unsure_labels_differ_by_more_than_colour(show):
    page = show(cars())
    expect(row(page, "granted").locator(".rj-badge")).to_have_text("+Supports?")
    expect(row(page, "air").locator(".rj-badge")).to_have_text("+Supports")
    expect(mark(page, "u-granted")).to_have_css("text-decoration-style", "dashed")
    expect(mark(page, "u-air")).to_have_css("text-decoration-style", "solid")


def test_the_keyboard_alone_is_enough(show):
    page = show(cars())
    page.get_by_role("button", name="Full discussion").press("Enter")
    for key in ("ArrowDown", "ArrowLeft"):
        page.keyboard.press(key)
    expect(row(page, "unfair")).to_be_focused()
    assert "permits" not in listed(page)
    for key in ("ArrowRight", *["Tab"] * 5, "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".rj-inspector")).to_be_focused()
    expect(page.locator(".rj-inspected")).to_have_text("A ban is unfair.")
    page.keyboard.press("Escape")
    expect(mark(page, "u-unfair")).to_be_focused()
    page.keyboard.type("/vote")
    assert listed(page) == ["when"]


def test_the_map_zooms_pans_and_leads_to_posts(show):
    page = show(cars())
    canvas, readout = page.locator("canvas"), page.locator(".rj-readout")

    def choose(x, y):
        box = canvas.bounding_box()
        canvas.click(position={"x": x * box["width"], "y": y * box["height"]})

    page.get_by_role("button", name="Zoom in").click()
    expect(page.locator(".rj-zoom-level")).to_have_text("2.0×")
    choose(0.1, 0.45)
    expect(readout).to_contain_text("The air would be cleaner")
    page.mouse.down()
    page.mouse.move(1200, canvas.bounding_box()["y"] + 100)
    page.mouse.up()
    choose(0.1, 0.45)
    expect(readout).to_contain_text("A ban is unfair")

    canvas.press("0")
    expect(page.locator(".rj-zoom-level")).to_have_text("1.0×")
    canvas.press("ArrowDown")
    canvas.press("Enter")
    expect(row(page, "permits")).to_be_focused()


@needs_emulation
def test_a_phone_needs_no_sideways_scrolling_in_dark_mode(browser, report):
    thread = cars()
    thread.posts.append(reply("long", "granted", "x" * 200, "https://example.org/" + "y" * 500, "neutral"))
    phone = {"viewport": {"width": 360, "height": 700}, "is_mobile": True, "has_touch": True, "color_scheme": "dark"}
    with watched_page(browser, **phone) as page:
        page.goto(report(thread))
        mark(page, "u-permits").evaluate("words => words.scrollIntoView({block: 'end'})")
        mark(page, "u-permits").tap()
        expect(page.locator(".rj-inspected")).to_be_in_viewport()
        assert 0 < mark(page, "u-permits").bounding_box()["y"] < page.locator(".rj-inspector").bounding_box()["y"]
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        expect(page.locator("body")).to_have_css("color-scheme", "dark")


def test_on_a_phone_the_last_post_comes_out_from_under_the_sheet(browser, report):
    thread = grown(30, parent=lambda number: 0)
    thread.posts[-1].text = "The very last words, which run on for long enough to make the sheet tall. " * 4
    thread.units = [unit("last", thread.posts[-1], thread.posts[-1].text.strip())]
    with watched_page(browser, viewport={"width": 360, "height": 700}, has_touch=True) as page:
        page.goto(report(thread) + "#post=29")
        mark(page, "last").click()
        settle(page)
        words = mark(page, "last").bounding_box()
        assert 0 < words["y"] < words["y"] + words["height"] < page.locator(".rj-inspector").bounding_box()["y"]


@needs_emulation
def test_print_has_every_post_and_no_controls(show):
    page = show(grown(300))
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print", color_scheme="dark")
    assert page.inner_text("body").count("Reply number") == 299
    expect(page.get_by_role("searchbox")).to_be_hidden()
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_several_threads_open_on_an_index(show):
    page = show(grown(5), cars())
    expect(page.get_by_role("link")).to_have_text(["A long thread", "Ban cars downtown"])
    for order in (["Ban cars downtown", "A long thread"], ["A long thread", "Ban cars downtown"]):
        page.get_by_role("button", name="Posts").click()
        expect(page.get_by_role("link")).to_have_text(order)
    expect(page.get_by_role("row").nth(1).get_by_role("cell").nth(1)).to_have_text("5")
    page.get_by_role("searchbox").fill("cars")
    page.get_by_role("link").click()
    expect(page).to_have_title("Ban cars downtown")
    assert listed(page) == EVERY_POST
    page.get_by_role("link", name="All 2 threads").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("2 threads")


def test_a_thread_without_labels_shows_its_posts_and_claims_nothing(show):
    page = show(Thread(id="plain", posts=[reply("1", None, None, "Is it raining?"), reply("2", "1", None, "Yes.")]))
    expect(page.get_by_role("heading", level=1)).to_have_text("Is it raining?")
    expect(page.locator(".rj-text")).to_have_text(["Is it raining?", "Yes."])
    expect(page.locator(".rj-points, .rj-themes:visible, .rj-standfirst, .rj-badge:visible")).to_have_count(0)


def test_a_very_deep_thread_opens_at_its_last_post(page, report):
    page.goto(report(grown(5001, parent=lambda number: number - 1)) + "#post=5000")
    settle(page)
    expect(row(page, "5000")).to_be_in_viewport()
    expect(row(page, "5000")).to_contain_text("Reply number 5000.")


@needs_emulation
def test_without_scripts_the_summary_still_shows(browser, report):
    with watched_page(browser, java_script_enabled=False) as page:
        page.goto(report(cars()))
        assert "Permits would cover those people." in page.inner_text("body")


def test_a_thread_displays_itself_in_a_notebook(page):
    assert cars()._repr_html_() == notebook_html(cars())
    page.set_content(notebook_html(grown(3)) + notebook_html(cars()))
    frame = page.frame_locator("iframe >> nth=1")
    frame.locator(".rj-points").get_by_text("Permits would cover").click()
    expect(frame.locator(".rj-inspected")).to_have_text("Permits would cover those people.")
    assert page.requests == []
