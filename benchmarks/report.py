"""Size and speed of the HTML report in Chromium.

rejoinder mine $DATA/bench/hn-large.jsonl.gz -o large.jsonl
python -m benchmarks.report large.jsonl --times 1 10
"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser

import rejoinder
from rejoinder.export.report import render, viewer_data
from rejoinder.thread import Thread
from tests.browser import chromium, watched_page

# Every timing ends when the browser has painted the result.
PAINTED = "await new Promise(done => requestAnimationFrame(() => setTimeout(done)));"
LOADED = f"""addEventListener("DOMContentLoaded", async () => {{ {PAINTED} window.interactive = performance.now() }})"""
MOUNT = """() => {
    const data = JSON.parse(document.querySelector("[data-thread]").textContent);
    const element = document.body.appendChild(document.createElement("div"));
    window.viewer = Rejoinder.mount(element, data, {address: true});
    document.querySelector("main").remove();
}"""
SEARCH = 'viewer.filter({{q: "{}"}})'
ACTIONS = {
    "jump to the last post": "viewer.reveal(viewer.data.posts.at(-1).id)",
    "new post": "viewer.merge({posts: [{id: 'new', parent: viewer.selection.post, text: 'No.', polarity: 'attack'}]})",
    "search": SEARCH.format("the"),
    "clear search": SEARCH.format(""),
    "choose a theme": "viewer.show({theme: viewer.data.themes[0]?.id})",
    "zoom": "document.querySelector('[aria-label=\"Zoom in\"]').click()",
}


def repeated(thread: Thread, times: int) -> Thread:
    """The thread with all its replies there `times` times."""
    root = next(post.id for post in thread.posts if post.parent is None)
    shared = {root, *(unit.id for unit in thread.units if unit.post == root)}

    def copies(records: list, *ids: str) -> list:
        return records + [
            record.model_copy(update={name: renamed(getattr(record, name), copy) for name in ids})
            for copy in range(1, times)
            for record in records
            if getattr(record, ids[0]) not in shared
        ]

    def renamed(id: str, copy: int) -> str:
        return id if id in shared else f"{copy}{id}"

    posts, units = copies(thread.posts, "id", "parent"), copies(thread.units, "id", "post")
    return thread.model_copy(update={"posts": posts, "units": units, "links": copies(thread.links, "source", "target")})


def in_browser(browser: Browser, path: Path) -> dict[str, float]:
    with watched_page(browser) as page:
        page.add_init_script(LOADED)
        page.goto(path.as_uri())
        timings = {"interactive": page.wait_for_function("window.interactive").json_value()}
        page.evaluate(MOUNT)
        for name, action in ACTIONS.items():
            page.wait_for_timeout(300)
            timed = f"const start = performance.now(); {action}; {PAINTED} return performance.now() - start"
            timings[name] = page.evaluate(f"async () => {{ {timed} }}")
        return timings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mined", help="a mined thread")
    parser.add_argument("--times", type=int, nargs="+", default=[1], help="multiples of its size")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    original = next(iter(rejoinder.read(args.mined)))
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        for thread in (repeated(original, times) for times in args.times):
            start = time.perf_counter()
            viewer_data(thread)
            middle = time.perf_counter()
            html = render([thread]).encode()
            print(f"{len(thread.posts):,} posts, {len(thread.units):,} units: {len(html) / 1e6:.2f} MB")
            print(f"  {'write':24}{1000 * (time.perf_counter() - middle):6.0f} ms")
            print(f"  {'viewer_data':24}{1000 * (middle - start):6.0f} ms")
            path = Path(folder, "report.html")
            path.write_bytes(html)
            runs = [in_browser(browser, path) for _ in range(args.runs)]
            for name in runs[0]:
                print(f"  {name:24}{median(run[name] for run in runs):6.0f} ms")


if __name__ == "__main__":
    main()
