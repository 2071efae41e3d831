"""What the operator decides about the web app, and the token that guards it and the gRPC service."""

import hmac
import ipaddress
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rejoinder.errors import InputError
from rejoinder.files import home

SHORTEST_TOKEN = 16
_MAKE_ONE = 'make one with: python -c "import secrets; print(secrets.token_urlsafe())"'


@dataclass(frozen=True, kw_only=True, repr=False)
class Settings:
    """The options of `rejoinder serve`, which says what each means."""

    host: str = "127.0.0.1"
    port: int = 8750
    token: str | None = None
    allowed_hosts: Sequence[str] = ()
    share_keys: bool = False
    library: Path | None = None
    max_upload: int = 50
    queue: int = 64
    interval: float | None = None

    def __post_init__(self) -> None:
        check_token(self.token, None if is_loopback(self.host) else f"--host {self.host!r}")
        if wrong := [name for name in self.allowed_hosts if not name or set(name) & set("/*@, ")]:
            raise InputError(f"--allow-host {wrong[0]!r} is not one host; write it as forum.example or 10.0.0.5:3000")

    @property
    def library_path(self) -> Path:
        return self.library or home("data") / "library.sqlite"

    @property
    def max_bytes(self) -> int:
        return self.max_upload * 1_000_000

    @property
    def use_keys(self) -> bool:
        """Without a token the user is the operator. With one, others could spend the operator's money."""
        return self.token is None or self.share_keys


def check_token(token: str | None, exposed: str | None) -> None:
    """Refuse a weak token, and the lack of one if `exposed` names an address that others can reach."""
    if token is None and exposed:
        raise InputError(f"others can reach {exposed}, so set REJOINDER_TOKEN to a secret; {_MAKE_ONE}")
    if token is not None and not (len(token) >= SHORTEST_TOKEN and all("!" <= letter <= "~" for letter in token)):
        raise InputError(f"a token takes {SHORTEST_TOKEN} or more ASCII characters and no spaces; {_MAKE_ONE}")


def bears(authorization: str, token: str) -> bool:
    """Whether the value of an Authorization header is `Bearer` and this token."""
    scheme, _, given = authorization.partition(" ")
    return scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode(), token.encode())


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
