"""The three servers, each on loopback behind a generated password."""

import os
import pwd
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from matinee.stack.home import USER, Endpoint, write_private
from matinee.stack.supervisor import Program
from schemas.errors import MatineeError

_UNPRIVILEGED = "nobody"  # Postgres refuses to run as root


@dataclass(frozen=True)
class Server:
    program: Program
    settings: dict[str, str]  # by which Matinee reaches it


def postgres(programs: Path, home: Path, endpoint: Endpoint) -> Server:
    user = _UNPRIVILEGED if os.geteuid() == 0 else None
    data = home / "postgres" / "data"
    if user:
        _check_reach(programs, "MATINEE_CACHE")
        _check_reach(home, "MATINEE_HOME")
    if not data.exists():
        _create_cluster(programs, data, endpoint.password, user)
    _clear_lock(data)
    options = {
        "listen_addresses": endpoint.host,
        "port": endpoint.port,
        "unix_socket_directories": "",
        # Statements and failing rows hold links, and links may hold passwords.
        "log_min_error_statement": "panic",
        "log_error_verbosity": "terse",
    }
    command = [f"{programs}/postgres", f"-D{data}", *(f"--{k}={v}" for k, v in options.items())]
    return Server(
        Program("postgres", command, user=user, stop_signal="INT"),
        {"MATINEE_DATABASE_URL": f"{endpoint.url('postgresql')}/postgres"},
    )


def redis(programs: Path, home: Path, endpoint: Endpoint) -> Server:
    # Nothing is saved: the sweeper sends again whatever a restart loses.
    lines = [
        f"bind {endpoint.host}",
        f"port {endpoint.port}",
        f"requirepass {endpoint.password}",
        'save ""',
        "maxmemory-policy noeviction",
        "set-proc-title no",  # it would overwrite the environment, by which strays are found
    ]
    write_private(home / "redis.conf", "\n".join(lines))
    return Server(
        Program("redis", [programs / "redis-server", home / "redis.conf"]),
        {"MATINEE_REDIS_URL": f"{endpoint.url('redis', user='')}/0"},
    )


def minio(programs: Path, home: Path, endpoint: Endpoint) -> Server:
    folder = home / "minio"
    folder.mkdir(0o700, exist_ok=True)
    command: list[str | Path] = [programs / "minio", "server", folder / "data", "--quiet"]
    command += ["--address", endpoint.address, "--certs-dir", folder / "certs"]
    environment = {
        "MINIO_ROOT_USER": USER,
        "MINIO_ROOT_PASSWORD": endpoint.password,
        "MINIO_BROWSER": "off",
        "MINIO_UPDATE": "off",
    }
    return Server(
        Program("minio", command, environment),
        {
            "MATINEE_S3_URL": f"http://{endpoint.address}",
            "MATINEE_S3_ACCESS_KEY": USER,
            "MATINEE_S3_SECRET_KEY": endpoint.password,
        },
    )


def _clear_lock(data: Path) -> None:
    """After a power cut, or in a copy of a home, the id in Postgres's lock file is a stranger's."""
    lock = data / "postmaster.pid"
    with suppress(OSError, ValueError, psutil.Error):
        holder = psutil.Process(int(lock.read_text().partition("\n")[0]))
        if any(word.startswith("-D") and data.samefile(word[2:]) for word in holder.cmdline()):
            return
    lock.unlink(missing_ok=True)


def _run_as(user: str | None, command: list[Any]) -> subprocess.CompletedProcess[str]:
    identity: dict[str, Any] = {}
    if user:
        identity = {"user": user, "group": pwd.getpwnam(user).pw_gid, "extra_groups": []}
    return subprocess.run(command, capture_output=True, text=True, cwd="/", check=False, **identity)


def _check_reach(folder: Path, setting: str) -> None:
    for step in (*reversed(folder.parents), folder):
        if _run_as(_UNPRIVILEGED, ["test", "-x", step]).returncode:
            raise MatineeError(
                f"Postgres does not run as root, and the user '{_UNPRIVILEGED}' cannot enter "
                f"{step}. Set {setting} to a folder that it can reach, such as one under /var."
            )


def _create_cluster(programs: Path, data: Path, password: str, user: str | None) -> None:
    # Under another name until it is whole, so that an interrupted start leaves nothing half made.
    draft, password_file = data.with_name("draft"), data.with_name("password")
    data.parent.mkdir(0o700, exist_ok=True)
    shutil.rmtree(draft, ignore_errors=True)
    write_private(password_file, password)
    if user:
        shutil.chown(data.parent, user)
        shutil.chown(password_file, user)
    options = ["--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", f"--username={USER}"]
    created = _run_as(user, [programs / "initdb", *options, f"--pwfile={password_file}", draft])
    password_file.unlink()
    if created.returncode:
        raise MatineeError(f"Postgres could not create its data folder: {created.stderr.strip()}")
    draft.rename(data)
