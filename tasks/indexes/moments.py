"""The shots that a search can find."""

from collections.abc import Mapping

from sqlalchemy import Connection

from schemas.findings import Analysis, Mark
from storage import moments
from storage.moments import NewShot
from workers.arrays import Arrays
from workers.search.shots import takes

ANALYSER = "actions"  # the one that gives shots their vectors


def update(
    db: Connection, trailer_id: int, analysis: Analysis, features: Mapping[str, Arrays]
) -> None:
    vectors = features[ANALYSER]["vector"]
    rows = [
        NewShot(
            shot=number,
            starts_at=shot.start,
            ends_at=shot.end,
            take=take,
            is_card=shot.mark == Mark.CARD,
            vector=vectors[number].tolist(),
        )
        for number, (shot, take) in enumerate(zip(analysis.shots, takes(vectors), strict=True))
        if shot.mark != Mark.BLACK
    ]
    moments.replace(db, trailer_id, ANALYSER, rows)
