"""Taking an address to serve on."""

import socket

import typer

from schemas.errors import MatineeError


def parsed(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if not host or not port.isdecimal() or int(port) >= 2**16:
        raise typer.BadParameter("write it like 127.0.0.1:8000", param_hint="--listen")
    return host.strip("[]"), int(port)


def refusal(address: str, error: OSError) -> MatineeError:
    return MatineeError(f"Matinee cannot listen on {address}: {error.strerror}.")


def bound(address: str) -> socket.socket:
    host, port = parsed(address)
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise refusal(address, error) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms
    return listener
