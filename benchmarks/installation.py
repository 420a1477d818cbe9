"""A throwaway installation, driven through its command line as a user would drive it."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self, TypeVar
from xmlrpc.client import ServerProxy

import httpx
import psutil
from dotenv import dotenv_values
from minio import Minio
from minio.datatypes import Object
from sqlalchemy import Connection, NullPool, create_engine, text
from sqlalchemy.exc import OperationalError

from matinee.stack.home import Endpoints
from matinee.stack.supervisor import Supervisor

MATINEE = [sys.executable, "-P", "-m", "matinee"]
_ADDRESSES = ("MATINEE_DATABASE_", "MATINEE_REDIS_", "MATINEE_S3_")

Result = TypeVar("Result")


def execute(
    arguments: list[str], environment: dict[str, str], stdin: str
) -> subprocess.CompletedProcess[str]:
    command = [*MATINEE, *arguments]
    return subprocess.run(command, env=environment, input=stdin, capture_output=True, text=True)


class Installation:
    def __init__(self, home: Path, **settings: object) -> None:
        self.home = home
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("MATINEE_") or name == "MATINEE_CACHE"
        }
        given = {f"MATINEE_{name.upper()}": str(value) for name, value in settings.items()}
        self.environment = inherited | given | {"MATINEE_HOME": str(home)}

    def run(
        self, *arguments: object, status: int | None = 0, stdin: str = ""
    ) -> subprocess.CompletedProcess[str]:
        """Run a command, and raise unless it ends with `status`."""
        finished = execute([*map(str, arguments)], self.environment, stdin)
        if status not in (None, finished.returncode):
            raise RuntimeError(
                f"{arguments} ended with {finished.returncode}:\n{finished.stdout}{finished.stderr}"
            )
        return finished

    def json(self, *arguments: object, status: int | None = 0, stdin: str = "") -> Any:
        return json.loads(self.run(*arguments, "--json", status=status, stdin=stdin).stdout)

    def web(self) -> httpx.Client:
        """Logged in with a token of its own."""
        token = self.json("tokens", "create", f"benchmark {time.time_ns()}")["token"]
        url, login = self.json("status")["urls"]["web"], {"Authorization": f"Bearer {token}"}
        return httpx.Client(base_url=url, headers=login, trust_env=False, timeout=60)

    def allowing(self, host: str) -> Self:
        """The same installation, for someone whose links may lead to a private host."""
        other = copy(self)
        other.environment = self.environment | {"MATINEE_ALLOW_HOSTS": host}
        return other

    def addresses(self) -> dict[str, str]:
        """The settings by which its servers are reached."""
        saved = {**dotenv_values(self.home / "addresses.env"), **self.environment}
        return {name: value or "" for name, value in saved.items() if name.startswith(_ADDRESSES)}

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        url = self.addresses()["MATINEE_DATABASE_URL"]
        with create_engine(url.replace("://", "+psycopg2://"), poolclass=NullPool).begin() as db:
            yield db

    def sql(self, statement: str, **parameters: object) -> list[Any]:
        with self.transaction() as db:
            result = db.execute(text(statement), parameters)
            return list(result) if result.returns_rows else []

    def s3(self) -> Minio:
        given = self.addresses()
        login = given["MATINEE_S3_ACCESS_KEY"], given["MATINEE_S3_SECRET_KEY"]
        address = given["MATINEE_S3_URL"].removeprefix("http://")
        return Minio(address, *login, secure=False, region="us-east-1")

    def objects(self, prefix: str) -> Iterator[Object]:
        yield from self.s3().list_objects("matinee", prefix, recursive=True)

    def empty(self) -> None:
        self.sql("TRUNCATE watches, webhooks, maps, survey_questions, taught_pictures CASCADE")
        if left := self.sql("SELECT id FROM trailers"):
            self.run("remove", *(each.id for each in left))
        self.sql("DELETE FROM identities; DELETE FROM hosts")  # or takedowns would keep them out

    def supervisor(self) -> Supervisor:
        return Supervisor(self.home)

    def family(self) -> list[psutil.Process]:
        """supervisord, and all that it runs."""
        supervisord = psutil.Process(self.supervisor().pid() or -1)
        return [supervisord, *supervisord.children(recursive=True)]

    @contextmanager
    def without(self, program: str) -> Iterator[None]:
        endpoints = Endpoints.load(self.home)
        assert endpoints is not None
        supervisor = ServerProxy(f"{endpoints.supervisor.url('http')}/RPC2").supervisor
        supervisor.stopProcess(program)
        try:
            yield
        finally:
            supervisor.startProcess(program, False)


def eventually(condition: Callable[[], Result], patience: float) -> Result | None:
    """Wait for `condition`, through restarts of Postgres. None if it never comes."""
    deadline = time.monotonic() + patience
    while time.monotonic() < deadline:
        with suppress(OperationalError):
            if result := condition():
                return result
        time.sleep(0.2)
    return None


@contextmanager
def running(home: Path | None = None, **settings: object) -> Iterator[Installation]:
    with TemporaryDirectory(prefix="matinee-") as temporary:
        # Whatever the hour, only what is asked for runs.
        installation = Installation(home or Path(temporary), retrain_cron="off", **settings)
        try:
            installation.run("up", "--detach")
            yield installation
        finally:
            installation.run("down")
