"""The docs' Python examples run, and their links lead somewhere."""

import bz2
import json
import re
import socket
from contextlib import ExitStack
from pathlib import Path

import pytest

import rejoinder
from rejoinder.demo import demo_thread
from rejoinder.server.grpc_service import start
from tests.llm.scripted import running

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)


def read(page):
    return page.read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def thread(miner):
    thread = demo_thread()
    thread.posts = thread.posts[:8]
    return miner.mine(thread)


@pytest.fixture
def files(thread, tmp_path, monkeypatch):
    """A working folder with the files that the examples name."""
    monkeypatch.chdir(tmp_path)
    for name in ("thread.json", "thread.jsonl", "mined.jsonl", "comments.csv"):
        rejoinder.write(thread, name)
    labelled = b"\n".join(thread.model_copy(update={"id": id}).to_json() for id in "ab")
    Path("labelled.jsonl").write_bytes(re.sub(rb',"by":"[^"]*"', b"", labelled))
    common = {"author": "ann", "subreddit": "cities", "created_utc": 1136073600}
    comment = {"id": "c1", "link_id": "t3_22569", "parent_id": "t3_22569", "body": "No, that is unfair."}
    submission = {"id": "22569", "title": "Ban cars downtown", "selftext": "", "num_comments": 1}
    for name, record in (("RC_2006-01.bz2", comment), ("RS_2006-01.bz2", submission)):
        Path(name).write_bytes(bz2.compress(json.dumps(record | common).encode()))


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


@pytest.mark.parametrize("page", [page for page in PAGES if EXAMPLE.search(read(page))], ids=lambda page: page.name)
def test_the_python_examples_run(page, files, thread, miner, cli):
    """A page's examples run in order, against servers of this test's own."""
    code = "\n".join(EXAMPLE.findall(read(page)))
    assert not re.search(r"https?://(?!localhost:8080/v1)", code), "examples must read files, so that they run offline"
    with ExitStack() as stack:
        if "localhost:8080" in code:
            code = code.replace("http://localhost:8080/v1", stack.enter_context(running()).url)
        if "127.0.0.1:50100" in code:
            stack.callback(start(address := free_address(), miner).stop, 0)
            code = code.replace('start("127.0.0.1:50100"', f'start("{free_address()}"')
            code = code.replace("127.0.0.1:50100", address).replace("wait_for_termination()", "stop(0)")
        if '"corpus' in code:
            assert cli("corpus", "RC_2006-01.bz2", "RS_2006-01.bz2", "-o", "corpus").returncode == 0
        exec(compile(code, page.name, "exec"), {"thread": thread, "rejoinder": rejoinder})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "code", read(page), flags=re.DOTALL)
    for path, heading in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if heading:
            titles = re.findall(r"^#+ (.*)", read(target), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles], path
