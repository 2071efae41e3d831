"""Turn an online discussion into an argument graph."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rejoinder.errors import RejoinderError
    from rejoinder.export import table, write
    from rejoinder.miner import Miner, mine
    from rejoinder.sources import read
    from rejoinder.thread import Link, Post, Thread, Tree, Unit

__all__ = ["Link", "Miner", "Post", "RejoinderError", "Thread", "Tree", "Unit", "mine", "read", "table", "write"]

_HOMES = {"RejoinderError": "errors", "Miner": "miner", "mine": "miner", "read": "sources"}
_HOMES |= {"table": "export", "write": "export"}


def __getattr__(name: str) -> Any:
    # Names load on first use, so that `rejoinder --help` does not wait for them.
    if name not in __all__:
        raise AttributeError(f"module 'rejoinder' has no attribute {name!r}")
    return getattr(import_module(f"rejoinder.{_HOMES.get(name, 'thread')}"), name)


def __dir__() -> list[str]:
    return __all__
