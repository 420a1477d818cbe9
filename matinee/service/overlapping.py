"""Which trailers share footage, and which are copies of one."""

from collections.abc import Sequence
from functools import lru_cache

from matinee.service.browsing import unanalysed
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
    alike = may_be_copies(gists)
    groups: dict[int, list[int]] = {}
    for each in dict.fromkeys(trailer_ids):
        suspects = (first for first in groups if (first, each) in alike)
        firsts = (f for f in suspects if are_copies(f, each, gists[f] + gists[each]))
        groups.setdefault(next(firsts, each), []).append(each)
    return list(groups.values())


@lru_cache(maxsize=4096)
def are_copies(one: int, another: int, stamp: bytes) -> bool:
    """The answer is kept for as long as `stamp` says that the fingerprints are the same."""
    with transaction() as db:
        pair = list(footage.load(db, [one, another]).values())
    return (
        len(pair) == 2  # unless one was just removed
        and pair[0].revision == pair[1].revision
        and compare(*map(_fingerprint, pair)).is_copy
    )


def _fingerprint(stored: Stored) -> Fingerprint:
    return Fingerprint.from_bytes(stored.vectors, stored.counted, stored.duration)


def _not_ready(trailer: Trailer) -> MatineeError:
    if trailer.state is State.DONE:
        return MatineeError(
            f"Trailer {trailer.id} has no fingerprint yet. Run `matinee reanalyse` to make one."
        )
    return unanalysed(trailer)
