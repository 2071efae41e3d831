"""Steps that the app's browser tests share. Set REJOINDER_SCREENSHOTS to a folder to see each one."""

import os
from pathlib import Path

from playwright.sync_api import expect


def look(page, name):
    if folder := os.environ.get("REJOINDER_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"))


def press(place, name, **options):
    place.get_by_role("button", name=name, **options).click()


def row(page, post):
    return page.locator(f'.rj-row[data-post="{post}"]')


def open_thread(page, app, id):
    app.ready(id)
    page.goto(f"{app.address}/threads/{id}")
    expect(page.get_by_role("button", name="Review labels")).to_be_visible()


def expect_refusals(page, count):
    """The browser logs each refused request, even one that the page handles."""
    assert [error.startswith("Failed to load resource") for error in page.errors] == [True] * count
    page.errors.clear()
