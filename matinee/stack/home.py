"""An installation's folder, and the ports and passwords that it keeps there."""

import secrets
import socket
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from pydantic import BaseModel

LOOPBACK = "127.0.0.1"
USER = "matinee"

_SERVICES = ("postgres", "redis", "minio", "flower", "supervisor")
_FILE = "stack.json"


class Endpoint(BaseModel):
    port: int
    password: str

    @property
    def address(self) -> str:
        return f"{LOOPBACK}:{self.port}"

    def url(self, scheme: str, user: str = USER) -> str:
        return f"{scheme}://{user}:{self.password}@{self.address}"


class Endpoints(BaseModel):
    postgres: Endpoint
    redis: Endpoint
    minio: Endpoint
    flower: Endpoint
    supervisor: Endpoint

    @classmethod
    def load(cls, home: Path) -> Self | None:
        file = home / _FILE
        return cls.model_validate_json(file.read_text()) if file.exists() else None

    @classmethod
    def allocate(cls, home: Path) -> Self:
        """Keep the passwords, and each port that is still free."""
        before = dict(cls.load(home) or {})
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
        endpoints = cls(**chosen)
        write_private(home / _FILE, endpoints.model_dump_json(indent=2))
        return endpoints


def write_private(file: Path, text: str) -> None:
    """Replace `file` in one step with one that only its owner can read."""
    draft = file.with_name(f".{file.name}.new")
    draft.touch(0o600)
    draft.write_text(text)
    draft.replace(file)
