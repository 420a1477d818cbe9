"""The team's captions, and those that the captioner wrote."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, Text, cast, delete, func, literal, select
from sqlalchemy.dialects.postgresql import insert

from schemas.captions import MOST_PICTURES, Taught
from schemas.errors import NotFoundError
from schemas.findings import Shot
from storage.database import among
from storage.stages import hold_trailer
from storage.tables import identities, installation, models
from storage.tables.captions import taught_pictures, written_captions

SEVERAL = 2  # a caption is written for nobody, for one person, and for so many or more

_taught, _written = taught_pictures.c, written_captions.c
_shown = _taught[tuple(Taught.model_fields)]


class Lesson(NamedTuple):
    """What is taught about one picture."""

    source: str
    jpeg: bytes
    captions: list[str]
    slotted: list[str]


class Written(NamedTuple):
    keyframe: str
    people: int
    words: list[str]
    attention: bytes


def teach_image(db: Connection, digest: str, lesson: Lesson) -> None:
    row = insert(taught_pictures).values(digest=digest, **lesson._asdict())
    said = {name: row.excluded[name] for name in Lesson._fields}
    db.execute(row.on_conflict_do_update(index_elements=[_taught.digest], set_=said))


def teach_shot(db: Connection, trailer_id: int, shot: Shot, lesson: Lesson | None) -> None:
    """In place of what was said of it before, also as an image. None takes that back."""
    if not hold_trailer(db, trailer_id):
        raise NotFoundError(f"Trailer {trailer_id} has been removed.")
    times = db.execute(select(_taught.id, _taught.time).where(_taught.trailer_id == trailer_id))
    forget(db, [each for each, time in times if shot.holds(time)])
    forget_images_of(db, [trailer_id])
    if lesson:
        place = {"trailer_id": trailer_id, "time": (shot.start + shot.end) / 2}
        db.execute(insert(taught_pictures).values(**place, **lesson._asdict()))


def forget(db: Connection, ids: Collection[int]) -> list[Taught]:
    gone = delete(taught_pictures).where(among(_taught.id, ids)).returning(*_shown)
    return [Taught(**row) for row in db.execute(gone).mappings()]


def forget_images_of(db: Connection, trailer_ids: Collection[int]) -> None:
    """Those that were captioned before they were added as stills."""
    digests = select(identities.c.digest).where(among(identities.c.trailer_id, trailer_ids))
    db.execute(delete(taught_pictures).where(_taught.digest.in_(digests)))


def taught(db: Connection) -> list[Taught]:
    return [Taught(**row) for row in db.execute(select(*_shown).order_by(_taught.id)).mappings()]


def to_learn(db: Connection) -> Sequence[tuple[int, str, list[str]]]:
    """The newest. Each has its id, what it shares a split with, and its slotted captions."""
    group = func.coalesce(_taught.digest, cast(_taught.trailer_id, Text))
    newest = select(_taught.id, group, _taught.slotted).order_by(_taught.id.desc())
    return [tuple(row) for row in db.execute(newest.limit(MOST_PICTURES))]


def jpegs(db: Connection, ids: Collection[int]) -> dict[int, bytes]:
    return dict(db.execute(select(_taught.id, _taught.jpeg).where(among(_taught.id, ids))).all())


def edited(db: Connection, trailer_ids: Collection[int]) -> dict[int, list[tuple[float, str]]]:
    """For each trailer, times and the first caption that was given for each."""
    of_shots = select(_taught.trailer_id, _taught.time, _taught.captions[1], _taught.id).where(
        among(_taught.trailer_id, trailer_ids)
    )
    of_stills = select(identities.c.trailer_id, literal(0), _taught.captions[1], _taught.id).where(
        identities.c.digest == _taught.digest, among(identities.c.trailer_id, trailer_ids)
    )
    found = defaultdict(list)
    for trailer_id, time, caption, _ in db.execute(of_shots.union_all(of_stills).order_by("id")):
        found[trailer_id].append((time, caption))
    return found


def save_written(db: Connection, trailer_id: int, captioner: str, rows: Sequence[Written]) -> None:
    db.execute(delete(written_captions).where(_written.trailer_id == trailer_id))
    if rows:
        row = insert(written_captions).values(trailer_id=trailer_id, captioner=captioner)
        db.execute(row, [each._asdict() for each in rows])


def written(db: Connection, trailer_ids: Collection[int]) -> dict[tuple[str, int], Written]:
    """By the served captioner, under their keyframes and cases."""
    served = select(models.c.captioner).where(models.c.version == installation.c.served_version)
    query = select(*_written[Written._fields]).where(
        among(_written.trailer_id, trailer_ids), _written.captioner == served.scalar_subquery()
    )
    return {(row.keyframe, row.people): Written(*row) for row in db.execute(query)}
