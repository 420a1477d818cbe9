"""Asking about the catalogue."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from sqlalchemy import Connection

from matinee.service import captioning
from schemas.errors import MatineeError
from schemas.links import canonical
from schemas.pipeline import State
from schemas.records import Entry, Match, Refusal, Trailer, TrailerDetails, storable
from storage import catalogue, models, vectors
from storage.database import transaction
from storage.trailers import source_of

_EXPORT_BATCH = 100


def listing(states: Iterable[State] = State) -> list[Trailer]:
    with transaction() as db:
        return catalogue.records(db, catalogue.ids_in(db, states))


def records(outcomes: Sequence[int | Refusal]) -> list[Trailer]:
    """One record for each trailer and each refusal, in their order."""
    with transaction() as db:
        current = catalogue.current_ids(db, [each for each in outcomes if isinstance(each, int)])
        unlisted = {each.id: each for each in catalogue.records(db, chain(*current.values()))}
    found = []
    for outcome in outcomes:
        if isinstance(outcome, Refusal):
            found.append(_refused(outcome))
        else:
            found += [unlisted.pop(each) for each in current[outcome] if each in unlisted]
    return found


def preview(items: Iterable[Entry | Refusal]) -> list[Trailer]:
    """The records that adding these would start with. No server or site is asked."""
    found: dict[object, Trailer] = {}
    for position, item in enumerate(items):
        if isinstance(item, Refusal):
            found[position] = _refused(item)
            continue
        place, source = item.location, source_of(item)
        title = item.title or (place.stem if isinstance(place, Path) else source)
        said = item.film.model_dump(exclude_none=True)
        record = Trailer(id=None, source=source, title=storable(title), state=State.QUEUED, **said)
        found.setdefault(place if isinstance(place, Path) else canonical(place), record)
    return list(found.values())


def show(reference: str) -> TrailerDetails:
    with transaction() as db:
        return captioning.details(db, catalogue.resolve(db, reference)[:1])[0]


def similar(
    reference: str,
    count: int = 10,
    *,
    any_kind: bool = False,
    tags: Sequence[str] = (),
    version: int | None = None,
) -> list[Match]:
    """Films that are available today and have all of `tags`, by the served model or `version`."""
    with transaction() as db:
        named = catalogue.resolve(db, reference)
        if version is not None:
            models.get(db, version)
        trailer_id = encoded(db, named, version)
        return vectors.similar(db, trailer_id, count, any_kind=any_kind, tags=tags, version=version)


def encoded(db: Connection, named: Sequence[int], version: int | None) -> int:
    """The newest of these trailers that `version` knows, or else the served one."""
    if trailer_id := vectors.newest_known(db, named, version):
        return trailer_id
    [newest] = catalogue.records(db, named[:1])
    if version is not None and newest.state is State.DONE:
        raise MatineeError(f"Trailer {newest.id} came after version {version} was last in use.")
    raise unanalysed(newest)


def unanalysed(trailer: Trailer) -> MatineeError:
    if trailer.error:
        return MatineeError(f"Trailer {trailer.id} could not be analysed. {trailer.error}")
    return MatineeError(f"Trailer {trailer.id} is still being analysed. Ask again when it is done.")


def everything() -> Iterator[TrailerDetails]:
    """The whole catalogue, a little at a time."""
    with transaction() as db:
        ids = catalogue.ids_in(db, State)

    def batch(start: int) -> list[TrailerDetails]:
        with transaction() as db:
            return captioning.details(db, ids[start : start + _EXPORT_BATCH])

    return (each for start in range(0, len(ids), _EXPORT_BATCH) for each in batch(start))


def _refused(refusal: Refusal) -> Trailer:
    source, failed = refusal.source, State.FAILED
    return Trailer(id=None, source=source, title=source, state=failed, error=refusal.reason)
