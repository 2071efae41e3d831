"""The report: one file that holds the viewer and its threads, and may load nothing else."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from hashlib import sha256
from html import escape

from markdown_it import MarkdownIt
from pydantic_core import to_json

from rejoinder.errors import InputError
from rejoinder.export.report.assets import asset, viewer_script, viewer_style
from rejoinder.export.report.data import Data, viewer_data
from rejoinder.export.summary import markdown
from rejoinder.export.summary.comparison import compared
from rejoinder.export.summary.digest import Digest
from rejoinder.insight import insight_of
from rejoinder.thread import Thread

# About 200 MB, which is as much as a browser can be asked to open.
MAX_POSTS = 200_000


def render(threads: Iterable[Thread]) -> str:
    """A self-contained HTML page. With several threads it opens on an index."""
    held = [thread.model_copy(update={"insight": insight_of(thread)}) for thread in _within_limit(threads)]
    shown = [viewer_data(thread) for thread in held]
    if len(held) > 1:
        for data, thread in zip(shown, held, strict=True):
            data["row"] = compared(Digest(thread))._asdict()
    script = viewer_script() + asset("js/page.js")
    style = viewer_style() + asset("css/page.css")
    policy = (
        f"default-src 'none'; script-src {_hashed(script)}; style-src {_hashed(style)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    return asset("page.html").format(
        policy=policy,
        title=escape(shown[0]["title"]) if len(shown) == 1 else f"{len(shown):,} threads",
        style=style,
        # Mail and file previews often run no scripts.
        summary=MarkdownIt("js-default").render(markdown.render(held)),
        threads="\n".join(f'<script type="application/json" data-thread>{_inert(data)}</script>' for data in shown),
        script=script,
    )


def notebook_html(thread: Thread) -> str:
    """The report in a sandboxed frame, so that it and the notebook cannot touch each other."""
    return (
        '<iframe title="Rejoinder report" sandbox="allow-scripts allow-popups allow-popups-to-escape-sandbox" '
        f'style="width: 100%; height: 760px; border: 1px solid #8884" srcdoc="{escape(render([thread]))}"></iframe>'
    )


def _within_limit(threads: Iterable[Thread]) -> Iterator[Thread]:
    posts = 0
    for thread in threads:
        posts += len(thread.posts)
        if posts > MAX_POSTS:
            raise InputError(
                f"a report holds at most {MAX_POSTS:,} posts; write .jsonl, or a report for each thread "
                "with -o FOLDER/ --to html"
            )
        yield thread


def _hashed(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _inert(data: Data) -> str:
    # Without a "<", nothing in a post can end the element that holds it.
    return to_json(data).decode().replace("<", "\\u003c")
