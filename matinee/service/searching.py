"""Finding moments by a phrase, a picture or a shot. An empty list means that nothing fits."""

from collections.abc import Collection
from functools import cache
from pathlib import Path
from threading import Lock

from matinee.service import browsing, captioning
from schemas.errors import BadInputError, MatineeError
from schemas.findings import Mark
from schemas.moments import Moment
from schemas.settings import settings
from storage import catalogue, moments, people, sightings
from storage.database import snapshot, transaction
from storage.moments import Query
from tasks import analysers
from tasks.indexes.moments import ANALYSER
from workers.arrays import from_halves
from workers.models import xclip_text
from workers.models.conversion import converted
from workers.search.names import named_in
from workers.search.queries import QueryReader, Sought, like

_first_use = Lock()


def prepare() -> None:
    """Get the text model onto this machine, without loading it here."""
    converted(xclip_text.RECIPE, settings().cache)


def by_text(text: str, count: int = 10) -> list[Moment]:
    """If it names people, these are their shots, and first those that fit the rest of it."""
    _check_count(count)
    with transaction() as db:
        names, rest = named_in(text, people.aliases(db))
        ids = {people.resolve(db, name) for name in names}
        theirs = sightings.moments_with(db, ids, count) if ids else []
    if ids and not rest:
        return theirs
    reader, version = _reader()
    if not theirs:  # what looked like a name may be a word
        return _find(reader.text(text), version, count)
    fitting = _find(reader.text(rest), version, count, showing=ids)
    shown = {(each.id, each.shot) for each in fitting}
    return [*fitting, *(each for each in theirs if (each.id, each.shot) not in shown)][:count]


def by_picture(file: Path, count: int = 10) -> list[Moment]:
    reader, version = _reader()
    return _find(reader.picture(file), version, count)


def by_shot(reference: str, shot: int, count: int = 10) -> list[Moment]:
    with transaction() as db:
        trailer_id = catalogue.resolve(db, reference)[0]
        stored = moments.shots_of(db, [trailer_id])[trailer_id]
    if own := next((each for each in stored if each.shot == shot), None):
        sought = like(from_halves([own.vector])[0], is_card=own.is_card)
        return _find(sought, own.version, count, without=(trailer_id, shot))
    _check_black(trailer_id, shot)
    return []


def _find(
    sought: Sought | None,
    version: str,
    count: int,
    without: tuple[int, int] | None = None,
    showing: Collection[int] = (),
) -> list[Moment]:
    _check_count(count)
    if sought is None:
        return []
    vector, floor, perfect, wants_cards = sought
    query = Query(vector.tolist(), version, floor, perfect, wants_cards, without, showing)
    with snapshot() as db:
        return moments.nearest(db, query, count)


def _check_count(count: int) -> None:
    if count < 0:
        raise BadInputError(f"The number of results cannot be negative, and {count} is.")


def _check_black(trailer_id: int, shot: int) -> None:
    """Raise unless that is why the shot has no vector."""
    if captioning.shot_of(browsing.show(str(trailer_id)), shot).mark != Mark.BLACK:
        raise MatineeError(
            f"Trailer {trailer_id} is not indexed for search. `matinee reanalyse` indexes it."
        )


def _reader() -> tuple[QueryReader, str]:
    """With the version of the vectors that it gives."""
    with _first_use:
        return _kept_reader()


@cache
def _kept_reader() -> tuple[QueryReader, str]:
    with transaction() as db:
        analyser = analysers.recorded(db)[ANALYSER]
    return QueryReader(analyser), analysers.feature_version(analyser)
