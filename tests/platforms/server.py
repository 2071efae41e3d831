"""One loopback server for all platforms, with latency and faults on demand."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

from tests.platforms import sites
from tests.platforms.site import NOT_FOUND, Request


class Server(ThreadingHTTPServer):
    """Records requests in `requests`, and answers 404 to all for which no fault is set."""

    request_queue_size = 256

    def __init__(self, latency=0.0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.latency = latency
        self.requests = []
        self.most_at_once = 0
        self._at_once = 0
        self._faults = []
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def fault(self, path_part, reply, times=1, after=0):
        """Let `after` requests whose path contains `path_part` pass, then give `reply` to the next `times`."""
        self._faults.append((path_part, [None] * after + [reply] * times))

    def answer(self, request):
        return NOT_FOUND

    def respond(self, request):
        with self._lock:
            self.requests.append(request)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
            fault = next((left.pop(0) for part, left in self._faults if left and part in request.path), None)
        reply = fault or self.answer(request)
        time.sleep(self.latency + reply.delay)
        with self._lock:
            self._at_once -= 1
        return reply

    def handle_error(self, request, client_address):
        """Clients hang up on purpose when a reply is too large or too slow."""


class Platforms(Server):
    def __init__(self, latency=0.0):
        super().__init__(latency)
        self.hackernews = sites.HackerNews(self.address)
        self.reddit = sites.Reddit(self.address)
        self.x = sites.X(self.address)
        self.bluesky = sites.Bluesky(self.address)
        self.mastodon = sites.Mastodon(self.address)
        self.discourse = sites.Discourse(self.address)
        self.lobsters = sites.Lobsters(self.address)
        self.github = sites.GitHub(self.address)
        moved = ("HACKERNEWS_API", "REDDIT_API", "REDDIT_LOGIN", "X_API", "BLUESKY_API", "LOBSTERS_API", "GITHUB_API")
        self.env = {f"REJOINDER_{name}": self.address for name in moved} | sites.KEYS

    def answer(self, request):
        everyone = (self.hackernews, self.reddit, self.x, self.bluesky, self.mastodon, self.discourse, self.lobsters)
        return next(filter(None, (site.answer(request) for site in (*everyone, self.github))), NOT_FOUND)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = 1 << 16

    def do_GET(self):
        path, _, query = self.path.partition("?")
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.respond(Request(self.command, path, parse_qs(query) | parse_qs(form), headers))
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in ({"Content-Length": str(len(body))} | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass
