"""The HTTP client that every platform's fetcher uses."""

import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from typing import Any

import httpx
import tenacity

from rejoinder.errors import FetchError
from rejoinder.sources.fetch.rate_limits import seconds_to_wait
from rejoinder.sources.options import Options
from rejoinder.sources.plumbing.records import decode

ATTEMPTS = 4
FIRST_BACKOFF = 0.5
MAX_CONNECTIONS = 48
MAX_REDIRECTS = 5
MAX_RESPONSE_BYTES = 64_000_000
SILENCE_SECONDS = 20
RESPONSE_SECONDS = 120

VERSION = version("rejoinder")

_HEADERS = {"User-Agent": f"rejoinder/{VERSION}", "Accept": "application/json", "Accept-Encoding": "gzip"}
_ADVICE = {
    401: "it wants a key or a login; check your key, or save the thread's JSON from a browser",
    402: "the account has no credit left; add some",
    403: "it refuses this reader; save the thread's JSON from a browser",
    404: "the post is deleted, private or not there; check the link",
    429: "its rate limit is used up; try again later",
}


class Refused(FetchError):
    """The server answered with a status other than success."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class _Passing(FetchError):
    """A failure that another attempt may not meet."""


class Client:
    """Gets JSON within limits of time and size, and waits when a platform says to. Threads can share it."""

    def __init__(self, options: Options, transport: httpx.BaseTransport | None = None) -> None:
        self.options = options
        self._transport = transport
        # A session for each request in flight: one shared pool spends time that is quadratic in its connections.
        self._sessions: list[httpx.Client] = []
        self._idle: list[httpx.Client] = []
        self._closed = threading.Event()
        self._lock = threading.Lock()
        self._resume_at = 0.0

    def get(self, url: str, params: Any = None, headers: dict[str, str] | None = None) -> Any:
        return self._json(httpx.Request("GET", url, params=params, headers=_HEADERS | (headers or {})))

    def post(self, url: str, form: dict[str, str], headers: dict[str, str] | None = None) -> Any:
        return self._json(httpx.Request("POST", url, data=form, headers=_HEADERS | (headers or {})))

    def pause(self, seconds: float) -> None:
        """Hold back every request for a while."""
        with self._lock:
            resume_at = time.monotonic() + seconds
            if 5 <= seconds <= self.options.max_wait and resume_at > self._resume_at + 5:
                self.options.on_note(f"Waiting {seconds:.0f} s for the platform's rate limit.")
            self._resume_at = max(self._resume_at, resume_at)

    def close(self) -> None:
        self._closed.set()
        with self._lock:
            for session in self._sessions:
                session.close()

    @contextmanager
    def _session(self) -> Iterator[httpx.Client]:
        with self._lock:
            if self._closed.is_set():
                raise FetchError("the fetch was stopped")
            if not self._idle:
                verify = True if self._transport else _certificates()
                self._idle.append(httpx.Client(transport=self._transport, verify=verify, timeout=SILENCE_SECONDS))
                self._sessions.append(self._idle[-1])
            session = self._idle.pop()
        try:
            yield session
        finally:
            self._idle.append(session)

    def _json(self, request: httpx.Request) -> Any:
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_Passing),
            stop=tenacity.stop_after_attempt(ATTEMPTS),
            wait=tenacity.wait_exponential(FIRST_BACKOFF) + tenacity.wait_random(0, FIRST_BACKOFF),
            sleep=self._sleep,
            reraise=True,
        )
        return retrying(self._attempt, request)

    def _sleep(self, seconds: float) -> None:
        if self._closed.wait(seconds):
            raise FetchError("the fetch was stopped")

    def _attempt(self, request: httpx.Request) -> Any:
        host = request.url.host
        while (wait := self._resume_at - time.monotonic()) > 0:
            if wait > self.options.max_wait:
                raise FetchError(f"{host} allows no more requests for {wait:,.0f} s; try again then")
            self._sleep(wait)
        try:
            with self._session() as session:
                response, body = _exchange(session, request)
        except httpx.TimeoutException:
            raise _Passing(f"{host} did not answer in time; try again later") from None
        except (httpx.LocalProtocolError, httpx.UnsupportedProtocol, httpx.InvalidURL, UnicodeError):
            # These quote the request, which may hold a key.
            raise FetchError(f"a request to {host} could not be made; check the link and your keys") from None
        except httpx.HTTPError as error:
            raise _Passing(f"{host} could not be reached ({error}); check the link and your connection") from None
        status = response.status_code
        if (seconds := seconds_to_wait(response)) is not None:
            self.pause(seconds)
        if status in (408, 429) or status >= 500:
            raise _Passing(f"{host} answered HTTP {status}: {_ADVICE.get(status, 'it is in trouble; try again later')}")
        if not response.is_success:
            raise Refused(f"{host} answered HTTP {status}: {_ADVICE.get(status, 'check the link')}", status)
        try:
            return decode(body.decode("utf-8-sig"))
        except (ValueError, RecursionError):
            kind = "a web page" if body.lstrip().startswith(b"<") else "broken data"
            raise _Passing(f"{host} sent {kind} instead of JSON; check the link, or try again later") from None


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _exchange(session: httpx.Client, request: httpx.Request) -> tuple[httpx.Response, bytes]:
    # httpx would follow redirects itself, but it reads their bodies without a limit.
    for _ in range(MAX_REDIRECTS + 1):
        response = session.send(request, stream=True)
        try:
            if response.next_request is None:
                return response, _body(response) if response.is_success else b""
        finally:
            response.close()
        request = response.next_request
        request.headers.pop("Authorization", None)
    raise FetchError(f"{request.url.host} redirects more than {MAX_REDIRECTS} times; check the link")


def _body(response: httpx.Response) -> bytes:
    host = response.request.url.host
    if response.headers.get("Content-Encoding", "gzip").lower() not in ("gzip", "identity"):
        # Stacked or denser encodings could unpack far past the limit in one step.
        raise FetchError(f"{host} sent a compression that was not asked for; save the thread's JSON from a browser")
    deadline = time.monotonic() + RESPONSE_SECONDS
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > MAX_RESPONSE_BYTES:
            raise FetchError(f"{host} sent more than the limit of {MAX_RESPONSE_BYTES:,} bytes; link to one branch")
        if time.monotonic() > deadline:
            raise FetchError(f"{host} took more than {RESPONSE_SECONDS} s over one reply; try again later")
    return bytes(body)
