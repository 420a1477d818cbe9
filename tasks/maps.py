"""Drawing a map of the catalogue."""

import time
from datetime import timedelta
from functools import partial

from schemas.maps import Projection
from schemas.pipeline import Queue
from storage import catalogue, maps
from storage.database import transaction
from tasks.app import app
from tasks.errands import carry_out, remind
from tasks.lease import Lease

DRAW = "draw-map"

_DECIMALS = 4


def send(projection: Projection) -> None:
    remind(maps.errand(projection), DRAW, Queue.TRAIN, projection=projection.value)


@app.task(name=DRAW)
def draw(projection: str) -> None:
    carry_out(maps.errand(Projection(projection)), partial(_draw, Projection(projection)))


def _draw(projection: Projection, token: int, _: Lease) -> None:
    from workers.arrays import from_halves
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
        where, clusters = atlas.draw(from_halves(queries), from_halves(items), projection)
        drawn = zip(ids, where.round(_DECIMALS).tolist(), clusters.tolist(), strict=True)
        places = {
            each: {"x": x, "y": y, "clusters": its, "predicted_genre": genres.get(each)}
            for each, (x, y), its in drawn
        }
    with transaction() as db:
        took = timedelta(seconds=time.monotonic() - began)
        maps.save(db, projection, token, subject, places, took)
