"""Mining shards on a Ray cluster. Shards and tables travel through Ray, so nodes need no shared disk."""

import logging
import os
import re
import socket
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from rejoinder.corpus.runners import Results, Shards, as_finished
from rejoinder.corpus.shard_mining import MinerSpec, mine_elsewhere
from rejoinder.errors import InputError, RejoinderError
from rejoinder.extras import needs_extra

_ADDRESS = re.compile(r"\[?([\w.:-]+?)\]?:(\d{1,5})")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
# A shard whose worker dies is handed out again this often.
_RETRIES = 5
# One process is held up by Python and not by the GPU, so several share one.
_GPU_SHARE = 0.25


@contextmanager
def connected(address: str, device: str, on_note: Callable[[str], None]) -> Iterator[None]:
    """Join a running cluster. None is ever started, since that would open ports and report to Ray's makers."""
    if address != "auto":
        _reach(address)
    with needs_extra("ray"):
        import ray

    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise InputError(f"cannot join Ray at {address} ({_last_line(error)}); run this on one of its nodes") from None
    try:
        if device == "cuda" and not ray.cluster_resources().get("GPU"):
            on_note("The cluster has no GPU now, and mining will wait for one")
        yield
    finally:
        ray.shutdown()


def on_cluster(shards: Shards, filters: Mapping[str, Any], spec: MinerSpec) -> Results:
    import ray
    from ray.exceptions import RayError, RayTaskError

    gpus = _GPU_SHARE if spec.device == "cuda" else 0
    # Without `max_calls`, Ray would start a new process, and so load the model again, for each shard on a GPU.
    task = ray.remote(num_cpus=1, num_gpus=gpus, max_retries=_RETRIES, max_calls=0)(mine_elsewhere)
    try:
        yield from as_finished(
            shards,
            lambda shard: task.remote(shard, filters, spec, 1).future(),
            lambda: int(1.25 * ray.cluster_resources().get("CPU", 0)) + 2,
        )
    except RayError as error:
        if isinstance(error, RayTaskError) and isinstance(error.cause, RejoinderError):
            raise type(error.cause)(f"on the cluster: {error.cause}") from None
        raise RejoinderError(f"a shard failed on the cluster ({_last_line(error)}); fix that and run again") from None


def _reach(address: str) -> None:
    """Fail at once on a wrong address, which Ray would try for minutes."""
    if not (parts := _ADDRESS.fullmatch(address)) or int(parts[2]) > 65535:
        raise InputError(f"{address!r} is not a Ray address; give the head node's HOST:PORT, or auto")
    try:
        socket.create_connection((parts[1], int(parts[2])), timeout=10).close()
    except (OSError, UnicodeError):
        raise InputError(f"nothing answers at {address}; start the Ray cluster, or check the address") from None
    if parts[1] in _LOOPBACK:
        # Despite its name this holds on Linux too. Without it Ray swaps loopback for the machine's outward address.
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")


def _last_line(error: Exception) -> str:
    return str(error).strip().rpartition("\n")[2][:300] or type(error).__name__
