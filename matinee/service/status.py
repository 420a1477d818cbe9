"""How the installation is doing, and what needs attention."""

from collections.abc import Iterator

from matinee.stack.home import USER, Endpoints
from matinee.stack.supervisor import Supervisor
from schemas.links import without_secrets
from schemas.pipeline import TrailerState
from schemas.records import Status, Urls
from schemas.settings import settings
from storage import admission, catalogue, installation, models
from storage.database import transaction
from tasks import broker


def status() -> Status:
    with transaction() as db:
        queues, counts = admission.waiting(db), catalogue.counts(db)
        detector, served, lacking = installation.detector(db), models.served(db), models.lacking(db)
    supervisor, endpoints = Supervisor(settings().home), Endpoints.load(settings().home)
    processes = supervisor.processes()
    flower = endpoints.flower if endpoints and processes else None
    workers = broker.worker_counts()
    is_busy = bool(counts[TrailerState.QUEUED] or counts[TrailerState.RUNNING])
    warnings = [
        *(f"{name} keeps stopping. See {supervisor.log(name)}." for name in supervisor.stumbling()),
        *unattended(workers),
        *([_reanalysis(lacking, is_busy=is_busy)] if lacking else []),
    ]
    return Status(
        processes=processes,
        urls=Urls(flower=f"http://{flower.address}" if flower else None),
        flower_login=f"user {USER}, password {flower.password}" if flower else None,
        servers=_servers(),
        queues=queues,
        workers=workers,
        trailers=counts,
        detector=detector.name if detector else None,
        model=served.version if served else None,
        warnings=warnings,
    )


def unattended(workers: dict[str, int]) -> Iterator[str]:
    """A task on a queue that nobody consumes would wait in silence."""
    for queue, count in workers.items():
        if not count:
            yield f"No worker is on the {queue} queue. Start one: matinee worker --queues {queue}"


def _servers() -> dict[str, str]:
    config = settings()
    secret = {"Postgres": config.database_url, "Redis": config.redis_url}
    urls = {name: url.get_secret_value() for name, url in secret.items() if url}
    urls["MinIO"] = config.s3_url or ""
    return {name: without_secrets(url) for name, url in urls.items()}


def _reanalysis(lacking: int, *, is_busy: bool) -> str:
    advice = "" if is_busy else " Run `matinee reanalyse`, and retry or remove any that failed."
    return f"The old features are served until {lacking} more trailers are reanalysed.{advice}"
