"""Checking all that unattended work depends on. Each finding says what to do."""

import shutil
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from importlib.metadata import version
from pathlib import Path

from matinee.service.status import status
from schemas.errors import MatineeError, NotSetUpError, OutageError
from schemas.health import Diagnosis
from schemas.pipeline import Queue
from schemas.settings import settings
from storage import bucket, migrations, pointer
from storage.database import transaction
from tasks import broker, presence, schedule

_STALE_DAYS = 90  # when yt-dlp itself begins to warn
_LOW_GIGABYTES, _FULL_GIGABYTES = 10, 1


class _CautionError(MatineeError):
    """All works for now."""


def examine() -> Iterator[Diagnosis]:
    checks = {"Postgres": _postgres, "Redis": _redis, "MinIO": _minio}
    servers = [_diagnose(name, check) for name, check in checks.items()]
    yield from servers
    if all(each.state != "problem" for each in servers):
        yield _diagnose("Queues", _queues)
        yield from (
            _diagnose(f"Model on {q}", partial(_model, q)) for q in (Queue.DETECT, Queue.ACTION)
        )
        yield _diagnose("Served version", _served)
    yield _diagnose("Disk", _disk)
    yield _diagnose("yt-dlp", _downloader)
    yield _diagnose("Settings", _settings)


def _diagnose(name: str, check: Callable[[], str]) -> Diagnosis:
    try:
        return Diagnosis(check=name, state="ok", detail=check())
    except _CautionError as caution:
        return Diagnosis(check=name, state="warning", detail=str(caution))
    except MatineeError as error:
        return Diagnosis(check=name, state="problem", detail=str(error))


def _postgres() -> str:
    with transaction() as db:
        migrations.check_current(db)
        release = db.dialect.server_version_info
    return f"Version {'.'.join(map(str, release or ()))}, with its tables up to date."


def _redis() -> str:
    with broker.connected() as client:
        facts = client.info()
    if facts["maxmemory"] and facts["maxmemory_policy"] != "noeviction":
        raise _CautionError("It may drop messages. Set its maxmemory-policy to noeviction.")
    return f"Version {facts['redis_version']}, using {facts['used_memory_human']}."


def _minio() -> str:
    bucket.check_writable()
    return f"The bucket '{settings().s3_bucket}' can be written to."


def _queues() -> str:
    now = status()
    if now.warnings:
        is_stopped = not all(now.workers.values()) or not presence.read().counts[presence.BEAT]
        raise (MatineeError if is_stopped else _CautionError)("\n".join(now.warnings))
    return "Each has a worker, and beat runs."


def _model(queue: Queue) -> str:
    """A worker only reports once its model has loaded. Without one, try here."""
    if presence.read().counts[queue]:
        return "A worker has loaded it."
    from tasks import analysers

    with transaction() as db:
        recorded = analysers.recorded(db)
    try:
        for analyser in analysers.prepare_for([queue], recorded):
            analyser.network  # noqa: B018
    except OutageError:
        raise
    except MatineeError as error:
        raise MatineeError(
            f"{error} If it is damaged, delete it from {settings().cache}, and it is fetched anew."
        ) from error
    return "It loads on this machine."


def _served() -> str:
    from tasks import versions

    with transaction() as db:
        if (now := pointer.read(db)) is None:
            raise NotSetUpError
    try:
        versions.weights(now.served)
    except bucket.MissingObjectError:
        raise MatineeError(
            f"The weights of version {now.served.version} are gone from the bucket. "
            "Run `matinee models rollback`, or restore a backup."
        ) from None
    return f"Version {now.served.version} loads."


def _disk() -> str:
    config = settings()
    folders = [each for each in (config.home, config.scratch, config.cache) if each.exists()]
    room = [(shutil.disk_usage(each).free / 1e9, each) for each in folders or [Path("/")]]
    free, folder = min(room, key=lambda each: each[0])
    if free < _LOW_GIGABYTES:
        advice = f"Only {free:.1f} GB is free for {folder}. Make room: work waits when it is full."
        raise (MatineeError if free < _FULL_GIGABYTES else _CautionError)(advice)
    return f"{free:.0f} GB is free."


def _downloader() -> str:
    release = version("yt-dlp")
    days = (date.today() - date(*map(int, release.split(".")[:3]))).days
    if days > _STALE_DAYS:
        raise _CautionError(
            f"Version {release} is {days} days old, and sites will have changed. "
            "Run `pip install --upgrade 'yt-dlp[default,deno]'` in Matinee's environment."
        )
    return f"Version {release}, {days} days old."


def _settings() -> str:
    schedule.entries()
    if (cookies := settings().cookies) and not cookies.is_file():
        raise MatineeError(f"MATINEE_COOKIES: there is no file {cookies}.")
    return "They are valid."
