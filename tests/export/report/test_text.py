"""Whatever people wrote is shown as they wrote it, and the file holds nothing else."""

import re
from itertools import pairwise

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect

from rejoinder.errors import InputError
from rejoinder.export.report import page as report_page
from rejoinder.export.report import render, viewer_data
from rejoinder.thread import Gap, Post, Provenance, Thread, Unit
from rejoinder.thread.insight import Insight, Theme
from tests.browser import needs_emulation, watched_page
from tests.export.report.looking import mark, row
from tests.export.report.threads import cars, quote, reply, unit

MARKUP = '</script></title></noscript><!--<script>document.title="ran"</script><img src=x> &amp; {policy} **b** "\''


def marked_up():
    posts = [reply(MARKUP, None, MARKUP, MARKUP), reply("2", MARKUP, "b", MARKUP, "attack", votes=3, time=MARKUP)]
    posts[0].url, posts[1].url = "javascript:document.title='ran'", "data:text/html,hello"
    said = unit(MARKUP, posts[1], MARKUP)
    return Thread(
        id=MARKUP,
        title=MARKUP,
        url=" javascript:1",
        platform=MARKUP,
        posts=posts,
        units=[said],
        gaps=[Gap(reason=MARKUP)],
        mined=Provenance(model=MARKUP, hash=""),
        insight=Insight(themes=[Theme(id=MARKUP, name=MARKUP, posts=["2"], people=1, quote=quote(said), by=MARKUP)]),
    )


def test_markup_stays_text_and_only_web_addresses_become_links(show):
    page = show(marked_up())
    page.locator("q").click()
    for part in ("h1", "q", ".rj-theme h3", ".rj-theme-tag", ".rj-row .rj-author", ".rj-text", ".rj-inspected"):
        assert page.locator(part).first.text_content() == MARKUP
    assert page.title() == MARKUP
    expect(page.locator("img, a:not([href*='report.html#post='])")).to_have_count(0)


@needs_emulation
def test_markup_stays_text_without_scripts(browser, report):
    with watched_page(browser, java_script_enabled=False) as page:
        page.goto(report(marked_up()))
        assert page.inner_text("h1") == MARKUP
        assert page.locator("img, a").count() == 0


def test_highlights_are_right_after_emoji(show):
    page = show(cars())
    assert mark(page, "u-unfair").text_content() == "A ban is unfair."
    assert mark(page, "u-walk").text_content() == "Many people can’t walk far."
    expect(row(page, "permits").locator("blockquote")).to_have_text("A ban is unfair.")


@st.composite
def text_with_units(draw):
    text = draw(st.text("ab 😀𝒳é\u0301\u200d\n<&ש", min_size=1, max_size=40))
    edges = sorted(draw(st.sets(st.integers(0, len(text)), max_size=7)))
    spans = [span for span in pairwise(edges) if draw(st.booleans())]
    units = [Unit(id=f"u{start}", post="1", start=start, end=end, role="claim") for start, end in spans]
    return Thread(id="t", title="t", posts=[Post(id="1", parent=None, text=text)], units=units, insight=Insight())


def test_any_units_mark_exactly_their_code_points(show):
    page = show(cars())

    @settings(derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    @given(text_with_units())
    def check(thread):
        whole, parts = page.evaluate(
            """data => {
                const viewer = Rejoinder.mount(document.createElement("div"), data);
                const parts = [...viewer.element.querySelectorAll("[data-unit]")];
                const whole = viewer.element.querySelector(".rj-text")?.textContent;
                viewer.destroy();
                return [whole, parts.map(part => [part.dataset.unit, part.textContent])];
            }""",
            viewer_data(thread),
        )
        text = thread.posts[0].text
        if text.strip():
            assert whole.replace("\n", "") == text.replace("\n", "")
            for each in thread.units:
                marked = "".join(words for id, words in parts if id == each.id)
                assert marked.replace("\n", "") == text[each.start : each.end].replace("\n", "")

    check()


def test_the_policy_allows_only_the_files_own_script_and_style():
    policy = re.search(r'Content-Security-Policy" content="([^"]+)', render([cars()]))[1]
    sources = {source for rule in policy.split("; ") for source in rule.split()[1:]}
    assert policy.startswith("default-src 'none'")
    assert {source for source in sources if not source.startswith("'sha256-")} == {"'none'", "'script'"}


def test_fields_that_the_page_does_not_show_are_not_in_the_file():
    thread = cars()
    thread.note = thread.posts[1].email = thread.units[0].note = thread.insight.key_points[0].note = "private"
    assert render([thread]) == render([cars()])


def test_too_many_posts_are_refused(monkeypatch):
    monkeypatch.setattr(report_page, "MAX_POSTS", 10)
    with pytest.raises(InputError, match="at most 10 posts"):
        render([cars(), cars()])
