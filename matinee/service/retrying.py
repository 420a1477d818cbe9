"""Giving failed trailers another try."""

from collections.abc import Sequence

from schemas.pipeline import Priority, State
from schemas.settings import settings
from storage import catalogue, follow_ups, plans, trailers
from storage.database import transaction
from tasks import dispatch
from tasks.pipeline import PIPELINE


def retry(references: Sequence[str]) -> Sequence[int]:
    """Restart what failed of these trailers or of all, follow-ups too. Returns those asked for."""
    with transaction() as db:
        named = catalogue.resolve_all(db, references) if references else None
        failed = catalogue.ids_in(db, [State.FAILED], named)
        plans.retry(db, failed, PIPELINE, Priority.BATCH)
        trailers.allow(db, failed, settings().allow_hosts)
        follow_ups.retry(db, named)
    dispatch.admit()
    return named or failed
