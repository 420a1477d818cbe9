"""Creating, merging and removing trailers. Whoever does so holds `Lock.IDENTITIES`."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from sqlalchemy import Connection, delete, func, insert, select, update

from schemas.errors import BadInputError
from schemas.findings import Kind
from schemas.links import without_secrets
from schemas.pipeline import Folder
from schemas.records import Entry, storable
from storage import cleanup, films, identities
from storage.database import among
from storage.stages import LEASE
from storage.tables import identities as identity_rows
from storage.tables import tokens, trailer_ids, trailers

_LONGEST_UPLOAD = timedelta(days=1)


@dataclass(frozen=True)
class Order:
    """A link to fetch."""

    link: str
    allow_hosts: Sequence[str]


def reserve(db: Connection, count: int) -> list[Folder]:
    """Ids for trailers to come. What is uploaded under one that is never created is cleaned up."""
    rows = db.execute(
        select(trailer_ids.next_value(), tokens.next_value()).select_from(
            func.generate_series(1, count)
        )
    )
    folders = [Folder(*row) for row in rows]
    cleanup.schedule(db, [folder.trailer_id for folder in folders], _LONGEST_UPLOAD)
    return folders


def create(
    db: Connection, entries: dict[int, Entry], allow_hosts: Sequence[str], *, forced: bool
) -> None:
    if not entries:
        return
    film_ids = films.save(db, [entry.film for entry in entries.values()])
    rows = [
        {
            "id": trailer_id,
            "film_id": film_id,
            "source": source_of(entry),
            "allow_hosts": list(allow_hosts),
            "forced": forced,
            **(
                {"link": None, "title": entry.title or storable(entry.location.stem)}
                if isinstance(entry.location, Path)
                else {"link": entry.location, "title": entry.title}
            ),
        }
        for (trailer_id, entry), film_id in zip(entries.items(), film_ids, strict=True)
    ]
    db.execute(insert(trailers), rows)
    cleanup.cancel(db, list(entries))


def source_of(entry: Entry) -> str:
    """Where an entry comes from, in a form that is safe to show."""
    location = entry.location
    return storable(str(location) if isinstance(location, Path) else without_secrets(location))


def amend(db: Connection, trailer_id: int, entry: Entry) -> None:
    """Keep whatever is new when a trailer is added again."""
    if entry.film.model_dump(exclude_none=True):
        films.describe(db, trailer_id, entry.film)
    if entry.title:
        _set(db, trailer_id, title=entry.title)


def renew_order(db: Connection, trailer_id: int, order: Order, *, forced: bool) -> None:
    _set(db, trailer_id, link=order.link, allow_hosts=list(order.allow_hosts), forced=forced)


def allow(db: Connection, ids: Collection[int], hosts: Sequence[str]) -> None:
    more = trailers.c.allow_hosts + list(hosts)
    db.execute(update(trailers).where(among(trailers.c.id, ids)).values(allow_hosts=more))


def order_of(db: Connection, trailer_id: int) -> Order:
    query = select(trailers.c.link, trailers.c.allow_hosts).where(trailers.c.id == trailer_id)
    return Order(*db.execute(query).one())


def identify(db: Connection, trailer_id: int, digests: Collection[str], title: str) -> bool:
    """Record what a download turned out to be. False: a copy, now merged into the original."""
    row = db.execute(select(trailers).where(trailers.c.id == trailer_id)).one()
    owners = set(identities.owners(db, digests).values()) - {trailer_id}
    if None in owners and not row.forced:
        raise BadInputError(identities.REMOVED)
    original = min((owner for owner in owners if owner is not None), default=None)
    identities.forget_content(db, trailer_id)  # of a download that proved unreadable
    if original is None:
        identities.assign(db, dict.fromkeys(digests, trailer_id))
        _set(db, trailer_id, title=row.title or storable(title), forced=False)
        return True

    _, film = films.of_trailer(db, trailer_id)
    amend(db, original, Entry(location=row.link, title=row.title, film=film))
    db.execute(
        update(identity_rows)
        .where(identity_rows.c.trailer_id == trailer_id)
        .values(trailer_id=original)
    )
    identities.assign(db, dict.fromkeys([*digests, identities.of_former_id(trailer_id)], original))
    remove(db, [trailer_id])
    return False


def set_kind(db: Connection, trailer_id: int, kind: Kind) -> None:
    _set(db, trailer_id, kind=kind)


def remove(db: Connection, ids: Sequence[int]) -> None:
    """Delete every row of these trailers. Their identities stay behind, without an owner."""
    doomed = among(trailers.c.id, ids)
    db.execute(select(1).where(doomed).order_by(trailers.c.id).with_for_update())
    film_ids = db.scalars(delete(trailers).where(doomed).returning(trailers.c.film_id)).all()
    films.delete_if_empty(db, film_ids)
    # Callers clean up at once. This second look is for a worker that dies before it notices.
    cleanup.schedule(db, ids, 2 * LEASE)


def _set(db: Connection, trailer_id: int, **values: object) -> None:
    db.execute(update(trailers).where(trailers.c.id == trailer_id).values(**values))
