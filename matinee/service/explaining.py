"""Why some trailers are recommended for another."""

from collections.abc import Sequence
from itertools import islice

from schemas.findings import Analysis
from schemas.moments import Reasons, ShotPair
from storage import moments
from storage.database import transaction
from storage.moments import StoredShot
from workers.search import likeness
from workers.search.shots import best_pairs, unpacked

_PAIRS = 3


def reasons(trailer_id: int, other_ids: Sequence[int]) -> dict[int, Reasons]:
    """An entry for each of `other_ids`. It is empty if either trailer is gone or not analysed."""
    ids = {trailer_id, *other_ids}
    with transaction() as db:
        shots, overviews = moments.shots_of(db, ids), moments.overviews(db, ids)
    scenes = {each: [shot for shot in shots[each] if not shot.is_card] for each in ids}
    own, found = overviews.get(trailer_id, Analysis()), {}
    for other_id in other_ids:
        found[other_id] = likeness.shared(own, overviews.get(other_id, Analysis()))
        found[other_id].shots = _pairs(scenes[trailer_id], scenes[other_id])
    return found


def _pairs(own: Sequence[StoredShot], other: Sequence[StoredShot]) -> list[ShotPair]:
    if not own or not other or own[0].version != other[0].version:
        return []
    vectors = [unpacked(shot.vector for shot in shots) for shots in (own, other)]
    takes = [[shot.take for shot in shots] for shots in (own, other)]
    return [
        ShotPair(
            own_shot=own[row].shot,
            own_start=own[row].start,
            other_shot=other[column].shot,
            other_start=other[column].start,
            score=cosine,
        )
        for row, column, cosine in islice(best_pairs(vectors[0] @ vectors[1].T, *takes), _PAIRS)
    ]
