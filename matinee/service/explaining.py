"""Why some trailers are recommended for another."""

from collections.abc import Sequence
from itertools import islice

from schemas.findings import Analysis
from schemas.moments import Reasons, ShotPair
from storage import moments
from storage.database import transaction
from storage.moments import StoredShot
from workers.arrays import Array, from_halves
from workers.search import likeness
from workers.search.shots import best_pairs, cosines_between

_PAIRS = 3


def reasons(trailer_id: int, other_ids: Sequence[int]) -> dict[int, Reasons]:
    """An entry for each of `other_ids`. It is empty if either trailer is gone or not analysed."""
    ids = {trailer_id, *other_ids}
    with transaction() as db:
        shots, overviews = moments.shots_of(db, ids), moments.overviews(db, ids)
    scenes = {each: [shot for shot in shots[each] if not shot.is_card] for each in ids}
    vectors = {each: from_halves(shot.vector for shot in scenes[each]) for each in ids}
    own, found = scenes[trailer_id], {}
    for other_id in other_ids:
        both = (overviews.get(each, Analysis()) for each in (trailer_id, other_id))
        found[other_id], other = likeness.shared(*both), scenes[other_id]
        if own and other and own[0].version == other[0].version:
            cosines = cosines_between(vectors[trailer_id], vectors[other_id])
            found[other_id].shots = _pairs(own, other, cosines)
    return found


def _pairs(
    own: Sequence[StoredShot], other: Sequence[StoredShot], cosines: Array
) -> list[ShotPair]:
    takes = [[shot.take for shot in shots] for shots in (own, other)]
    return [
        ShotPair(
            own_shot=own[row].shot,
            own_start=own[row].start,
            other_shot=other[column].shot,
            other_start=other[column].start,
            score=cosine,
        )
        for row, column, cosine in islice(best_pairs(cosines, *takes), _PAIRS)
    ]
