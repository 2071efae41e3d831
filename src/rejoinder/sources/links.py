"""Telling a link from a path."""

import re
from pathlib import Path

_SCHEME = re.compile(r"\s*[a-z][a-z0-9+]+://", re.IGNORECASE)
# Only well-known hosts may go without a scheme, so that a mistyped path never becomes a request.
_KNOWN_HOST = re.compile(
    r"\s*(news\.ycombinator\.com|(\w+\.)?(reddit|twitter|x|github)\.com|redd\.it|bsky\.app|lobste\.rs)(/|$)",
    re.IGNORECASE,
)


def is_link(source: str) -> bool:
    return bool(_SCHEME.match(source) or (_KNOWN_HOST.match(source) and not Path(source).exists()))


def with_scheme(link: str) -> str:
    return f"https://{link.strip()}" if _KNOWN_HOST.match(link) else link.strip()
