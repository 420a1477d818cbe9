"""What a trained version keeps in the bucket: its weights and its report. Neither ever changes."""

from functools import lru_cache
from typing import TYPE_CHECKING

from schemas.learning import Report
from storage import bucket, cleanup, models
from storage.database import transaction
from storage.models import Model

if TYPE_CHECKING:
    from workers.learning.learnt import Learnt

_PREFIX = "models/"
_WEIGHTS, _REPORT = "weights.safetensors", "report.json"


def save(token: int, learnt: "Learnt", report: Report) -> str:
    """Returns their folder. The token keeps a stale training out of the others'."""
    folder = f"{_PREFIX}{token}/"
    bucket.put(folder + _WEIGHTS, learnt.to_bytes())
    bucket.put(folder + _REPORT, report.model_dump_json().encode())
    return folder


@lru_cache(maxsize=2)
def weights(model: Model) -> "Learnt":
    from workers.learning.learnt import Learnt  # and with it numpy, which a report does not need

    return Learnt.from_bytes(bucket.get(model.folder + _WEIGHTS)) if model.folder else Learnt()


@lru_cache(maxsize=16)
def report(model: Model) -> Report | None:
    return Report.model_validate_json(bucket.get(model.folder + _REPORT)) if model.folder else None


def prune() -> None:
    """Drop old versions, and what killed trainings left. Only the running training may do so."""
    stored = bucket.keys(_PREFIX)
    with transaction() as db:
        models.prune(db)
        kept = tuple(model.folder for model in models.every(db) if model.folder)
    with transaction() as db:
        if not cleanup.may_delete(db):
            return  # the next training prunes
    bucket.delete(key for key in stored if not key.startswith(kept))
