"""Asking about the catalogue."""

from collections.abc import Iterable, Iterator, Sequence

from schemas.errors import MatineeError
from schemas.pipeline import State
from schemas.records import Match, Refusal, Trailer, TrailerDetails
from storage import catalogue, vectors
from storage.database import transaction

_EXPORT_BATCH = 100
_MOST_MATCHES = 10**9  # any number may be asked for, but SQL's has an end


def listing(states: Iterable[State] = State) -> list[Trailer]:
    with transaction() as db:
        return catalogue.records(db, catalogue.ids_in(db, states))


def records(outcomes: Sequence[int | Refusal]) -> list[Trailer]:
    """One record for each trailer and each refusal, in their order."""
    with transaction() as db:
        current = catalogue.current_ids(db, [each for each in outcomes if isinstance(each, int)])
        unlisted = {record.id: record for record in catalogue.records(db, current.values())}
    found = [
        _refused(each) if isinstance(each, Refusal) else unlisted.pop(current.get(each), None)
        for each in outcomes
    ]
    return [record for record in found if record]


def show(reference: str) -> TrailerDetails:
    with transaction() as db:
        return catalogue.details(db, catalogue.resolve(db, reference)[:1])[0]


def similar(reference: str, count: int = 10, *, any_kind: bool = False) -> list[Match]:
    with transaction() as db:
        named = catalogue.resolve(db, reference)
        if trailer_id := vectors.newest_served(db, named):
            return vectors.similar(db, trailer_id, min(count, _MOST_MATCHES), any_kind=any_kind)
        [newest] = catalogue.records(db, named[:1])
    if newest.error:
        raise MatineeError(f"Trailer {newest.id} could not be analysed. {newest.error}")
    raise MatineeError(f"Trailer {newest.id} is still being analysed. Ask again when it is done.")


def everything() -> Iterator[TrailerDetails]:
    """The whole catalogue, a little at a time."""
    with transaction() as db:
        ids = catalogue.ids_in(db, State)

    def batch(start: int) -> list[TrailerDetails]:
        with transaction() as db:
            return catalogue.details(db, ids[start : start + _EXPORT_BATCH])

    return (each for start in range(0, len(ids), _EXPORT_BATCH) for each in batch(start))


def _refused(refusal: Refusal) -> Trailer:
    source, failed = refusal.source, State.FAILED
    return Trailer(id=None, source=source, title=source, state=failed, error=refusal.reason)
