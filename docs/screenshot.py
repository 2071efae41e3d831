"""Redraws demo.png from the demo thread and the shipped model: `python -m docs.screenshot`.

The report uses the computer's own fonts. On Debian, install fonts-sil-charis and fonts-inter first.
"""

from pathlib import Path

import rejoinder
from rejoinder.demo import demo_thread
from rejoinder.export.report import render
from tests.browser import chromium, watched_page


def main() -> None:
    html = render([rejoinder.mine(demo_thread())])
    with (
        chromium() as browser,
        watched_page(browser, viewport={"width": 1200, "height": 800}, device_scale_factor=1.5) as page,
    ):
        page.set_content(html)
        bottom = page.locator("canvas").evaluate("map => map.getBoundingClientRect().bottom")
        top_of_page = {"x": 0, "y": 0, "width": 1200, "height": bottom + 8}
        page.screenshot(path=Path(__file__).with_name("demo.png"), full_page=True, clip=top_of_page)


if __name__ == "__main__":
    main()
