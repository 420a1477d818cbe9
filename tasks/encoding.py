"""Running a version of the model on published trailers."""

from collections.abc import Sequence

from sqlalchemy import Connection

from storage import analyses, models, vectors
from storage.analyses import Published
from storage.models import Model
from storage.vectors import Encoding
from tasks import versions
from workers import arrays
from workers.arrays import Arrays
from workers.learning import joined
from workers.learning.features import Features, Portrait


def encode(db: Connection, model: Model, trailer_ids: Sequence[int]) -> None:
    """The one way that a trailer gets its vectors and genres, whether it is old or new."""
    if not (published := analyses.published(db, model, trailer_ids)):
        return
    models.get(db, model.version)  # it may have been pruned meanwhile
    features = Features.of([portrait(db, model, each) for each in published])
    learnt = versions.weights(model)
    query, item = learnt.vectors(features)
    genres = learnt.genres.score(features) if learnt.genres else None
    audience = learnt.audience.tower.vectors(features) if learnt.audience else None
    encodings = [
        Encoding(
            trailer_id=each.trailer_id,
            stamp=each.stamp,
            query=query[row].tolist(),
            item=item[row].tolist(),
            genre_scores=None if genres is None else genres[row].tolist(),
            audience=None if audience is None else audience[row].tolist(),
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
    return Portrait(blocks, extras, published.year, published.synopsis, published.genres or ())


def _layout(db: Connection, model: Model) -> Arrays:
    stored = analyses.any_blocks(db, model.edition_id)
    return arrays.from_bytes(stored) if stored else versions.weights(model).layout
