"""Listening, and stopping cleanly."""

import gc
import socket
from collections.abc import Callable
from contextlib import closing

import uvicorn

from rejoinder.errors import InputError
from rejoinder.miner import Miner
from rejoinder.server.settings import Settings
from rejoinder.server.web.app import create_app
from rejoinder.server.web.library import Library

_GRACE_SECONDS = 3
_OBJECTS_PER_COLLECTION = 100_000


class Server(uvicorn.Server):
    def __init__(self, library: Library) -> None:
        self._library = library
        config = uvicorn.Config(
            create_app(library),
            log_level="warning",
            # Left to decide, uvicorn asks standard output, which may be closed.
            use_colors=False,
            ws="none",
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        super().__init__(config)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # This ends the event streams, which uvicorn would otherwise wait for.
        self._library.close()
        await super().shutdown(sockets)


def run(settings: Settings, miner: Miner, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` gets the app's address once it can be reached."""
    with listen(settings) as listener, closing(Library(settings, miner)) as library:
        server = Server(library)
        # A large thread is a million objects and no garbage. Searching them for some would halt every request.
        gc.freeze()
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
        library.resume()
        announce(address_of(listener))
        server.run([listener])


def listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        place = f"{settings.host} port {settings.port}"
        raise InputError(f"cannot listen at {place} ({cause}); choose another --host or --port") from None
    # Connections inherit this. Without it, a small answer can wait 40 ms for the one before it to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
