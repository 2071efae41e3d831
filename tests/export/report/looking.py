"""Finding things on the page."""

from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect


def row(page, post):
    return page.locator(f'.rj-row[data-post="{post}"]')


def mark(page, unit):
    return page.locator(f'[data-unit="{unit}"]')


def listed(page):
    return page.locator(".rj-row").evaluate_all("rows => rows.map(row => row.dataset.post)")


def expect_address(page, **state):
    page.wait_for_url(lambda url: dict(parse_qsl(urlsplit(url).fragment)) == state, wait_until="commit")


def expect_listed(page, posts):
    expect(page.locator(".rj-row")).to_have_count(len(posts))
    assert listed(page) == posts


def settle(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
