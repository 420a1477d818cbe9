"""How the installation is doing, and what needs attention."""

from collections.abc import Iterable, Iterator

from sqlalchemy import Connection

from matinee.stack.home import USER, Endpoints
from matinee.stack.supervisor import Supervisor
from schemas.errors import MatineeError
from schemas.health import Status, Urls
from schemas.links import without_secrets
from schemas.pipeline import FollowUp, Queue, State
from schemas.settings import settings
from storage import (
    admission,
    catalogue,
    follow_ups,
    installation,
    pointer,
    trainings,
    watches,
    webhooks,
)
from storage.admission import Waiting
from storage.database import transaction
from storage.pointer import Pointer
from tasks import presence
from tasks.presence import Present


def status() -> Status:
    with transaction() as db:
        queues, counts = waiting(db), catalogue.counts(db)
        detector, now, lacking = installation.detector(db), pointer.read(db), pointer.lacking(db)
        training, watched = trainings.latest(db), watches.listed(db)
        undelivered = webhooks.warnings(db)
        following = {name: follow_ups.standing(db, name) for name in FollowUp}
    supervisor, endpoints = Supervisor(settings().home), Endpoints.load(settings().home)
    processes = supervisor.processes()
    local = endpoints if processes else None
    present = presence.read()
    is_busy = bool(counts[State.QUEUED] or counts[State.RUNNING])
    warnings = [
        *(f"{name} keeps stopping. See {supervisor.log(name)}." for name in supervisor.stumbling()),
        *unattended(Queue, present),
        *(f"Watch {each.id} fails. {each.error}" for each in watched if each.error),
        *undelivered,
        *(warning for each in following.values() for warning in each.warnings),
        *([training.reason] if training and training.state is State.FAILED else []),
        *([_reanalysis(lacking, is_busy=is_busy)] if lacking else []),
        *([_behind(now)] if now and now.is_behind and not lacking else []),
    ]
    return Status(
        processes=processes,
        urls=Urls(
            web=settings().public_url if present.counts[presence.WEB] else None,
            flower=f"http://{local.flower.address}" if local else None,
            metrics=f"http://{local.metrics.address}/metrics" if local else None,
        ),
        flower_login=f"user {USER}, password {local.flower.password}" if local else None,
        servers=_servers(),
        queues={queue: each.depth for queue, each in queues.items()},
        oldest_wait={queue: round(each.oldest_seconds) for queue, each in queues.items()},
        workers={queue: present.counts[queue] for queue in Queue},
        trailers=counts,
        awaiting_faces=following[FollowUp.FACES].waiting,
        awaiting_captions=following[FollowUp.CAPTIONS].waiting,
        detector=detector.name if detector else None,
        model=now.served.version if now else None,
        pinned=bool(now and now.is_pinned),
        training=training,
        watches=watched,
        warnings=warnings,
    )


def waiting(db: Connection) -> dict[str, Waiting]:
    return admission.waiting(db) | {Queue.TRAIN: Waiting(*trainings.waiting(db))}


def unattended(queues: Iterable[Queue], present: Present | None = None) -> Iterator[str]:
    """What would leave work on these queues waiting in silence."""
    counts, obstacles = present or presence.read()
    for queue in queues:
        if not counts[queue]:
            yield f"No worker is on the {queue} queue. Start one: matinee worker --queues {queue}"
    if not counts[presence.BEAT]:
        yield "No beat runs, so nothing is retried, watched or retrained. Start one: matinee beat"
    yield from obstacles


def check_ready() -> None:
    counts, obstacles = presence.read(only_here=True)
    if obstacles or not counts:
        raise MatineeError(
            " ".join(obstacles) or "No worker, beat or web app runs on this machine."
        )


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
