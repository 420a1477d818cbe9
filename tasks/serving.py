"""Giving every published trailer its vectors in a version, and moving the served pointer."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import Connection

from schemas.pipeline import State
from storage import analyses, models, pointer, trainings, vectors
from storage.analyses import Published
from storage.database import transaction
from storage.models import Model
from storage.pointer import Pointer
from storage.vectors import Encoding
from tasks import versions
from workers import arrays
from workers.arrays import Arrays
from workers.learning import joined
from workers.learning.features import Features, Portrait

BATCH = 250


def encode(db: Connection, model: Model, trailer_ids: Sequence[int]) -> None:
    """The one way that a trailer gets its vectors and genres, whether it is old or new."""
    for start in range(0, len(trailer_ids), BATCH):
        if published := analyses.published(db, model, trailer_ids[start : start + BATCH]):
            models.get(db, model.version)  # it may have been pruned meanwhile
            features = Features.of([portrait(db, model, each) for each in published])
            learnt = versions.weights(model)
            query, item = learnt.vectors(features)
            genres = learnt.genres.score(features) if learnt.genres else None
            encodings = [
                Encoding(
                    trailer_id=each.trailer_id,
                    stamp=each.stamp,
                    query=query[row].tolist(),
                    item=item[row].tolist(),
                    genre_scores=None if genres is None else genres[row].tolist(),
                )
                for row, each in enumerate(published)
            ]
            vectors.save(db, model.version, encodings)


def portrait(db: Connection, model: Model, published: Published) -> Portrait:
    blocks = arrays.from_bytes(published.blocks)
    extras = arrays.from_bytes(published.extras) if published.extras else {}
    if published.analyser_versions != model.analyser_versions:
        # It arrived during a reanalysis, or after one, and joins this version with what it can.
        alike = dict(published.analyser_versions.items() & model.analyser_versions.items())
        blocks = joined.masked(blocks, _layout(db, model) or blocks, alike)
        extras = {name: each for name, each in extras.items() if joined.analyser_of(name) in alike}
    return Portrait(blocks, extras, published.year, published.synopsis)


def fill(model: Model, progress: Callable[[float], None] = lambda _: None) -> None:
    with transaction() as db:
        missing = analyses.unencoded(db, model)
    for start in range(0, len(missing), BATCH):
        progress(start / len(missing))
        with transaction() as db:
            encode(db, model, missing[start : start + BATCH])


@contextmanager
def ready_to_serve(model: Model) -> Iterator[tuple[Connection, Pointer]]:
    """A transaction in which nothing can be published, and `model` has every trailer."""
    fill(model)  # nearly all of it, while publishing goes on
    with transaction() as db:
        now = pointer.hold(db, to_move=True)
        encode(db, models.get(db, model.version), analyses.unencoded(db, model))
        yield db, now


def refresh() -> None:
    """Bring the served vectors up to date with changed years and synopses."""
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


def _layout(db: Connection, model: Model) -> Arrays:
    stored = analyses.any_blocks(db, model.edition_id)
    return arrays.from_bytes(stored) if stored else versions.weights(model).layout
