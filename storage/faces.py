"""The faces that were found in trailers. A face keeps its row, and so what editors said of it."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, func, insert, select, update

from schemas.findings import Box
from schemas.people import Candidate, Naming, SeenFace
from storage.database import among
from storage.tables.people import faces, rejections

Namer = Callable[[Sequence[Candidate]], Mapping[int, Naming]]
_Stored = Row[*tuple[Any, ...]]

_SAME_PLACE = 0.3  # intersection over union; detectors draw their boxes differently
_TRAILERS_AT_ONCE, _FACES_AT_ONCE = 200, 10_000

_is_judged = faces.c.is_confirmed | select(1).where(rejections.c.face_id == faces.c.id).exists()


def replace(
    db: Connection, trailer_id: int, seen: Sequence[SeenFace], edges: Sequence[float]
) -> None:
    """One that an editor has judged stays, in whichever shot now holds it, found or not."""
    former = list(db.execute(select(faces).where(faces.c.trailer_id == trailer_id)))
    for face in seen:
        values = face._asdict() | {"box": list(face.box), "is_small": face.vector is None}
        if same := _counterpart(face, former):
            former.remove(same)
            db.execute(update(faces).where(faces.c.id == same.id).values(values))
        else:
            db.execute(insert(faces).values(trailer_id=trailer_id, **values))
    if former:
        db.execute(delete(faces).where(among(faces.c.id, [row.id for row in former]), ~_is_judged))
    for row in former:
        shot = min(bisect_right(edges, row.time), len(edges) - 1) - 1
        moved = update(faces).values(shot=shot, starts_at=edges[shot], ends_at=edges[shot + 1])
        db.execute(moved.where(faces.c.id == row.id))


def forget_vectors(db: Connection) -> None:
    """All that a model made, and with it every name that no editor confirmed."""
    db.execute(update(faces).where(~faces.c.is_confirmed).values(person_id=None, score=None))
    db.execute(update(faces).values(vector=None))


def forget_unnamed(db: Connection, choose: Callable[[Mapping[int, bytes]], Sequence[int]]) -> None:
    """The vectors of those unknown faces that `choose` picks."""
    unnamed = select(faces.c.id, faces.c.vector).where(
        faces.c.person_id.is_(None), faces.c.vector.is_not(None)
    )
    batches = db.execute(unnamed.execution_options(yield_per=_FACES_AT_ONCE)).partitions()
    chosen = [each for batch in batches for each in choose(dict(batch))]
    db.execute(update(faces).where(among(faces.c.id, chosen)).values(vector=None))


def forget_unjudged(db: Connection) -> None:
    db.execute(delete(faces).where(~_is_judged))


def lacking_vectors(db: Connection) -> Sequence[int]:
    """The trailers with a face that could be named if it were described again."""
    is_lacking = faces.c.vector.is_(None) & ~faces.c.is_small & ~faces.c.is_confirmed
    return db.scalars(select(faces.c.trailer_id).where(is_lacking).distinct()).all()


def rename(db: Connection, name: Namer, trailer_ids: Sequence[int] | None = None) -> None:
    """Match the stored vectors afresh: those of these trailers, or all."""
    if trailer_ids is None:
        trailer_ids = sorted(db.scalars(select(faces.c.trailer_id).distinct()))
    for start in range(0, len(trailer_ids), _TRAILERS_AT_ONCE):
        _rename(db, name, trailer_ids[start : start + _TRAILERS_AT_ONCE])


def _rename(db: Connection, name: Namer, trailer_ids: Sequence[int]) -> None:
    rejected = select(func.array_agg(rejections.c.person_id))
    rejected = rejected.where(rejections.c.face_id == faces.c.id)
    rows = db.execute(
        select(*faces.c["id", "trailer_id", "shot", "vector", "person_id", "score", "is_confirmed"])
        .add_columns(rejected.scalar_subquery().label("rejected"))
        .where(among(faces.c.trailer_id, trailer_ids))
    ).all()
    named = name([_candidate(row) for row in rows])
    changes = [
        {"face": row.id, "person_id": now[0], "score": now[1]}
        for row in rows
        if not row.is_confirmed
        and (now := named.get(row.id, (None, None))) != (row.person_id, row.score)
    ]
    if changes:
        db.execute(update(faces).where(faces.c.id == bindparam("face")), changes)


def _candidate(row: _Stored) -> Candidate:
    confirmed_as = row.person_id if row.is_confirmed else None
    picture = row.trailer_id, row.shot
    return Candidate(row.id, picture, row.vector, confirmed_as, row.rejected or ())


def _counterpart(face: SeenFace, former: Sequence[_Stored]) -> _Stored | None:
    """The one at the same place in the same picture. In another, it could be anybody."""
    bounds = face.starts_at, face.ends_at
    in_shot = [e for e in former if e.time == face.time or (e.starts_at, e.ends_at) == bounds]
    nearest = max(in_shot, key=lambda row: _overlap(row.box, face.box), default=None)
    return nearest if nearest and _overlap(nearest.box, face.box) >= _SAME_PLACE else None


def _overlap(one: Box, other: Box) -> float:
    def area(box: Sequence[float]) -> float:
        return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)

    shared = area([*map(max, one[:2], other[:2]), *map(min, one[2:], other[2:])])
    return shared / (area(one) + area(other) - shared or 1)
