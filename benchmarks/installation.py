"""A throwaway installation, driven through its command line as a user would drive it."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from dotenv import dotenv_values
from sqlalchemy import Connection, NullPool, create_engine

MATINEE = [sys.executable, "-P", "-m", "matinee"]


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
        finished = subprocess.run(
            [*MATINEE, *map(str, arguments)],
            env=self.environment,
            input=stdin,
            capture_output=True,
            text=True,
        )
        if status not in (None, finished.returncode):
            raise RuntimeError(
                f"{arguments} ended with {finished.returncode}:\n{finished.stdout}{finished.stderr}"
            )
        return finished

    def json(self, *arguments: object, status: int | None = 0, stdin: str = "") -> Any:
        return json.loads(self.run(*arguments, "--json", status=status, stdin=stdin).stdout)

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        url = dotenv_values(self.home / "addresses.env")["MATINEE_DATABASE_URL"] or ""
        with create_engine(url.replace("://", "+psycopg2://"), poolclass=NullPool).begin() as db:
            yield db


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
