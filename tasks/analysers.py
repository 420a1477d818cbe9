"""The analysers of this installation, and the models behind them."""

import pkgutil
from collections.abc import Collection
from functools import lru_cache

from sqlalchemy import Connection

from schemas.errors import NotSetUpError
from schemas.pipeline import Queue
from schemas.records import Detector
from schemas.settings import settings
from storage import bucket, installation
from tasks.pipeline import ANALYSERS, DECODE
from workers.analysis.analyser import Analyser, Setup
from workers.drafts import draft_of
from workers.models.conversion import converted
from workers.models.detector import weights_file
from workers.video import decode


def recorded(db: Connection) -> dict[str, Analyser]:
    detector = installation.detector(db)
    if detector is None:
        raise NotSetUpError
    return using(detector)


@lru_cache(maxsize=1)
def using(detector: Detector) -> dict[str, Analyser]:
    """Kept for the life of the process, and with them the models that they have loaded."""
    setup = Setup(settings().cache, detector)
    return {name: pkgutil.resolve_name(path)(setup) for name, (_, path) in ANALYSERS.items()}


def prepare_for(queues: Collection[Queue], analysers: dict[str, Analyser]) -> list[Analyser]:
    """Prepare the analysers that run a model on these queues, and return them."""
    modelled = [a for name, a in analysers.items() if a.recipe and ANALYSERS[name].queue in queues]
    for analyser in modelled:
        prepare(analyser)
    return modelled


def feature_version(analyser: Analyser, shots_version: str = decode.VERSION) -> str:
    """Features are of shots, so they also change when those do."""
    return f"{shots_version}.{analyser.version}"


def edition(analysers: dict[str, Analyser]) -> dict[str, str]:
    versions = {name: feature_version(analyser) for name, analyser in analysers.items()}
    return {DECODE.name: decode.VERSION, **versions}


def share_weights(detector: Detector) -> None:
    """Put a detector's weights where workers on other machines can get them."""
    if detector.family == "ultralytics":
        bucket.upload(_weights_key(detector), weights_file(detector, settings().cache))


def prepare(analyser: Analyser) -> None:
    """Get an analyser's model onto this machine and check it, without loading it here."""
    if analyser.recipe is None:
        return
    detector = analyser.setup.detector
    weights = weights_file(detector, settings().cache)
    if str(weights) in analyser.recipe.arguments and not weights.exists():
        weights.parent.mkdir(parents=True, exist_ok=True)
        with draft_of(weights) as draft:
            bucket.download(_weights_key(detector), draft)
    converted(analyser.recipe, settings().cache)


def _weights_key(detector: Detector) -> str:
    return f"detectors/{detector.revision}.pt"
