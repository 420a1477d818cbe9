"""How the installation is doing, and what needs attention."""

from collections.abc import Container, Iterator

from matinee.stack.home import USER, Endpoints
from matinee.stack.supervisor import Supervisor
from schemas.links import without_secrets
from schemas.pipeline import Queue, State
from schemas.records import Status, Urls
from schemas.settings import settings
from storage import admission, catalogue, installation, pointer, trainings
from storage.database import transaction
from storage.pointer import Pointer
from tasks import broker


def status() -> Status:
    with transaction() as db:
        queues, counts = admission.waiting(db), catalogue.counts(db)
        detector, now, lacking = installation.detector(db), pointer.read(db), pointer.lacking(db)
        training, queues[Queue.TRAIN] = trainings.latest(db), trainings.waiting(db)
    supervisor, endpoints = Supervisor(settings().home), Endpoints.load(settings().home)
    processes = supervisor.processes()
    flower = endpoints.flower if endpoints and processes else None
    workers = broker.worker_counts()
    is_busy = bool(counts[State.QUEUED] or counts[State.RUNNING])
    warnings = [
        *(f"{name} keeps stopping. See {supervisor.log(name)}." for name in supervisor.stumbling()),
        *_unattended(workers),
        *([training.reason] if training and training.state is State.FAILED else []),
        *([_reanalysis(lacking, is_busy=is_busy)] if lacking else []),
        *([_behind(now)] if now and now.is_behind and not lacking else []),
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
        model=now.served.version if now else None,
        pinned=bool(now and now.is_pinned),
        training=training,
        warnings=warnings,
    )


def unattended(queues: Container[Queue]) -> Iterator[str]:
    """A task on a queue that nobody consumes would wait in silence."""
    return _unattended({q: count for q, count in broker.worker_counts().items() if q in queues})


def _unattended(workers: dict[str, int]) -> Iterator[str]:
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


def _behind(now: Pointer) -> str:
    until = "`matinee models unpin`" if now.is_pinned else "a training on the new ones ends"
    return f"Version {now.served.version} serves the old features until {until}."
