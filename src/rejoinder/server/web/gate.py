"""Who may ask the server for anything: the checks of Host, Origin, token and size, before any route."""

import hmac
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rejoinder.server.settings import Settings, bears, is_loopback

COOKIE = "rejoinder_session"

_NEEDS_NO_TOKEN = ("/api/health",)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def session_of(token: str) -> str:
    """What a browser keeps, instead of the token itself."""
    return hmac.new(token.encode(), b"session", "sha256").hexdigest()


class Gate:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app
        if scope["type"] == "http" and (refusal := self._refusal(Request(scope))):
            status, why = refusal
            app = JSONResponse({"detail": why}, status, {"WWW-Authenticate": "Bearer"} if status == 401 else None)
        await app(scope, receive, send_guarded)

    def _refusal(self, request: Request) -> tuple[int, str] | None:
        headers, token = request.headers, self._settings.token
        host, path = headers.get("host", "").lower(), request.scope["path"]
        is_api = path.startswith("/api/")
        # Another site can point its own name at this machine. With a token that gains it nothing.
        if token is None and not is_loopback(_name_in(host)):
            return 403, "this server answers only to localhost; to use another name, start it with a token"
        is_foreign = headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}")
        if is_foreign or (is_api and headers.get("sec-fetch-site") in ("cross-site", "same-site")):
            return 403, "requests from other sites are refused; open the app at its own address"
        if token and is_api and path not in _NEEDS_NO_TOKEN and not _knows(token, request):
            return 401, "this server needs its token; send it as Authorization: Bearer TOKEN"
        length = headers.get("content-length", "")
        if length.isdecimal() and int(length) > self._settings.max_bytes:
            return 413, f"the file is past the limit of {self._settings.max_upload} MB; split it, or raise --max-upload"
        return None


def _name_in(host: str) -> str:
    try:
        return "" if set(host) & set("@/?#\\") else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _knows(token: str, request: Request) -> bool:
    authorization = request.headers.get("authorization", "")
    if authorization.partition(" ")[0].lower() == "bearer":
        return bears(authorization, token)
    return hmac.compare_digest(request.cookies.get(COOKIE, "").encode(), session_of(token).encode())
