"""Films: trailers that share the team's id form one, and any other trailer is one by itself."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from operator import attrgetter
from typing import Any
from unicodedata import normalize

from sqlalchemy import ColumnElement, Connection, Date, cast, delete, func, select, true, update

from schemas.errors import BadInputError
from schemas.learning import least_held_out
from schemas.records import Correction, Film, storable
from storage import marks
from storage.database import among, bulk
from storage.tables import films, trailers

_today = cast(func.timezone("UTC", func.now()), Date)

is_available = _today.between(
    func.coalesce(films.c.available_from, date.min),
    func.coalesce(films.c.available_until, date.max),
)


def has_tags(tags: Sequence[str]) -> ColumnElement[bool]:
    """All of them, in any letter case."""
    return films.c.tag_keys.contains(_keys(tags)) if tags else true()


def save(db: Connection, described: Sequence[Film]) -> list[int]:
    """An id for each film: a new one, unless its external id is known. Then it is updated."""
    named = select(films.c.external_id, films.c.id).where(
        among(films.c.external_id, (film.external_id for film in described))
    )
    known: dict[str | int, int] = dict(db.execute(named).all())
    keys = [film.external_id or position for position, film in enumerate(described)]
    new: dict[str | int, Film] = {}
    for key, film in zip(keys, described, strict=True):
        if key not in known:
            new.setdefault(key, film)
    if new:
        next_id = func.nextval(func.pg_get_serial_sequence(films.name, "id"))
        ids = db.scalars(select(next_id).select_from(func.generate_series(1, len(new))))
        known.update(zip(new, ids, strict=True))
        db.execute(bulk(films, _rows({known[key]: film for key, film in new.items()})))
    for key, film in zip(keys, described, strict=True):
        if new.get(key) is not film and film.model_dump(exclude_none=True).keys() - {"external_id"}:
            _update(db, known[key], film)
    return [known[key] for key in keys]


def of_trailer(db: Connection, trailer_id: int) -> tuple[int, Film]:
    row = db.execute(select(films).join(trailers).where(trailers.c.id == trailer_id)).one()
    return row.id, Film.model_validate(row, from_attributes=True)


def describe(db: Connection, trailer_id: int, film: Film) -> None:
    """Apply what the team now says about the film of a trailer that is already here."""
    film_id, current = of_trailer(db, trailer_id)
    if film.external_id in (None, current.external_id):
        _update(db, film_id, film)
    elif current.external_id is None:
        [joined] = save(db, [current.model_copy(update=film.model_dump(exclude_none=True))])
        db.execute(update(trailers).where(trailers.c.id == trailer_id).values(film_id=joined))
        _pass_on(db, film_id, joined)
        delete_if_empty(db, [film_id])
    else:
        raise BadInputError(
            f"This is the same as trailer {trailer_id}, which belongs to film "
            f"{current.external_id}, not {film.external_id}. Correct the id, or remove that "
            "trailer and add this one with --force."
        )


def correct(db: Connection, trailer_id: int, correction: Correction) -> None:
    film_id, current = of_trailer(db, trailer_id)
    if said := correction.model_dump(exclude_unset=True, exclude={"title"}):
        if said.keys() & {"available_from", "available_until"}:
            current.model_copy(update=said).check_dates()
        db.execute(update(films).where(films.c.id == film_id).values(_columns(said)))


def delete_if_empty(db: Connection, film_ids: Iterable[int]) -> None:
    has_trailer = select(1).where(trailers.c.film_id == films.c.id).exists()
    db.execute(delete(films).where(among(films.c.id, film_ids), ~has_trailer))


def _pass_on(db: Connection, old_id: int, new_id: int) -> None:
    """A trailer that joins another film brings its marks, and what models have seen of it."""
    marks.move(db, old_id, new_id)
    splits = db.scalars(select(films.c.split).where(films.c.id.in_([old_id, new_id])))
    db.execute(update(films).where(films.c.id == new_id).values(split=least_held_out(splits)))


def _update(db: Connection, film_id: int, film: Film) -> None:
    if said := film.model_dump(exclude_none=True):
        db.execute(update(films).where(films.c.id == film_id).values(_columns(said)))


def _rows(new: Mapping[int, Film]) -> list[dict[str, Any]]:
    """Only with the columns that some film fills, since a long list of links fills none."""
    names = [name for name in Film.model_fields if any(map(attrgetter(name), new.values()))]
    return [
        _columns({"id": film_id} | {name: getattr(film, name) for name in names})
        for film_id, film in new.items()
    ]


def _columns(said: dict[str, Any]) -> dict[str, Any]:
    return said | {"tag_keys": said["tags"] and _keys(said["tags"])} if "tags" in said else said


def _keys(tags: Iterable[str]) -> list[str]:
    return [normalize("NFKC", storable(tag)).strip().casefold() for tag in tags]
