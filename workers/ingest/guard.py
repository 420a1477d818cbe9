"""Keeping a process, for the rest of its life, from private addresses and other programs."""

import socket
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import parse_url

from schemas.errors import BadInputError, PassingError
from workers.ingest import addresses
from workers.ingest.job import Access

_PORTS = {"http": 80, "https": 443} | dict.fromkeys(
    ("socks4", "socks4a", "socks5", "socks5h"), 1080
)
# It solves YouTube's puzzles, and yt-dlp runs it with no right to the network or to files.
_HARMLESS_PROGRAM = "deno"


def install(access: Access) -> None:
    allowances = addresses.resolve(access.allow_hosts)
    reachable = allowances + (_proxy_allowances(access.proxy) if access.proxy else [])
    send = HTTPAdapter.send

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        # Checked as it is connected to, since redirects, manifests and DNS lead anywhere.
        if event == "socket.connect" and arguments[0].family in (socket.AF_INET, socket.AF_INET6):
            _check(arguments[1][0], arguments[1][1], reachable)
        elif event == "subprocess.Popen" and Path(arguments[0]).name != _HARMLESS_PROGRAM:
            raise PermissionError("Another program could connect where the guard cannot see.")

    def checked_send(adapter: HTTPAdapter, request: Any, **options: Any) -> requests.Response:
        """Each request passes here, and each of its redirects."""
        if access.proxy:
            _check_target(request.url, access.allow_hosts, allowances)
        response = send(adapter, request, **options)
        if response.is_redirect:
            response.close()  # or its body would be read into memory, however long
        return response

    sys.addaudithook(audit)
    HTTPAdapter.send = checked_send  # type: ignore[method-assign, assignment]


def _check(address: str, port: int, allowances: Sequence[addresses.Allowance]) -> None:
    if not addresses.is_permitted(address, port, allowances):
        # An OSError, so that the host's other addresses are still tried.
        raise PermissionError(
            BadInputError(
                f"The link leads to {address}, a private address. If that is your own "
                "server, name it in MATINEE_ALLOW_HOSTS and add the link again."
            )
        )


def _check_target(
    url: str, names: Sequence[str], allowances: Sequence[addresses.Allowance]
) -> None:
    """A proxy connects out of sight, and to whichever of a host's addresses it likes."""
    host, port = _host_and_port(url)
    if {host, f"{host}:{port}"} & {name.lower() for name in names}:
        return
    if not (found := addresses.resolve([host])):
        raise requests.ConnectionError(
            PassingError(
                f"The address of {host} was not found. Check the link. If only the proxy can "
                "look that host up, name it in MATINEE_ALLOW_HOSTS."
            )
        )
    try:
        for address, _ in found:
            _check(str(address), port, allowances)
    except PermissionError as refusal:
        raise requests.ConnectionError(refusal) from None


def _proxy_allowances(proxy: str) -> list[addresses.Allowance]:
    try:
        host, port = _host_and_port(proxy)
    except (KeyError, ValueError):
        raise PassingError(
            "MATINEE_PROXY is not the address of a proxy. Write it as http://host:port or "
            "socks5://host:port, with any odd characters of a password percent-encoded."
        ) from None
    return addresses.resolve([f"{host}:{port}"])


def _host_and_port(url: str) -> tuple[str, int]:
    parts = parse_url(url if "://" in url else f"http://{url}")  # as the sender reads it
    usual_port = _PORTS[parts.scheme or ""]
    if not parts.host:
        raise ValueError("no host")
    return parts.host, parts.port or usual_port
