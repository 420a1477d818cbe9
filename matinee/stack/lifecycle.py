"""Starting and stopping the whole stack."""

import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from matinee.service import searching, setup
from matinee.service.setup import Announce
from matinee.stack import programs, servers
from matinee.stack.home import LOOPBACK, USER, Endpoints, write_private
from matinee.stack.readiness import absent_clients, absent_servers, wait_for
from matinee.stack.supervisor import Program, Supervisor
from schemas.errors import MatineeError
from schemas.pipeline import Queue
from schemas.settings import HOME_IDENTITY, Settings, environment_settings, settings
from tasks import schedule

_SERVERS, _CLIENTS = "servers", "clients"


def up(announce: Announce) -> bool:
    """Start what is not running and wait until it is ready. False if it was all up already."""
    with servers_up(announce) as (supervisor, is_new):
        schedule.entries()  # a bad setting is explained here, and not only in beat's log
        setup.install(announce)
        setup.prepare_models(list(Queue), announce)
        searching.prepare()
        announce("Starting the workers and the web app")
        endpoints = Endpoints.load(settings().home)
        assert endpoints is not None
        endpoints.keep_free()
        supervisor.start(_CLIENTS)
        wait_for(lambda: absent_clients(endpoints), supervisor)
    return is_new


@contextmanager
def servers_up(announce: Announce) -> Iterator[tuple[Supervisor, bool]]:
    """Have the three servers answering. If the rest of the start fails, they stop again."""
    given = environment_settings()
    _make_folders(given)
    supervisor = Supervisor(given.home)
    with FileLock(given.home / "stack.lock"):
        is_new = supervisor.pid() is None
        try:
            if is_new:
                _launch(supervisor, given, announce)
            wait_for(absent_servers, supervisor)
            yield supervisor, is_new
        except BaseException:
            if is_new:
                supervisor.stop()
            raise


@contextmanager
def servers_for_a_while(announce: Announce, *, must_exist: bool = False) -> Iterator[None]:
    """Have the servers up, and leave them as they were found."""
    given = environment_settings()
    if must_exist and not given.database_url and not given.addresses_file.exists():
        raise MatineeError(f"There is no installation in {given.home}. Check MATINEE_HOME.")
    with servers_up(announce) as (supervisor, is_new):
        yield
        if is_new:
            supervisor.stop()


def _make_folders(given: Settings) -> None:
    try:
        given.cache.mkdir(parents=True, exist_ok=True)
        given.home.mkdir(0o700, parents=True, exist_ok=True)
        # Postgres's user has to pass through. All that is inside keeps itself private.
        given.home.chmod(given.home.stat().st_mode | stat.S_IXGRP | stat.S_IXOTH)
    except OSError as error:
        raise MatineeError(f"Matinee cannot use {error.filename}: {error.strerror}.") from error


def _launch(supervisor: Supervisor, given: Settings, announce: Announce) -> None:
    supervisor.end_strays()
    wanted = [
        (servers.postgres, "postgres", given.database_url),
        (servers.redis, "redis", given.redis_url),
        (servers.minio, "minio", given.s3_url),
    ]
    own = [(describe, name) for describe, name, elsewhere in wanted if elsewhere is None]
    folder = programs.installed(given.cache, announce) if own else Path()
    endpoints = Endpoints.allocate(given.home)
    local = [describe(folder, given.home, getattr(endpoints, name)) for describe, name in own]
    is_placed = "web_listen" in given.model_fields_set
    saved = {name: value for server in local for name, value in server.settings.items()} | {
        "MATINEE_WEB_LISTEN": given.web_listen if is_placed else endpoints.web.address,
        "MATINEE_WEB_URL": given.web_url or "",
        HOME_IDENTITY: endpoints.home,
    }
    write_private(given.addresses_file, "".join(f"{k}={value}\n" for k, value in saved.items()))
    settings.cache_clear()

    groups = {_SERVERS: [server.program for server in local], _CLIENTS: _clients(endpoints)}
    supervisor.launch(endpoints.supervisor, {name: each for name, each in groups.items() if each})
    if local:
        announce(f"Starting {', '.join(name for _, name in own)}")
        supervisor.start(_SERVERS)


def _clients(endpoints: Endpoints) -> list[Program]:
    python = [sys.executable, "-P", "-m"]
    # Absolute, since the user may have given them relative to another folder.
    paths = {"HOME": settings().home, "CACHE": settings().cache, "COOKIES": settings().cookies}
    folders = {f"MATINEE_{name}": str(path) for name, path in paths.items() if path}
    workers = [
        Program(f"worker-{queue}", [*python, "matinee", "worker", "--queues", queue], folders)
        for queue in reversed(Queue)
    ]
    flower = [*python, "celery", "--app=tasks.app", "flower"]
    flower += [f"--address={LOOPBACK}", f"--port={endpoints.flower.port}"]
    metrics = endpoints.metrics.address
    login = {"FLOWER_BASIC_AUTH": f"{USER}:{endpoints.flower.password}"}
    return [
        *workers,
        Program("beat", [*python, "matinee", "beat"], folders),
        Program("web", [*python, "matinee", "serve"], folders),
        Program("metrics", [*python, "matinee", "metrics", "--listen", metrics], folders),
        Program("flower", flower, folders | login),
    ]
