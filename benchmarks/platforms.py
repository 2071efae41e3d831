"""Time `rejoinder convert` on the files of GitHub, mail, YouTube, Slack, Discord, Pol.is and Argdown.

Each holds one long discussion, but for mail and Argdown. Run from the checkout: python -m benchmarks.platforms $DATA
"""

import argparse
import csv
import io
import json
import re
import resource
import tempfile
import textwrap
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.sources import convert, copies
from rejoinder.export import to_bytes
from rejoinder.thread import Post, Thread

TIME = "2024-03-01T10:00:00Z"


def posts_of(threads: list[Thread]) -> list[Post]:
    return [post for thread in threads for post in thread.posts]


def github(threads: list[Thread]) -> str:
    link = "https://github.com/o/r/pull/1#issuecomment-"
    return json.dumps(
        [
            {"id": it.id, "user": {"login": it.author}, "body": it.text, "created_at": TIME, "html_url": link + it.id}
            for it in posts_of(threads)
        ]
    )


def youtube(threads: list[Thread]) -> str:
    comments = [
        {"id": post.id, "parent": thread.id if post.parent else "root", "text": post.text, "author": post.author}
        | {"timestamp": 1_700_000_000}
        for thread in threads
        for post in thread.posts
    ]
    return json.dumps({"id": "v", "title": "A video", "extractor": "youtube", "comments": comments})


def slack(threads: list[Thread]) -> str:
    return json.dumps(
        [
            {"type": "message", "user": post.author, "text": post.text}
            | {"ts": f"{1_700_000_000 + int(post.id)}.0001", "thread_ts": f"{1_700_000_000 + int(thread.id)}.0001"}
            for thread in threads
            for post in thread.posts
        ]
    )


def discord(threads: list[Thread]) -> str:
    messages = [
        {"id": it.id, "timestamp": TIME, "content": it.text, "author": {"name": it.author}}
        | ({"type": "Reply", "reference": {"messageId": it.parent}} if it.parent else {"type": "Default"})
        for it in posts_of(threads)
    ]
    return json.dumps({"guild": {"id": "1"}, "channel": {"id": "2"}, "messages": messages})


def polis(threads: list[Thread]) -> str:
    table = io.StringIO()
    rows = [(1_700_000_000_000, post.id, post.author, 3, 1, 1, post.text) for post in posts_of(threads)]
    names = ("timestamp", "comment-id", "author-id", "agrees", "disagrees", "moderated", "comment-body")
    csv.writer(table).writerows([names, *rows])
    return table.getvalue()


def mail(threads: list[Thread]) -> str:
    """Each answer is wrapped and signed, and quotes its parent below."""
    posts = posts_of(threads)
    wrapped = {post.id: "\n\n".join(map(textwrap.fill, post.text.split("\n\n"))) for post in posts}
    messages = []
    for post in posts:
        head = f"From a at t.example  Fri Mar  1 10:00:00 2024\nFrom: a at t.example ({post.author})\n"
        head += f"Date: Fri, 1 Mar 2024 10:00:00 +0100\nMessage-ID: <{post.id}@t.example>\n"
        body = f"{wrapped[post.id]}\n\n-- \n{post.author}\n"
        if post.parent:
            head += f"In-Reply-To: <{post.parent}@t.example>\n"
            body += f"\nOn 1 March 2024, someone wrote:\n{textwrap.indent(wrapped[post.parent], '> ', bool)}\n"
        messages.append(f"{head}Subject: {'Re: ' * bool(post.parent)}[list] A subject\n\n{body}\n")
    return "".join(messages)


def real_mail(data: Path, threads: list[Thread]) -> str:
    """A real archive, repeated under new ids. Its messages are three times as long."""
    archive = (data / "threads" / "mbox" / "r-package-devel-2017q3.mbox").read_text(encoding="utf-8")
    repeats = len(posts_of(threads)) // archive.count("\nMessage-ID:") + 1
    return "".join(re.sub(r"<(?=[^<>\s]+@)", f"<{number}.", archive) for number in range(repeats))


def argdown(threads: list[Thread]) -> str:
    argued = [
        Thread(id=it.id, posts=[post.model_copy(update={"polarity": post.parent and "attack"}) for post in it.posts])
        for it in threads
    ]
    return to_bytes(argued, "argdown", level="post").decode()


WRITERS: dict[str, Callable[[list[Thread]], str]] = {
    "github.json": github,
    "youtube.json": youtube,
    "slack.json": slack,
    "discord.json": discord,
    "polis.csv": polis,
    "mail.mbox": mail,
    "map.argdown": argdown,
}


def cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--posts", type=int, nargs="+", default=[10_000, 100_000])
    arguments = parser.parse_args()
    for size in arguments.posts:
        threads = list(copies(arguments.data, size))
        for name, write in (WRITERS | {"real.mbox": partial(real_mail, arguments.data)}).items():
            with tempfile.TemporaryDirectory() as folder:
                (path := Path(folder) / name).write_text(write(threads), encoding="utf-8", newline="")
                before = cpu_seconds()
                posts, seconds = convert(path, Path(folder))
                rates = f"{posts / seconds:7,.0f} posts/s {posts / (cpu_seconds() - before):7,.0f} per CPU second"
            print(f"{name:13} {posts:8,} posts {seconds:6.2f} s {rates}", flush=True)


if __name__ == "__main__":
    main()
