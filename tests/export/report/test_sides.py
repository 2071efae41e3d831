"""The report's panel of sides."""

import pytest
from playwright.sync_api import expect

from rejoinder.insight import with_themes
from tests.export.report.looking import listed
from tests.insight.test_sides import crowd, ids
from tests.insight.threads import TITLE, sided_car_ban, with_chances

pytestmark = pytest.mark.usefixtures("plain_fit")


def test_each_side_has_its_quotes_people_and_themes_and_filters_the_discussion(show):
    page = show(with_themes(sided_car_ban(), [("Getting there", ["shops", "sales", "walk"])], by="person"))
    expect(page.locator(".rj-statement h3")).to_contain_text(TITLE)
    expect(page.locator(".rj-basis")).to_contain_text("Rests on the model")
    against = page.locator(".rj-camp[data-side=against]")
    expect(against).to_contain_text("Disabled people cannot walk")
    expect(against.locator(".rj-names button")).to_have_text(["cat", "fay"])
    against.get_by_role("button", name="Getting there").click()
    assert listed(page) == ["shops", "walk"]
    page.locator(".rj-camp[data-side=for]").get_by_role("button", name="Read their posts").click()
    assert {"air", "air2", "air3"} <= {*listed(page)} and "shops" not in listed(page)


def test_a_close_count_shows_only_ranges_and_markup_stays_text(show):
    text = "<img src=x onerror=alert(1)> is fine"
    page = show(with_chances(crowd(35), text, ids(0, 18), ids(18, 35), chance=0.8))
    expect(page.locator(".rj-statement h3")).to_have_text(text)
    expect(page.locator(".rj-verdict")).to_contain_text("Too uncertain")
    expect(page.locator(".rj-share i")).to_have_count(0)
    assert "about" not in page.inner_text(".rj-camp h4")
    page.locator(".rj-camp[data-side=for]").get_by_role("button", name="Show all").click()
    expect(page.locator(".rj-camp[data-side=for] .rj-names .rj-link")).to_have_count(18)
