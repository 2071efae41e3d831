"""Keeps submitted links away from this machine and its private networks.

Every request passes through here, each redirect too. The name is resolved once and the connection goes to the very
address that was checked, so a second answer from DNS cannot change where it goes.
"""

import socket
import threading
import time
from collections.abc import Callable, Collection
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from rejoinder.errors import FetchError

Resolver = Callable[[str], list[str]]

_REMEMBERED_SECONDS = 60
_NAT64 = ip_network("64:ff9b::/96")
_IPV6_INTERNET = ip_network("2000::/3")
# Python calls these global: protocol assignments, a cloud's host service, and tunnels to any IPv4 address.
_NOT_PUBLIC = tuple(map(ip_network, ("192.0.0.0/24", "168.63.129.16/32", "2001::/32", "2002::/16")))

_certificates = cache(httpx.create_ssl_context)


def system_resolver(host: str) -> list[str]:
    return list({str(found[4][0]): None for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)})


def system_transport() -> httpx.BaseTransport:
    return httpx.HTTPTransport(verify=_certificates())


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if address.ipv4_mapped or address in _NAT64:
            address = IPv4Address(address.packed[-4:])
        elif address not in _IPV6_INTERNET:
            return False
    return address.is_global and not address.is_multicast and not any(address in block for block in _NOT_PUBLIC)


class Guard(httpx.BaseTransport):
    """A transport that reaches only public addresses, and the hosts in `allowed`, each as NAME or NAME:PORT."""

    def __init__(
        self,
        allowed: Collection[str] = (),
        resolve: Resolver = system_resolver,
        connect: Callable[[], httpx.BaseTransport] = system_transport,
    ) -> None:
        self._allowed = {name.lower() for name in allowed}
        self._resolve = resolve
        self._connect = connect
        self._lock = threading.Lock()
        self._addresses: dict[str, tuple[float, list[str]]] = {}
        self._transports: dict[tuple[str, str], httpx.BaseTransport] = {}

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        url = request.url
        if url.scheme not in ("http", "https") or not url.host:
            raise FetchError("the link leads to something other than a web address; check it")
        *others, last = self._checked_addresses(url)
        for address in others:
            try:
                return self._send(request, address)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue
        return self._send(request, last)

    def close(self) -> None:
        with self._lock:
            transports, self._transports = self._transports, {}
        for transport in transports.values():
            transport.close()

    def _checked_addresses(self, url: httpx.URL) -> list[str]:
        host = url.raw_host.decode("ascii")
        bracketed, port = f"[{host}]" if ":" in host else host, url.port or (443 if url.scheme == "https" else 80)
        addresses = self._addresses_of(host)
        is_allowed = self._allowed & {host, url.host, bracketed, f"{bracketed}:{port}"}
        if not is_allowed and not all(is_public(ip_address(address)) for address in addresses):
            raise FetchError(
                f"{host} is at a private address; to allow it, start the server with --allow-host {bracketed}:{port}"
            )
        return addresses

    def _addresses_of(self, host: str) -> list[str]:
        until, addresses = self._addresses.get(host, (0, []))
        if time.monotonic() >= until or not addresses:
            try:
                addresses = self._resolve(host)
            except OSError:
                addresses = []
            if not addresses:
                raise httpx.ConnectError("its name was not found")
            self._addresses[host] = time.monotonic() + _REMEMBERED_SECONDS, addresses
        return addresses

    def _send(self, request: httpx.Request, address: str) -> httpx.Response:
        host = request.url.raw_host.decode("ascii")
        # By host, so that a connection whose certificate was checked for one name never serves another.
        # By worker, since one shared pool spends time that is quadratic in its connections.
        key = host, threading.current_thread().name
        with self._lock:
            if key not in self._transports:
                self._transports[key] = self._connect()
            transport = self._transports[key]
        pinned = httpx.Request(
            request.method,
            request.url.copy_with(host=address),
            headers=request.headers,
            stream=request.stream,
            extensions={**request.extensions, "sni_hostname": host},
        )
        return transport.handle_request(pinned)
