"""Drawing a map of the catalogue."""

import time
from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING

from schemas.maps import Projection
from schemas.pipeline import Queue
from storage import catalogue, maps
from storage.database import transaction
from tasks.app import app
from tasks.errands import carry_out, remind
from tasks.lease import Lease

if TYPE_CHECKING:
    from workers.arrays import Array

DRAW = "draw-map"

_DECIMALS = 4
_HEADER_BYTES = 4  # before a halfvec's numbers


def send(projection: Projection) -> None:
    remind(maps.errand(projection), DRAW, Queue.TRAIN, projection=projection.value)


@app.task(name=DRAW)
def draw(projection: str) -> None:
    carry_out(maps.errand(Projection(projection)), partial(_draw, Projection(projection)))


def _draw(projection: Projection, token: int, _: Lease) -> None:
    from workers.learning import atlas  # and with it scikit-learn, which a sender is spared

    began = time.monotonic()
    with transaction() as db:
        subject = maps.subject(db)  # first, so that what arrives meanwhile makes the map stale
        rows = maps.sample(db, subject.version)
        records = catalogue.records(db, (trailer_id for trailer_id, *_ in rows))
    genres = {each.id: each.predicted_genres[0].label for each in records if each.predicted_genres}
    places = {}
    if rows:
        ids, queries, items = zip(*rows, strict=True)
        where, clusters = atlas.draw(_matrix(queries), _matrix(items), projection)
        drawn = zip(ids, where.round(_DECIMALS).tolist(), clusters.tolist(), strict=True)
        places = {
            each: {"x": x, "y": y, "clusters": its, "predicted_genre": genres.get(each)}
            for each, (x, y), its in drawn
        }
    with transaction() as db:
        took = timedelta(seconds=time.monotonic() - began)
        maps.save(db, projection, token, subject, places, took)


def _matrix(vectors: Sequence[bytes]) -> "Array":
    import numpy as np

    rows = [np.frombuffer(each, ">f2", offset=_HEADER_BYTES) for each in vectors]
    return np.array(rows, np.float32)
