from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from rejoinder.export.summary.markdown import render
from tests.insight.threads import SALES, SHOPS, TITLE, car_ban

MARKUP = [
    "<b>",
    "</b>",
    "*",
    "**",
    "_",
    "`",
    "[a](b)",
    "![a](b)",
    "]",
    "\\",
    "&amp;",
    "~~",
    "|",
    "#",
    "<http://a.b>",
    "x",
]


def page(*threads):
    return LexborHTMLParser(MarkdownIt().enable(["table", "strikethrough"]).render(render(threads)))


def test_key_points_lead_and_link_to_their_comments():
    thread = car_ban()
    for post in thread.posts:
        post.url = f"https://example.org/c?id={post.id}&copy;=(1)"
    html = page(thread)
    assert [heading.text() for heading in html.css("h1, h2")][:2] == [TITLE, "Key points"]
    [point] = [item for item in html.css_first("ol").css("ol > li") if item.text().strip().startswith(f"“{SHOPS}")]
    assert point.css_first("ul li").text() == f"Rebuttal: “{SALES}” — eve"
    assert point.css_first("a").attributes["href"] == "https://example.org/c?id=shops&copy;=%281%29"


def test_only_web_addresses_become_links():
    thread = car_ban()
    thread.url = thread.posts[4].url = "javascript:alert(1)"
    assert "javascript" not in render([thread])


def test_each_thread_has_a_heading():
    assert len(page(car_ban(), car_ban()).css("h1")) == 2


@settings(derandomize=True, deadline=None, max_examples=40, database=None, phases=[Phase.generate])
@given(st.lists(st.sampled_from(MARKUP), min_size=1, max_size=4).map("".join))
def test_markup_in_a_thread_stays_text(markup):
    thread = car_ban()
    thread.title = f"{TITLE} {markup}"
    thread.posts[6].text, thread.posts[6].author = f"Shops {markup} will lose customers without parking.", markup
    html = page(thread)
    assert html.css_first("h1").text() == thread.title
    assert f"“{thread.posts[6].text}” — {markup}" in html.text()
    assert not html.css("a, img, b, code, s, table")
