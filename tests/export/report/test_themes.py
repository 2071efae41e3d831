"""Themes lead the page, and what the page says about itself is true."""

from playwright.sync_api import expect

from rejoinder.thread import PERSON, Gap, Post, Thread
from rejoinder.thread.insight import Insight, Quote, Theme
from tests.export.report.looking import expect_address, listed, row, settle
from tests.export.report.threads import cars, grown, reply, themed

# Near the top left of a block, in shares of the map's width and height.
BLOCKS = {"unfair": (0.01, 0.26), "air": (0.26, 0.26)}
COLOUR_AT = """(canvas, [x, y]) => {
    const pen = canvas.getContext("2d");
    const [red, green, blue] = pen.getImageData(x * canvas.width, y * canvas.height, 1, 1).data;
    return [red, green, blue].map(part => Math.round(part / 32));
}"""


def painted(page):
    settle(page)
    return {post: page.locator("canvas").evaluate(COLOUR_AT, at) for post, at in BLOCKS.items()}


def test_themes_lead_in_place_of_the_lists_and_say_what_they_cover(show):
    page = show(themed())
    expect(page.locator("h2").first).to_have_text("What it is about")
    expect(page.locator(".rj-themes")).to_contain_text(
        "These 2 themes cover 5 of 6 replies. Names, groups and sizes are approximate."
    )
    first, second = page.locator(".rj-theme").all()
    expect(first.locator("h3, .rj-note, q")).to_have_text(
        [
            "Who cannot walk",
            "3 posts by 2 people; 1 disagrees with others here",
            "A ban is unfair.",
            "Permits would cover those people.",
        ]
    )
    expect(second).not_to_contain_text("disagree")
    expect(page.locator(".rj-points")).to_have_count(0)


def test_choosing_a_theme_filters_the_discussion_and_colours_the_map(show):
    page = show(themed())
    by_theme = painted(page)
    assert by_theme["air"] != by_theme["unfair"]
    page.get_by_role("button", name="Kind of reply").click()
    assert painted(page)["air"] != by_theme["air"]

    page.locator(".rj-theme").get_by_role("button", name="Clean air").click()
    assert listed(page) == ["air", "breathe"]
    expect_address(page, theme="t2")
    expect(page.locator("canvas")).to_be_in_viewport()
    chosen = painted(page)
    assert chosen["air"] == by_theme["air"]
    assert chosen["unfair"] != by_theme["unfair"]

    page.locator(".rj-legend").get_by_role("button", name="Who cannot walk").click()
    assert listed(page) == ["unfair", "permits", "granted"]


def test_a_number_on_the_map_opens_its_own_post(show):
    thread = grown(400, parent=lambda number: 0)
    # Neighbours, whose numbers cannot all lie on their own narrow blocks.
    quotes = [Quote(post=post, start=0, end=5) for post in ("1", "2", "3")]
    thread.insight.themes = [Theme(name="A theme", posts=[it.post], people=1, quote=it) for it in quotes]
    page = show(thread)
    for x, post in [(9, 1), (29, 2), (49, 3)]:
        page.locator("canvas").click(position={"x": x, "y": 114})
        expect(page.locator(".rj-readout")).to_contain_text(f"Reply number {post}.")


def test_a_quote_that_is_shown_with_an_answer_has_it_when_chosen(show):
    thread = themed()
    thread.links = []
    page = show(thread)
    page.locator(".rj-themes").get_by_text("A ban is unfair.").click()
    expect(page.locator(".rj-inspector")).to_contain_text("Permits would cover those people.")
    expect(page.locator(".rj-inspector")).not_to_contain_text("No reply")
    page.locator(".rj-concessions").get_by_text("Permits would cover").click()
    expect(page.locator(".rj-inspector")).to_contain_text("You're right about permits.")


def test_inferred_reply_links_are_shown_as_such(show):
    thread = themed()
    thread.posts[2].parent_by, thread.posts[3].parent_by = "a model", PERSON
    page = show(thread)
    expect(page.locator(".rj-header")).to_contain_text("For 1 reply the source does not say who is being answered")
    expect(page.get_by_role("button", name="probably to")).to_have_text(["probably to ben"])
    expect(row(page, "granted").locator(".rj-byline")).to_contain_text("to anamoved")
    expect(page.locator(".rj-themes .rj-answer")).to_contain_text("reply link inferred")


def test_the_participants_own_votes_come_first(show):
    posts = [
        Post(id="0", parent=None, text="Mill Street"),
        Post(id="yes", parent="0", text="Close it.", agrees=80, disagrees=10),
        Post(id="even", parent="0", text="Toll it.", agrees=30, disagrees=28),
    ]
    page = show(Thread(id="polis", posts=posts))
    expect(page.locator("h2").first).to_have_text("How people voted")
    expect(page.locator(".rj-ballots h3")).to_have_text(["Voters agreed most", "Voters were split"])
    expect(page.locator(".rj-ballots figcaption")).to_have_text(["80 agreed, 10 disagreed", "30 agreed, 28 disagreed"])
    page.locator(".rj-ballots q", has_text="Toll it.").click()
    expect(page.locator(".rj-current")).to_have_attribute("data-post", "even")


def test_a_missing_opening_post_is_explained_in_words(show):
    posts = [
        Post(id="0", parent=None, text="", missing="not included"),
        *(reply(str(id), "0", "a", "I think so too.", unjudged="parent: no text") for id in (1, 2)),
        reply("3", "1", "b", "I do not.", "attack"),
    ]
    gaps = [Gap(reason="not fetched", count=12)]
    page = show(Thread(id="mastodon-1092", posts=posts, gaps=gaps, insight=Insight()))
    expect(page).to_have_title("Replies to a missing post")
    expect(page.locator(".rj-header .rj-note")).to_have_text(
        "This copy lacks 12 posts (not fetched). 2 replies were not judged, because the opening post is missing."
    )
    expect(page.locator(".rj-legend .rj-badge")).to_have_text(["−1 attacks it", "2 not judged"])


def test_replies_are_counted_toward_their_parents_and_not_as_sides(show):
    page = show(cars())
    expect(page.locator(".rj-legend")).to_contain_text("each toward the post that it answers")
    expect(page.locator(".rj-legend .rj-badge")).to_contain_text(["3 support it", "2 attack it", "1 does neither"])
    assert "%" not in page.inner_text(".rj-header")
