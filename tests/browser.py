"""A real browser for tests. Import both fixtures: `from tests.browser import browser, page  # noqa: F401`.

It is Chromium, or with TEST_BROWSER=firefox the Firefox on PATH.
"""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

# Generous, since tests share their cores. A passing test never waits this long.
PATIENCE_MS = 30_000
BROWSER = os.environ.get("TEST_BROWSER", "chromium")

needs_emulation = pytest.mark.skipif(BROWSER == "firefox", reason="no touch, print or scriptless mode over BiDi")


@contextmanager
def chromium():
    """The Chromium on PATH, or else the one from `playwright install chromium`."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as launched:
        yield launched


@contextmanager
def firefox():
    """An ordinary Firefox, driven over WebDriver BiDi. It resolves no names, so its own services reach nobody."""
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    offline = {"network.dns.disabled": True, "network.proxy.type": 0, "network.trr.mode": 5}
    with (
        sync_playwright() as playwright,
        playwright.firefox.launch(channel="moz-firefox", executable_path=path, firefox_user_prefs=offline) as launched,
    ):
        yield launched


# Playwright runs an event loop in this thread until it stops, so it must not outlive the module that asked for it.
@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with {"chromium": chromium, "firefox": firefox}[BROWSER]() as launched:
        yield launched


@contextmanager
def watched_page(browser, **options):
    """A page that must end with `page.errors` empty. `page.requests` lists the addresses that it asked for."""
    with browser.new_context(**{"viewport": {"width": 1280, "height": 800}} | options) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.errors, page.requests = [], []
        page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
        page.on("pageerror", lambda error: page.errors.append(error.stack or str(error)))
        context.on("request", lambda request: page.requests.append(request.url))
        yield page
        assert page.errors == []


@pytest.fixture
def page(browser):
    with watched_page(browser) as watched:
        yield watched
