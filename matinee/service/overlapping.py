"""Which trailers share footage, and which are copies of one."""

from collections.abc import Sequence

from schemas.errors import MatineeError
from schemas.footage import Overlap
from schemas.pipeline import State
from schemas.records import Trailer
from storage import catalogue, footage
from storage.database import transaction
from storage.footage import Stored
from workers.footage.comparison import compare, may_be_copies
from workers.footage.fingerprint import Fingerprint
from workers.footage.landmarks import MOST_DIFFERING, probes

_MOST_COMPARED = 50


def overlaps(reference: str) -> list[Overlap]:
    """The trailers that have some of this one's footage, largest share first."""
    with transaction() as db:
        named = catalogue.resolve(db, reference)
        stored = footage.load(db, named)
        if not stored:
            raise _not_ready(*catalogue.records(db, named[:1]))
        trailer_id = max(stored)  # a film's newest
        own = _fingerprint(stored[trailer_id])
        likely = set(footage.candidates(db, probes(own), MOST_DIFFERING, _MOST_COMPARED + 1))
        others = footage.load(db, likely - {trailer_id})
        records = catalogue.records(db, others)
    found = [
        Overlap(id=each.id, title=each.title, duration=other.duration, **dict(sharing))
        for each in records
        if each.id is not None
        and (other := others[each.id]).revision == stored[trailer_id].revision
        and (sharing := compare(own, _fingerprint(other))).spans
    ]
    return sorted(found, key=lambda each: (-each.share, -each.other_share, each.id))


def copies(trailer_ids: Sequence[int]) -> list[list[int]]:
    """These ids in their order, with each copy moved into the group of the first of its kind."""
    with transaction() as db:
        gists = footage.gists(db, trailer_ids)
        alike = may_be_copies(list(gists.values()))
        suspects = {
            (one, another)
            for one, row in zip(gists, alike, strict=True)
            for another, is_alike in zip(gists, row, strict=True)
            if is_alike and one != another
        }
        stored = footage.load(db, {one for one, _ in suspects})

    def are_copies(one: int, another: int) -> bool:
        return (
            (one, another) in suspects
            and {one, another} <= stored.keys()  # unless just removed
            and stored[one].revision == stored[another].revision
            and compare(_fingerprint(stored[one]), _fingerprint(stored[another])).is_copy
        )

    groups: dict[int, list[int]] = {}
    for trailer_id in dict.fromkeys(trailer_ids):
        first = next((each for each in groups if are_copies(each, trailer_id)), trailer_id)
        groups.setdefault(first, []).append(trailer_id)
    return list(groups.values())


def _fingerprint(stored: Stored) -> Fingerprint:
    return Fingerprint.from_bytes(stored.vectors, stored.counted, stored.duration)


def _not_ready(trailer: Trailer) -> MatineeError:
    if trailer.error:
        return MatineeError(f"Trailer {trailer.id} could not be analysed. {trailer.error}")
    if trailer.state is State.DONE:
        return MatineeError(
            f"Trailer {trailer.id} has no fingerprint yet. Run `matinee reanalyse` to make one."
        )
    return MatineeError(f"Trailer {trailer.id} is still being analysed. Ask again when it is done.")
