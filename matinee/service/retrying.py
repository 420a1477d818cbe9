"""Giving failed trailers another try."""

from collections.abc import Sequence

from schemas.pipeline import Priority, State
from schemas.settings import settings
from storage import catalogue, plans, trailers
from storage.database import transaction
from tasks import dispatch
from tasks.pipeline import PIPELINE


def retry(references: Sequence[str]) -> Sequence[int]:
    """Restart the failed ones among these, or all failed trailers. Returns those asked for."""
    with transaction() as db:
        named = catalogue.resolve_all(db, references) if references else None
        failed = catalogue.ids_in(db, [State.FAILED], named)
        plans.retry(db, failed, PIPELINE, Priority.BATCH)
        trailers.allow(db, failed, settings().allow_hosts)
    dispatch.admit()
    return named or failed
