"""Finding things on the page."""

import time
from urllib.parse import parse_qs

from playwright.sync_api import expect

from tests.browser import PATIENCE_MS


def row(page, post):
    return page.locator(f'.rj-row[data-post="{post}"]')


def mark(page, unit):
    return page.locator(f'[data-unit="{unit}"]')


def listed(page):
    return page.locator(".rj-row").evaluate_all("rows => rows.map(row => row.dataset.post)")


def expect_address(page, **state):
    wanted = {name: [value] for name, value in state.items()}
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while (found := parse_qs(page.evaluate("location.hash.slice(1)"))) != wanted and time.monotonic() < deadline:
        page.wait_for_timeout(50)
    assert found == wanted


def expect_listed(page, posts):
    expect(page.locator(".rj-row")).to_have_count(len(posts))
    assert listed(page) == posts


def travel(page, steps):
    """Back or Forward. Playwright's own wait for a load never ends in Firefox when the document stays."""
    arrive = "steps => new Promise(done => (addEventListener('popstate', () => done()), history.go(steps)))"
    page.evaluate(arrive, steps)


def settle(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
