"""Creating, merging and removing trailers. Whoever does so holds `Lock.IDENTITIES`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from sqlalchemy import Connection, delete, func, insert, select, update

from schemas.errors import BadInputError
from schemas.findings import Kind
from schemas.links import without_secrets
from schemas.listings import Wanted
from schemas.pipeline import Folder, Priority
from schemas.records import Correction, Entry, storable
from storage import cleanup, films, identities, plans
from storage.database import among, bulk
from storage.leases import LEASE
from storage.tables import stages, successors, tokens, trailer_ids, trailers

_LONGEST_UPLOAD = timedelta(days=1)


@dataclass(frozen=True)
class Terms:
    """On which trailers are added."""

    priority: Priority = Priority.BATCH
    allow_hosts: Sequence[str] = ()
    force: bool = False  # bring back what was removed
    wanted: Wanted | None = None  # given when a playlist or a watch adds them, and not a person


def new_ids(db: Connection, count: int) -> Sequence[int]:
    series = func.generate_series(1, count)
    return db.scalars(select(trailer_ids.next_value()).select_from(series)).all()


def reserve(db: Connection, count: int) -> list[Folder]:
    """Folders for files to come. What is uploaded to one that gets no trailer is cleaned up."""
    fresh = select(trailer_ids.next_value(), tokens.next_value())
    rows = db.execute(fresh.select_from(func.generate_series(1, count)))
    folders = [Folder(*row) for row in rows]
    cleanup.schedule(db, [folder.trailer_id for folder in folders], _LONGEST_UPLOAD)
    return folders


def create(db: Connection, entries: Mapping[int, Entry], terms: Terms) -> None:
    if not entries:
        return
    film_ids = films.save(db, [entry.film for entry in entries.values()])
    shared = _columns(terms)
    rows = [
        {
            "id": trailer_id,
            "film_id": film_id,
            "source": source_of(entry),
            **shared,
            **(
                {"link": None, "title": entry.title or storable(entry.location.stem)}
                if isinstance(entry.location, Path)
                else {"link": entry.location, "title": entry.title}
            ),
        }
        for (trailer_id, entry), film_id in zip(entries.items(), film_ids, strict=True)
    ]
    db.execute(bulk(trailers, rows))
    cleanup.cancel(db, list(entries))


def source_of(entry: Entry) -> str:
    """Where an entry comes from, in a form that is safe to show."""
    location = entry.location
    return storable(str(location) if isinstance(location, Path) else without_secrets(location))


def amend(db: Connection, trailer_id: int, entry: Entry, terms: Terms) -> None:
    """Keep whatever is new when a trailer is added again. Only a person changes its title."""
    if entry.film.model_dump(exclude_none=True):
        films.describe(db, trailer_id, entry.film)
    if entry.title and terms.wanted is None:
        _set(db, [trailer_id], title=entry.title)


def correct(db: Connection, trailer_id: int, correction: Correction) -> None:
    if correction.title:
        _set(db, [trailer_id], title=correction.title)
    films.correct(db, trailer_id, correction)


def renew_order(db: Connection, trailer_id: int, link: str, terms: Terms) -> None:
    _set(db, [trailer_id], link=link, **_columns(terms))


def allow(db: Connection, ids: Collection[int], hosts: Sequence[str]) -> None:
    _set(db, ids, allow_hosts=trailers.c.allow_hosts + list(hosts))


def widen_filters(db: Connection, ids: Collection[int], terms: Terms) -> None:
    """What a second source asks for, the first one's filters must not rule out."""
    given = _columns(terms)["wanted"]
    differs = trailers.c.wanted.is_not(None) if given is None else trailers.c.wanted != given
    widened = update(trailers).where(among(trailers.c.id, ids), differs)
    db.execute(widened.values(wanted=None if given is None else {}))


def order_of(db: Connection, trailer_id: int) -> tuple[Entry, Terms]:
    """How a link was added."""
    row = db.execute(select(trailers).where(trailers.c.id == trailer_id)).one()
    entry = Entry(location=row.link, title=row.title, film=films.of_trailer(db, trailer_id)[1])
    wanted = None if row.wanted is None else Wanted(**row.wanted)
    priority = db.scalar(
        select(func.min(stages.c.priority)).where(stages.c.trailer_id == trailer_id)
    )
    return entry, Terms(Priority(priority), row.allow_hosts, row.forced, wanted)


def identify(db: Connection, trailer_id: int, digests: Collection[str], title: str) -> bool:
    """Record what a download turned out to be. False: a copy, now merged into the original."""
    entry, terms = order_of(db, trailer_id)
    owners = set(identities.owners(db, digests).values()) - {trailer_id}
    if None in owners and not terms.force:
        raise BadInputError(identities.REMOVED)
    original = min((owner for owner in owners if owner is not None), default=None)
    identities.forget(db, trailer_id, only_content=True)  # of a download that proved unreadable
    identities.assign(db, dict.fromkeys(digests, original or trailer_id))
    if original is None:
        _set(db, [trailer_id], title=entry.title or storable(title), forced=False)
    else:
        amend(db, original, entry, terms)
        plans.hurry(db, [original], terms.priority)
        identities.pass_on(db, trailer_id, original)
        replace(db, trailer_id, [original])
    return original is None


def replace(db: Connection, trailer_id: int, others: Sequence[int]) -> None:
    """Let a link make way for other trailers, or for none. That is no takedown."""
    db.execute(insert(successors).values(former_id=trailer_id, trailer_ids=others))
    identities.forget(db, trailer_id)
    remove(db, [trailer_id])


def set_kind(db: Connection, trailer_id: int, kind: Kind) -> None:
    _set(db, [trailer_id], kind=kind)


def remove(db: Connection, ids: Sequence[int]) -> None:
    """Delete every row of these trailers. Their identities stay behind, without an owner."""
    doomed = among(trailers.c.id, ids)
    db.execute(select(1).where(doomed).order_by(trailers.c.id).with_for_update())
    film_ids = db.scalars(delete(trailers).where(doomed).returning(trailers.c.film_id)).all()
    films.delete_if_empty(db, film_ids)
    # Callers clean up at once. This second look is for a worker that dies before it notices.
    cleanup.schedule(db, ids, 2 * LEASE)


def _columns(terms: Terms) -> dict[str, object]:
    wanted = terms.wanted and terms.wanted.model_dump(mode="json", exclude_defaults=True)
    return {"allow_hosts": list(terms.allow_hosts), "forced": terms.force, "wanted": wanted}


def _set(db: Connection, ids: Collection[int], **values: object) -> None:
    db.execute(update(trailers).where(among(trailers.c.id, ids)).values(**values))
