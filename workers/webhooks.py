"""Sending one signed message, as the Standard Webhooks specification has it."""

import hmac
import secrets
import socket
import ssl
import time
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from http.client import HTTPConnection, HTTPException
from string import punctuation
from threading import Timer
from urllib.parse import SplitResult, quote, unquote_to_bytes, urlsplit

from pydantic_core import to_json

from schemas.errors import BadInputError, PassingError
from schemas.webhooks import Endpoint, Message
from workers.ingest import addresses

DEADLINE_SECONDS = 10.0

_SECRET_PREFIX = "whsec_"
_PORTS = {"http": 80, "https": 443}


def new_secret() -> str:
    return _SECRET_PREFIX + b64encode(secrets.token_bytes(32)).decode()


def signature(secret: str, message_id: str, timestamp: int, body: bytes) -> str:
    key = b64decode(secret.removeprefix(_SECRET_PREFIX))
    digest = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return f"v1,{b64encode(digest).decode()}"


def permitted_addresses(url: str, allow_hosts: Iterable[str]) -> list[tuple[str, int]]:
    parts = urlsplit(url)
    port = parts.port or _PORTS[parts.scheme]
    if not (found := [str(address) for address, _ in addresses.resolve([parts.hostname or ""])]):
        raise PassingError(f"The address of {parts.hostname} was not found.")
    allowances = addresses.resolve(allow_hosts)
    if permitted := [each for each in found if addresses.is_permitted(each, port, allowances)]:
        return [(address, port) for address in permitted]
    raise BadInputError(
        f"The webhook leads to {found[0]}, a private address. If that is your own server, "
        "name it in MATINEE_ALLOW_HOSTS and add the webhook again."
    )


def send(endpoint: Endpoint, message: Message) -> None:
    """Raises unless the answer is a success. No error repeats the URL, or the receiver's words."""
    parts, end = urlsplit(endpoint.url), time.monotonic() + DEADLINE_SECONDS
    body = to_json(message, exclude={"id"})
    target = quote((parts.path or "/") + (parts.query and f"?{parts.query}"), punctuation)
    try:
        with _connection(endpoint, parts, end) as connection:
            connection.request("POST", target, body, _headers(endpoint, parts, message.id, body))
            with closing(connection.getresponse()) as answer:  # whose body is never read
                status = answer.status
        if time.monotonic() >= end:  # an answer that was cut short may look whole
            raise TimeoutError
    except (OSError, HTTPException, ValueError) as error:
        raise PassingError(_explained(error, is_late=time.monotonic() >= end)) from None
    if not 200 <= status < 300:
        advice = " Redirects are not followed." if 300 <= status < 400 else ""
        raise PassingError(f"The server answered with status {status}.{advice}")


def _headers(
    endpoint: Endpoint, parts: SplitResult, message_id: str, body: bytes
) -> dict[str, str]:
    now = int(time.time())
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "Matinee",
        "webhook-id": message_id,
        "webhook-timestamp": str(now),
        "webhook-signature": signature(endpoint.secret, message_id, now, body),
    }
    if parts.username is not None:
        login = unquote_to_bytes(f"{parts.username}:{parts.password or ''}")
        headers["Authorization"] = f"Basic {b64encode(login).decode()}"
    return headers


@contextmanager
def _connection(endpoint: Endpoint, parts: SplitResult, end: float) -> Iterator[HTTPConnection]:
    """To the very address that was checked, since a second look-up may give another."""
    places = permitted_addresses(endpoint.url, endpoint.allow_hosts)
    connection = HTTPConnection(parts.hostname or "", places[0][1])
    connection.default_port = _PORTS[parts.scheme]
    with _connect(places, end) as plain, _cut_off(plain, end), closing(connection):
        is_secure = parts.scheme == "https"
        connection.sock = (
            _tls().wrap_socket(plain, server_hostname=parts.hostname) if is_secure else plain
        )
        yield connection


def _connect(places: list[tuple[str, int]], end: float) -> socket.socket:
    """Each address gets its share of the time, so that a silent one leaves the next a chance."""
    share = max(end - time.monotonic(), 0.001) / len(places)
    try:
        connected = socket.create_connection(places[0], share)
    except OSError:
        if len(places) == 1:
            raise
        return _connect(places[1:], end)
    connected.settimeout(None)
    return connected


@contextmanager
def _cut_off(connected: socket.socket, end: float) -> Iterator[None]:
    """A socket's own timeout starts again with each byte, so a server could drip for ever."""
    with connected.dup() as handle:  # TLS takes the original over

        def cut() -> None:
            with suppress(OSError):
                handle.shutdown(socket.SHUT_RDWR)

        timer = Timer(end - time.monotonic(), cut)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()


def _explained(error: Exception, *, is_late: bool) -> str:
    if is_late or isinstance(error, TimeoutError):
        return f"The server did not answer within {DEADLINE_SECONDS:g} s."
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"The server's certificate is not trusted: {error.verify_message.rstrip('.')}."
    if isinstance(error, OSError):
        return f"The connection failed: {error.strerror or 'the server closed it'}."
    return "The server's answer is not HTTP."
