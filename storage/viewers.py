"""Describing viewers, forgetting them, and keeping their totals."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
from pydantic_core import to_json
from sqlalchemy import Connection, delete, func, select, text, update

from schemas.viewings import Erasure
from storage.database import Lock, among, lock, take_time, transaction
from storage.packing import SEEN, VIEWING
from storage.tables import packed_viewings, viewers, viewing_totals
from storage.watched_films import Recount

_VIEWERS_AT_ONCE = 20_000

_NAMES = "json_array_elements_text(:names) AS name"
_DIGEST = "sha256(convert_to(name, 'UTF8'))"
_FORGOTTEN = text(f"SELECT name FROM {_NAMES} JOIN forgotten_viewers ON digest = {_DIGEST}")
_KEEP_OUT = text(
    f"INSERT INTO forgotten_viewers SELECT {_DIGEST} FROM {_NAMES} ON CONFLICT DO NOTHING"
)
# Unlike ON CONFLICT, a MERGE uses up no id for a viewer who is known.
_DESCRIBE = text("""
    MERGE INTO viewers USING jsonb_each(:given) AS given ON name = key
    WHEN MATCHED AND NOT attributes @> value THEN UPDATE SET attributes = attributes || value
    WHEN NOT MATCHED THEN INSERT (name, attributes) VALUES (key, value)
""")
_NEW_GENERATION = text(f"""
    INSERT INTO viewing_totals (generation, viewers, seen, today)
    SELECT nextval('tokens'), count(*), coalesce(sum(length(history) / {SEEN.itemsize}), 0),
        percentile_disc(0.99) WITHIN GROUP (ORDER BY last_day)
    FROM viewers WHERE length(history) > 0
    ON CONFLICT (id) DO UPDATE SET (generation, viewers, seen, today)
        = (excluded.generation, excluded.viewers, excluded.seen, excluded.today)
""")


@contextmanager
def changing() -> Iterator[Connection]:
    """One at a time, so that no import can miss that a viewer is being forgotten."""
    with transaction() as db:
        lock(db, Lock.VIEWINGS)
        take_time(db)
        yield db


def forgotten(db: Connection, names: Collection[str]) -> set[str]:
    return set(db.scalars(_FORGOTTEN, {"names": _json(list(names))}))


def describe(attributes: Mapping[str, Mapping[str, str]]) -> int:
    """Add to each viewer's attributes, all or none. Returns how many were skipped as forgotten."""
    with changing() as db:
        skipped = forgotten(db, attributes)
        names, changed = sorted(attributes.keys() - skipped), 0
        for start in range(0, len(names), _VIEWERS_AT_ONCE):
            given = {name: attributes[name] for name in names[start : start + _VIEWERS_AT_ONCE]}
            changed += db.execute(_DESCRIBE, {"given": _json(given)}).rowcount
        if changed:
            new_generation(db)
            _stamp(db)
            known = set(db.scalars(select(func.unnest(viewing_totals.c.attribute_names))))
            every = sorted(known.union(*(attributes[name] for name in names)))
            db.execute(update(viewing_totals).values(attribute_names=every))
        return len(skipped)


def forget(names: Sequence[str]) -> Erasure:
    with changing() as db:
        db.execute(_KEEP_OUT, {"names": _json(names)})
        is_named = among(viewers.c.name, names)
        size = func.sum(func.length(packed_viewings.c.viewings))
        erased = db.scalar(select(size).join_from(viewers, packed_viewings).where(is_named)) or 0
        histories = db.scalars(delete(viewers).where(is_named).returning(viewers.c.history)).all()
        if histories:
            recount = Recount()
            recount.subtract(np.frombuffer(b"".join(histories), SEEN))
            recount.save(db)
            new_generation(db)
            _stamp(db)
    return Erasure(viewers=len(histories), viewings=erased // VIEWING.itemsize)


def new_generation(db: Connection) -> None:
    db.execute(_NEW_GENERATION)


def _stamp(db: Connection) -> None:
    db.execute(update(viewing_totals).values(viewers_stamp=viewing_totals.c.generation))


def _json(value: object) -> str:
    return to_json(value).decode()
