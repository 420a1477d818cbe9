"""The films that viewings name. They go by the team's id, so a viewing can come before its film."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
from sqlalchemy import Connection, select, text

from storage.database import among, bulk
from storage.packing import Records
from storage.tables import films, watched_films

_ADD_COUNTS = text("""
    UPDATE watched_films SET viewers = viewers + more_viewers, fans = fans + more_fans
    FROM unnest(:ids, :viewers, :fans) AS given (film, more_viewers, more_fans) WHERE id = film
""")


def register(db: Connection, external_ids: Collection[str]) -> dict[str, int]:
    """Their ids. Only new ones are inserted, since a conflict would use up an id too."""
    columns = watched_films.c["external_id", "id"]
    known = select(*columns).where(among(watched_films.c.external_id, external_ids))
    ids: dict[str, int] = dict(db.execute(known).all())
    if new := [{"external_id": each} for each in sorted(external_ids) if each not in ids]:
        ids.update(db.execute(bulk(watched_films, new).returning(*columns)).all())
    return ids


def not_here(db: Connection, ids: Collection[int]) -> Sequence[int]:
    is_here = select(films).where(films.c.external_id == watched_films.c.external_id).exists()
    query = select(watched_films.c.id).where(among(watched_films.c.id, ids), ~is_here)
    return db.scalars(query).all()


class Recount:
    """Gathers changes to films' viewers and fans, so that each row is written once."""

    def __init__(self) -> None:
        self._viewers: Counter[int] = Counter()
        self._fans: Counter[int] = Counter()

    def add(self, seen: Records) -> None:
        self._viewers.update(_by_film(seen))
        self._fans.update(_by_film(seen[seen["is_liked"]]))

    def subtract(self, seen: Records) -> None:
        self._viewers.subtract(_by_film(seen))
        self._fans.subtract(_by_film(seen[seen["is_liked"]]))

    def save(self, db: Connection) -> None:
        if ids := [film for film, more in self._viewers.items() if more or self._fans[film]]:
            viewers, fans = ([each[film] for film in ids] for each in (self._viewers, self._fans))
            db.execute(_ADD_COUNTS, {"ids": ids, "viewers": viewers, "fans": fans})


def _by_film(seen: Records) -> dict[int, int]:
    ids, counts = np.unique(seen["film"].astype(np.int32), return_counts=True)
    return dict(zip(ids.tolist(), counts.tolist(), strict=True))
