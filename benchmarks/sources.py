"""Time reading: `rejoinder convert` on each kind of file, and a Hacker News thread from a loopback server.

Run from the checkout: python -m benchmarks.sources $DATA [--posts N]
"""

import argparse
import csv
import html
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import count, cycle
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

import rejoinder
from rejoinder.thread import Post, Thread
from tests.platforms import Platforms


def copies(data: Path, posts: int) -> Iterator[Thread]:
    """The benchmark threads, repeated under new ids until there are enough posts."""
    done = 0
    for thread in cycle(rejoinder.read(data / "bench" / "hn.jsonl.gz")):
        if done >= posts:
            return
        ids = {post.id: str(done + place) for place, post in enumerate(thread.posts, 1)}
        renamed = [
            post.model_copy(update={"id": ids[post.id], "parent": ids.get(post.parent or "")}) for post in thread.posts
        ]
        yield Thread(id=renamed[0].id, posts=renamed)
        done += len(renamed)


def firebase(thread: Thread, post: Post) -> dict[str, Any]:
    text = html.escape(post.text).replace("\n\n", "<p>")
    content = {"type": "comment", "parent": int(post.parent), "text": text} if post.parent else {"type": "story"}
    return {"id": int(post.id), "by": post.author, "time": 1_400_000_000} | content


def pushshift(thread: Thread, post: Post) -> dict[str, Any]:
    record = {"id": post.id, "author": post.author, "created_utc": 1_400_000_000, "subreddit": "test"}
    if not post.parent:
        return record | {"title": post.text, "selftext": ""}
    return record | {"link_id": thread.id, "parent_id": post.parent, "body": html.escape(post.text, quote=False)}


def nested(thread: Thread) -> dict[str, Any]:
    records = {post.id: {"user": {"name": post.author}, "body": post.text, "replies": []} for post in thread.posts}
    for post in thread.posts[1:]:
        records[post.parent]["replies"].append(records[post.id])
    return records[thread.posts[0].id] | {"title": thread.id}


def write_samples(threads: list[Thread], folder: Path) -> None:
    (folder / "documents.jsonl").write_bytes(b"".join(thread.to_json() + b"\n" for thread in threads))
    for shape in (firebase, pushshift):
        records = (json.dumps(shape(thread, post)) + "\n" for thread in threads for post in thread.posts)
        (folder / f"{shape.__name__}.jsonl").write_text("".join(records))
    (folder / "nested.jsonl").write_text("".join(json.dumps(nested(thread)) + "\n" for thread in threads))
    rows = [("id", "parent", "author", "text")]
    rows += [(post.id, post.parent, post.author, post.text) for thread in threads for post in thread.posts]
    with (folder / "table.csv").open("w", newline="", encoding="utf-8") as table:
        csv.writer(table).writerows(rows)
    times = (f"{datetime(2020, 1, 1) + timedelta(minutes=17 * at):%B %d, %Y at %I:%M %p}" for at in count())
    with (folder / "dates.csv").open("w", newline="", encoding="utf-8") as table:
        csv.writer(table).writerows([(*rows[0], "date"), *((*row, next(times)) for row in rows[1:])])
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet()
    for row in rows:
        sheet.append([cell and ILLEGAL_CHARACTERS_RE.sub("", cell) for cell in row])
    workbook.save(folder / "workbook.xlsx")


def convert(source: object, folder: Path, env: dict[str, str] | None = None) -> tuple[int, float]:
    """The posts written and the seconds taken, start-up included."""
    output = folder / "out" / "threads.jsonl"
    start = time.perf_counter()
    command = [sys.executable, "-m", "rejoinder", "convert", str(source), "-o", str(output)]
    subprocess.run(command, check=True, env=os.environ | (env or {}), stderr=subprocess.DEVNULL)
    seconds = time.perf_counter() - start
    return sum(len(thread.posts) for thread in rejoinder.read(output)), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--posts", type=int, default=100_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_samples(list(copies(arguments.data, arguments.posts)), folder)
        for sample in sorted(folder.iterdir()):
            posts, seconds = convert(sample, folder)
            print(f"{sample.name:16} {posts:9,} posts {seconds:6.2f} s {posts / seconds:9,.0f} posts/s", flush=True)

        with Platforms(latency=0.05) as platforms:
            # The shape matters: an item can be asked for only once its parent has come.
            site, ids = platforms.hackernews, {}
            [large] = rejoinder.read(arguments.data / "bench" / "hn-large.jsonl.gz")
            for post in rejoinder.Tree(large).walk():
                ids[post.id] = site.comment(ids.get(post.parent or ""), post.text)
            posts, seconds = convert(site.link(min(site.items)), folder, platforms.env)
            print(f"{'link, 50 ms':16} {posts:9,} posts {seconds:6.2f} s")


if __name__ == "__main__":
    main()
