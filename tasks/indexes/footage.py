"""The index of shared footage."""

from collections.abc import Mapping

from sqlalchemy import Connection

from schemas.findings import Analysis
from storage import footage
from workers.arrays import Arrays
from workers.footage.comparison import gist
from workers.footage.fingerprint import Fingerprint
from workers.footage.landmarks import landmarks


def update(
    db: Connection, trailer_id: int, analysis: Analysis, features: Mapping[str, Arrays]
) -> None:
    analysed = features["fingerprints"]
    marked = [(shot.start, shot.end) for shot in analysis.shots if shot.mark]
    fingerprint = Fingerprint.of(analysed["vectors"], analysis.duration or 0, marked)
    stored = footage.Stored(
        revision=int(analysed["revision"]),
        duration=fingerprint.duration,
        gist=gist(fingerprint),
        counted=fingerprint.counted.tobytes(),
        vectors=fingerprint.vectors.tobytes(),
    )
    footage.save(db, trailer_id, stored, landmarks(fingerprint))
