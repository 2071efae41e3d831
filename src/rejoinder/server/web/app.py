"""The web app, put together."""

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import ClientDisconnect

from rejoinder.errors import RejoinderError
from rejoinder.export.summary.digest import one_line
from rejoinder.server.web import pages
from rejoinder.server.web.api import corrections, events, exports, stateless, threads, uploads
from rejoinder.server.web.api.common import problems
from rejoinder.server.web.gate import Gate
from rejoinder.server.web.library import Library
from rejoinder.server.web.problems import STATUSES

_RETRY_SECONDS = "2"
_LONGEST_DETAIL = 600


def create_app(library: Library) -> FastAPI:
    settings = library.settings
    app = FastAPI(
        title="Rejoinder",
        summary="Turn an online discussion into an argument graph.",
        version=stateless.VERSION,
        # FastAPI's own documentation pages load their scripts from other sites.
        docs_url=None,
        redoc_url=None,
        telemetry={"auto_configure": False},
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={RejoinderError: _refused, RequestValidationError: _invalid, ClientDisconnect: _gone},
    )
    app.state.library = library
    # The gate does the checking. This only puts the scheme in the OpenAPI file.
    documented = [Depends(HTTPBearer(auto_error=False))] if settings.token else []
    for routes in (threads, uploads, events, corrections, exports, stateless):
        app.include_router(
            routes.router, prefix="/api", dependencies=documented, responses=problems(401, 403, 413, 422, 507)
        )
    app.include_router(pages.router)
    app.mount("/static", StaticFiles(directory=pages.STATIC))
    # Inside the gate, whose refusal of a declared length this would replace with one that names no limit.
    app.add_middleware(RequestBodyLimitMiddleware, settings.max_bytes)
    app.add_middleware(Gate, settings)
    return app


async def _refused(request: Request, error: RejoinderError) -> Response:
    status = next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 400)
    return _problem(str(error), status)


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    if first["type"] == "json_invalid" or isinstance(first.get("input"), bytes):
        return _problem("the body is not JSON; check it, and send it with Content-Type: application/json", 422)
    return _problem(f"{'.'.join(map(str, first['loc']))}: {first['msg']}; see /openapi.json", 422)


async def _gone(request: Request, error: ClientDisconnect) -> Response:
    return _problem("the connection was closed", 400)


def _problem(detail: str, status: int) -> Response:
    headers = {"Retry-After": _RETRY_SECONDS} if status == 429 else None
    return JSONResponse({"detail": one_line(detail, _LONGEST_DETAIL)}, status, headers)
