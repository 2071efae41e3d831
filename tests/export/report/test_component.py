"""The viewer as the web app uses it: mounted, then updated under the reader."""

import pytest
from playwright.sync_api import expect

from rejoinder.export.report import viewer_changes, viewer_data, viewer_post, viewer_script, viewer_style
from rejoinder.thread import PERSON
from tests.export.report.looking import listed, mark, row, settle
from tests.export.report.threads import cars, grown, reply, themed


@pytest.fixture
def mount(page):
    def mounted(thread, hooks="{}"):
        page.set_content(
            f"<!doctype html><style>{viewer_style()}</style><main></main><script>{viewer_script()}</script>"
        )
        start = f"data => {{ window.viewer = Rejoinder.mount(document.querySelector('main'), data, {hooks}) }}"
        page.evaluate(start, viewer_data(thread))
        return page

    return mounted


def merge(page, before, after):
    page.evaluate("changes => viewer.merge(changes)", viewer_changes(viewer_data(before), viewer_data(after)))


def test_an_update_keeps_folds_filters_selection_and_focus(mount):
    page = mount(cars())
    row(page, "permits").get_by_role("button", name="1 reply").click()
    page.get_by_label("Author").select_option("ben")
    mark(page, "u-unfair").click()

    later = cars()
    later.posts[1].polarity, later.posts[1].by = "support", PERSON
    later.posts[-1] = reply("new", "air", "ben", "Only in the centre.", "attack")
    merge(page, cars(), later)

    assert listed(page) == ["unfair", "granted", "new"]
    expect(row(page, "unfair").locator(".rj-badge")).to_have_text("+Supportschecked")
    expect(mark(page, "u-unfair")).to_be_focused()
    expect(page.locator(".rj-chosen")).to_have_text("A ban is unfair.")
    page.get_by_role("button", name="Clear filters").click()
    assert listed(page) == ["root", "unfair", "permits", "air", "new", "breathe", "gone"]


def test_posts_that_arrive_above_do_not_move_what_is_being_read(mount):
    page = mount(grown(600))
    assert page.evaluate("[viewer.reveal('nowhere'), viewer.reveal('200')]") == [False, True]
    settle(page)
    top = row(page, "200").bounding_box()["y"]
    assert 0 < top < 200

    later = grown(600)
    later.posts += [reply(f"new{number}", "1", "z", "A late reply. " * 30, "attack") for number in range(3)]
    later.posts.append(reply("near", "200", "z", "Just posted.", "attack"))
    merge(page, grown(600), later)
    settle(page)
    assert row(page, "200").bounding_box()["y"] == pytest.approx(top, abs=2)
    expect(row(page, "near")).to_contain_text("Just posted.")


def test_a_theme_keeps_its_colour_and_stays_chosen_when_the_order_changes(mount):
    page = mount(themed())
    air = page.locator(".rj-theme", has_text="Clean air")
    colour = air.locator(".rj-size").evaluate("bar => getComputedStyle(bar).backgroundColor")
    air.get_by_role("button", name="Clean air").click()
    later = themed()
    later.posts.append(reply("new", "air", "eve", "And quieter.", "support"))
    later.insight.themes.reverse()
    later.insight.themes[0].posts.append("new")
    merge(page, themed(), later)
    expect(air.locator(".rj-number")).to_have_text("1")
    expect(air.locator(".rj-size")).to_have_css("background-color", colour)
    assert listed(page) == ["air", "new", "breathe"]


def test_labels_arrive_one_post_at_a_time(mount):
    unmined = grown(4)
    for post in unmined.posts:
        post.polarity = post.scores = None
    page = mount(unmined)
    page.evaluate("post => viewer.merge({posts: [post]})", viewer_post(grown(4).posts[2]))
    expect(page.locator(".rj-row .rj-badge")).to_have_text(["−Attacks"])
    expect(page.get_by_label("Polarity")).to_be_visible()


def test_hooks_put_controls_on_posts_units_and_links(mount):
    hooks = """{
        postControls: post => Rejoinder.h("button", `post ${post.id} ${window.round ?? 1}`),
        unitControls: (unit, post) => Rejoinder.h("button", `unit ${unit.id} in ${post.id}`),
        linkControls: (link, source, target) => Rejoinder.h("button", `${source.id} ${link.polarity}s ${target.id}`),
        onSelect: selection => window.selected = selection,
    }"""
    page = mount(cars(), hooks)
    mark(page, "u-permits").click()
    assert page.evaluate("selected") == {"post": "permits", "unit": "u-permits"}
    controls = page.locator(".rj-inspector .rj-controls")
    expect(controls).to_have_text(["unit u-permits in permits", "u-permits attacks u-unfair"])
    page.evaluate("window.round = 2; viewer.refresh()")
    expect(row(page, "air").locator(".rj-controls")).to_have_text("post air 2")


def test_changes_hold_only_what_changed():
    later = cars()
    later.posts[-1].text = "When is the vote held?"
    changes = viewer_changes(viewer_data(cars()), viewer_data(later))
    assert changes == {"posts": [viewer_post(later.posts[-1])], "removed": []}
