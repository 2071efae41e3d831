import json
import subprocess
import sys
import threading
from contextlib import contextmanager

import httpx

from rejoinder.server.settings import Settings
from rejoinder.server.web.library import Library
from rejoinder.server.web.running import Server, address_of, listen
from rejoinder.thread import parse
from tests.live.helpers import PATIENCE

TOKEN = "a-token-for-these-tests"


class App(httpx.Client):
    """A client of one server, with the steps that most tests take."""

    def __init__(self, address, **options):
        super().__init__(base_url=f"{address}/api", timeout=PATIENCE, trust_env=False, **options)
        self.address = address

    def ask(self, method, path, **options):
        response = self.request(method, path, **options)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def add(self, link, follow=False):
        return self.ready(self.ask("POST", "/threads", json={"url": link, "follow": follow})["id"])["id"]

    def upload(self, document):
        return self.ask("POST", "/uploads", content=json.dumps(document))["threads"][0]["id"]

    def ready(self, id, state="ready"):
        listing = self.ask("GET", f"/threads/{id}", params={"wait": PATIENCE - 1})
        assert listing["state"] == state, listing
        return listing

    def thread(self, id):
        return parse(self.ask("GET", f"/threads/{id}/export"))

    def post_of(self, id, post):
        return next(it for it in self.thread(id).posts if it.id == str(post))

    def correct(self, id, kind, **edit):
        edit |= {"post": str(edit["post"])} if "post" in edit else {}
        return self.ask("POST", f"/threads/{id}/corrections", json={"kind": kind, **edit})["id"]

    @contextmanager
    def events(self, id):
        """Yield a thread's events as (name, data)."""

        def parsed(lines):
            for line in lines:
                if line.startswith("event: "):
                    yield line.removeprefix("event: "), json.loads(next(lines).removeprefix("data: "))

        with self.stream("GET", f"/threads/{id}/events") as response:
            # Not `iter_lines`, which also breaks at separators that a post's text may hold.
            yield parsed(_lines(response.iter_bytes()))


def _lines(chunks):
    rest = b""
    for chunk in chunks:
        *lines, rest = (rest + chunk).split(b"\n")
        yield from (line.decode() for line in lines)


@contextmanager
def serving(miner, transport=None, **options):
    """The app on a loopback port, in this process."""
    settings = Settings(port=0, **options)
    with listen(settings) as listener:
        library = Library(settings, miner, transport)
        server = Server(library)
        library.resume()
        worker = threading.Thread(target=server.run, args=([listener],))
        worker.start()
        try:
            with App(address_of(listener)) as app:
                yield app
        finally:
            server.should_exit = True
            worker.join()


@contextmanager
def serve_command(*options):
    """`rejoinder serve` in a process of its own, which is `app.process`."""
    command = [sys.executable, "-m", "rejoinder", "serve", "--port", "0", *map(str, options)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stderr.readline()
            assert line.startswith("Rejoinder is at "), line + process.stderr.read()
            with App(line.split()[3]) as app:
                app.process = process
                yield app
        finally:
            process.kill()


def document(replies, name="t"):
    """A flat thread with this many short replies."""
    sayings = ("No, that is wrong.", "Yes, I agree.", "When is the vote?")
    posts = [{"id": str(n), "parent": "0", "text": f"{sayings[n % 3]} {n}"} for n in range(1, replies + 1)]
    return {"id": name, "posts": [{"id": "0", "parent": None, "text": "Cars should be banned."}, *posts]}


def structured(name="s"):
    """A thread that brings its own units and links, for a miner that keeps them."""
    texts = {"1": "Ban cars. They are loud.", "2": "A ban is unfair. Many cannot walk.", "3": "Nice weather."}
    posts = [{"id": id, "parent": None if id == "1" else "1", "text": text} for id, text in texts.items()]
    spans = {
        "ban": ("1", 0, 9),
        "loud": ("1", 10, 24),
        "unfair": ("2", 0, 16),
        "walk": ("2", 17, 34),
        "sun": ("3", 0, 13),
    }
    units = [dict(zip(("post", "start", "end"), span, strict=True), id=id, role="claim") for id, span in spans.items()]
    return {
        "id": name,
        "posts": posts,
        "units": units,
        "links": [{"source": "unfair", "target": "ban", "polarity": "attack"}],
    }
