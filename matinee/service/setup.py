"""Making an installation ready for work. Every step can be repeated."""

from collections.abc import Callable, Collection
from pathlib import Path

from schemas.errors import ServerAwayError
from schemas.pipeline import Queue
from schemas.records import Detector
from schemas.settings import settings
from storage import bucket, installation, models, plans, pointer
from storage.database import transaction
from storage.migrations import migrate
from tasks import analysers, broker, outages, serving
from tasks.pipeline import PIPELINE

Announce = Callable[[str], None]


def reach_servers() -> None:
    broker.ping()
    with transaction():
        pass
    bucket.create()


def wait_for_servers() -> None:
    """A process that runs unattended may well be started before they are."""
    config = settings()
    if config.database_url and config.redis_url and config.s3_url:
        outages.outlast(reach_servers, ServerAwayError)
    else:
        reach_servers()


def install(announce: Announce) -> None:
    """Create or upgrade the schema, and choose a detector if there is none."""
    migrate()
    with transaction() as db:
        plans.catch_up(db, PIPELINE)
        detector = installation.detector(db)
    if detector is None:
        bucket.check_unused()
        chosen = choose_detector(settings().detector, announce)
        with transaction() as db:
            installation.record_detector(db, chosen, replace=False)
    elif (asked := settings().detector) and Path(asked).stem != Path(detector.name).stem:
        announce(
            f"This installation finds objects with {detector.name}. "
            f"To change that, run `matinee reanalyse --detector {asked}`."
        )
    want_current_edition()


def want_current_edition() -> dict[str, str]:
    """Aim for the features of this code and the recorded detector. Returns their versions."""
    with transaction() as db:
        model = models.untrained(db, analysers.edition(analysers.recorded(db)))
    # Apart: the above may lock the trailers, which `publish` locks after the pointer.
    with transaction() as db:
        pointer.want(db, model)
    serving.follow_edition()
    return model.analyser_versions


def choose_detector(name: str | None, announce: Announce) -> Detector:
    """A detector that is known to load, with its weights where every worker can get them."""
    from workers.models import detector_choice

    announce("Getting the object detector")
    cache = settings().cache
    chosen = (
        detector_choice.named(name, cache) if name else detector_choice.default(cache, announce)
    )
    analysers.prepare_for([Queue.DETECT], analysers.using(chosen))
    analysers.share_weights(chosen)
    announce(f"Objects will be found with {chosen.name}")
    return chosen


def prepare_models(queues: Collection[Queue], announce: Announce) -> None:
    with transaction() as db:
        recorded = analysers.recorded(db)
    announce("Preparing the models (the first time, this downloads and converts them)")
    analysers.prepare_for(queues, recorded)
