"""An installation's folder, and the ports and passwords that it keeps there."""

import secrets
import socket
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from schemas.settings import identity_of, is_same_home
from workers.drafts import draft_of

LOOPBACK = "127.0.0.1"
USER = "matinee"

_SERVICES = ("postgres", "redis", "minio", "flower", "metrics", "web", "supervisor")
_FILE = "stack.json"


class Endpoint(BaseModel):
    port: int
    password: str
    host: str = LOOPBACK

    @property
    def address(self) -> str:
        return f"{self.host}:{self.port}"

    def url(self, scheme: str, user: str = USER) -> str:
        return f"{scheme}://{user}:{self.password}@{self.address}"


class Endpoints(BaseModel):
    home: str = ""  # the identity of the folder that they were chosen for
    postgres: Endpoint
    redis: Endpoint
    minio: Endpoint
    flower: Endpoint
    supervisor: Endpoint
    metrics: Endpoint = Endpoint(port=0, password="unused")  # they hold only counts
    web: Endpoint = Endpoint(port=0, password="unused")  # it has logins of its own

    @classmethod
    def load(cls, home: Path) -> Self | None:
        """None until the first start. A copy of a home has not had one."""
        saved = cls._saved(home)
        return saved if saved and is_same_home(saved.home, home) else None

    @classmethod
    def allocate(cls, home: Path) -> Self:
        """Keep the passwords, and each port that is still free."""
        before = dict(cls.load(home) or {})
        if not before and (copied := cls._saved(home)):  # its password is part of its data
            before["postgres"] = Endpoint(port=0, password=copied.postgres.password)
        chosen = {}
        with ExitStack() as held:
            for name in _SERVICES:
                known = before.get(name) or Endpoint(port=0, password=secrets.token_hex(16))
                try:
                    listener = socket.create_server((LOOPBACK, known.port))
                except OSError:
                    listener = socket.create_server((LOOPBACK, 0))
                port = held.enter_context(listener).getsockname()[1]
                chosen[name] = Endpoint(port=port, password=known.password)
        endpoints = cls(home=identity_of(home), **chosen)
        endpoints.keep_free()
        write_private(home / _FILE, endpoints.model_dump_json(indent=2))
        return endpoints

    def keep_free(self) -> None:
        """For a minute, keep the system from giving these ports to whoever asks for any free one.

        It leaves each in TIME_WAIT, which does not hinder the server that it is meant for.
        """
        for name in _SERVICES:
            address = LOOPBACK, getattr(self, name).port
            with (
                suppress(OSError),  # its server has it already
                socket.create_server(address) as listener,
                socket.create_connection(address),
            ):
                listener.accept()[0].close()

    @classmethod
    def _saved(cls, home: Path) -> Self | None:
        file = home / _FILE
        return cls.model_validate_json(file.read_text()) if file.exists() else None


def write_private(file: Path, text: str) -> None:
    """Replace `file` in one step with one that only its owner can read."""
    with draft_of(file) as draft:
        draft.touch(0o600)
        draft.write_text(text)
