"""Giving every published trailer its vectors in a version, and moving the served pointer."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import Connection

from schemas.pipeline import State
from storage import analyses, models, pointer, trainings
from storage.database import transaction
from storage.models import Model
from storage.pointer import Pointer
from workers.batching import batched, batched_with_progress

BATCH = 250


def fill(model: Model, progress: Callable[[float], None] = lambda _: None) -> None:
    with transaction() as db:
        missing = analyses.unencoded(db, model)
    for batch in batched_with_progress(missing, BATCH, progress):
        with transaction() as db:
            _encode(db, model, batch)


@contextmanager
def ready_to_serve(model: Model) -> Iterator[tuple[Connection, Pointer]]:
    """A transaction in which nothing can be published, and `model` has every trailer."""
    fill(model)  # nearly all of it, while publishing goes on
    with transaction() as db:
        now = pointer.hold(db, to_move=True)
        _encode(db, models.get(db, model.version), analyses.unencoded(db, model))
        yield db, now


def refresh() -> None:
    """Bring the served vectors up to date with changed years, synopses and genres."""
    with transaction() as db:
        now = pointer.read(db)
    if now and now.served.folder:
        fill(now.served)


def follow_edition() -> None:
    """Move on once every trailer is reanalysed. A trained model waits for its successor."""
    with transaction() as db:
        seen = pointer.read(db)
        if not seen or not seen.is_behind or seen.is_pinned or pointer.lacking(db):
            return
        if seen.served.folder:
            last = trainings.latest(db, seen.wanted.edition_id)
            if last is None or last.state == State.DONE:
                trainings.request(db, seen.wanted.edition_id)
            return
    with ready_to_serve(seen.wanted) as (db, now):
        if now == seen:
            pointer.move(db, seen.wanted, pin=False)


def _encode(db: Connection, model: Model, trailer_ids: Sequence[int]) -> None:
    for batch in batched(trailer_ids, BATCH):
        from tasks.encoding import encode  # and with it numpy, which most commands are spared

        encode(db, model, batch)
