"""The browser's side of the app: one page, the report's viewer, and signing in and out."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse

from rejoinder.export.report import viewer_script, viewer_style
from rejoinder.server.web.api.common import TheLibrary
from rejoinder.server.web.gate import COOKIE, session_of

STATIC = Path(__file__).with_name("static")

router = APIRouter(include_in_schema=False)


@router.get("/")
@router.get("/threads/{id}")
async def page() -> Response:
    return FileResponse(STATIC / "index.html")


@router.get("/viewer.js")
async def script() -> Response:
    return Response(viewer_script(), media_type="text/javascript")


@router.get("/viewer.css")
async def style() -> Response:
    return Response(viewer_style(), media_type="text/css")


@router.get("/api/session")
async def session(library: TheLibrary) -> dict[str, bool]:
    return {"has_token": library.settings.token is not None}


@router.delete("/api/session", status_code=204)
async def sign_out(response: Response) -> None:
    response.delete_cookie(COOKIE, path="/api", httponly=True, samesite="strict")


@router.post("/api/session", status_code=204)
async def sign_in(request: Request, response: Response, library: TheLibrary) -> None:
    """Only a request with the token gets this far. A page's event streams cannot send it, but do send a cookie."""
    if token := library.settings.token:
        is_secure = request.headers.get("origin", "").startswith("https:")
        response.set_cookie(COOKIE, session_of(token), path="/api", secure=is_secure, httponly=True, samesite="strict")
