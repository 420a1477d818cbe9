"""Saving who watched what."""

import math
import struct
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, text

from schemas.viewings import Tally, Viewings
from storage import binary_copy, merging, viewers, watched_films
from storage.packing import VIEWING, Owned, Places, run_starts

_VIEWERS_AT_ONCE = 10_000

_KNOWN = text("""
    SELECT coalesce(
        (SELECT viewings FROM viewers JOIN packed_viewings ON viewer_id = id WHERE name = given), ''
    ) FROM unnest(:names) WITH ORDINALITY AS names (given, place) ORDER BY place
""")
_STAGE = text("""
    CREATE TEMPORARY TABLE changed_viewers ON COMMIT DROP AS
    SELECT name, viewings, history, last_day FROM viewers, packed_viewings WITH NO DATA
""")
_WRITE = text("""
    MERGE INTO viewers USING changed_viewers AS given ON viewers.name = given.name
    WHEN MATCHED THEN UPDATE SET history = given.history, last_day = given.last_day
    WHEN NOT MATCHED THEN
        INSERT (name, history, last_day) VALUES (given.name, given.history, given.last_day);

    INSERT INTO packed_viewings
    SELECT (SELECT id FROM viewers WHERE name = given.name), viewings FROM changed_viewers AS given
    ON CONFLICT (viewer_id) DO UPDATE SET viewings = excluded.viewings;

    TRUNCATE changed_viewers
""")


def save(arriving: Viewings) -> Tally:
    """All or none."""
    names, films = arriving.viewers, arriving.films
    with viewers.changing() as db:
        forgotten = viewers.forgotten(db, names.values)
        rows = np.flatnonzero(
            np.array([n not in forgotten for n in names.values], bool)[names.codes]
        )
        named = np.unique(films.codes[rows])
        ids = watched_films.register(db, [films.values[code] for code in named])
        film_ids = np.array([ids.get(each, 0) for each in films.values], np.int32)
        saving = _Saving(db, watched_films.not_here(db, ids.values()))
        for batch in _batches(arriving, rows, film_ids):
            saving.add(*batch)
        return saving.finish(forgotten=len(names.codes) - len(rows))


def _batches(
    arriving: Viewings, rows: Places, film_ids: NDArray[np.int32]
) -> Iterator[tuple[list[str], Owned]]:
    """Some viewers' names, and all of their rows."""
    codes = arriving.viewers.codes
    rows = rows[np.argsort(codes[rows], kind="stable")]
    starts = run_starts(codes[rows])[::_VIEWERS_AT_ONCE]
    for some in np.split(rows, starts)[1:]:
        present, owners = np.unique(codes[some], return_inverse=True)
        records = np.empty(len(some), VIEWING)
        records["film"] = film_ids[arriving.films.codes[some]]
        records["time"] = arriving.times[some]
        records["rating"] = arriving.ratings[some]
        records["fraction"] = arriving.fractions[some]
        yield [arriving.viewers.values[code] for code in present], Owned(owners, records)


class _Saving:
    """One import, a batch of viewers at a time. Only the rows that change are written."""

    def __init__(self, db: Connection, unknown_films: Sequence[int]) -> None:
        self._db, self._unknown_films = db, unknown_films
        self._counts = Counter(unknown_films=len(unknown_films))
        self._recount = watched_films.Recount()
        db.execute(_STAGE)

    def add(self, names: list[str], rows: Owned) -> None:
        known = Owned.unpack(self._db.scalars(_KNOWN, {"names": names}).all(), VIEWING)
        arriving = merging.distinct(rows)
        merged, is_added, is_updated = merging.merge(known, arriving)
        is_disliked = merging.is_disliked(arriving.records)
        self._counts.update(
            viewers=len(names),
            viewings=len(arriving.records),
            added=is_added.sum(),
            updated=is_updated.sum(),
            disliked=is_disliked.sum(),
            abandoned=(merging.is_abandoned(arriving.records) & ~is_disliked).sum(),
            unknown=np.isin(arriving.records["film"], self._unknown_films).sum(),
        )
        if len(changed := np.unique(merged.owners[is_added | is_updated])):
            self._replace(
                [names[owner] for owner in changed], known.of(changed), merged.of(changed)
            )

    def finish(self, *, forgotten: int) -> Tally:
        tally = Tally(**self._counts, forgotten=forgotten)
        if tally.added or tally.updated:
            self._recount.save(self._db)
            viewers.new_generation(self._db)
        return tally

    def _replace(self, names: list[str], before: Owned, after: Owned) -> None:
        seen = merging.histories(after)
        self._recount.subtract(merging.histories(before).records)
        self._recount.add(seen.records)
        days = np.fmax.reduceat(seen.records["day"], run_starts(seen.owners)).tolist()
        last_days = (None if math.isnan(day) else struct.pack(">f", day) for day in days)
        rows = zip(map(str.encode, names), after.pack(), seen.pack(), last_days, strict=True)
        binary_copy.write(self._db, "changed_viewers", rows)
        self._db.execute(_WRITE)
