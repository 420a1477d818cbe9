"""Which object a browser is given for each trailer, and the errand of finding or making it."""

from dataclasses import dataclass

from sqlalchemy import Connection, delete, select
from sqlalchemy.dialects.postgresql import insert

from schemas.errors import NotFoundError
from schemas.pipeline import Folder, State, Step
from schemas.playback import Playback
from storage.errands import Errand
from storage.tables import stages, trailers
from storage.tables.looks import playbacks


@dataclass(frozen=True)
class Standing:
    playback: Playback
    source: Folder | None  # None until it is downloaded
    is_decoded: bool


def errand(source: Folder) -> Errand:
    its = playbacks.c
    return Errand(
        playbacks, (its.trailer_id == source.trailer_id) & (its.source_token == source.token)
    )


def standing(db: Connection, trailer_id: int) -> Standing:
    """What is known of the trailer's present source. An earlier download's copy does not count."""
    is_fetch = (stages.c.trailer_id == trailers.c.id) & (stages.c.step == Step.FETCH)
    is_current = (playbacks.c.trailer_id == trailers.c.id) & (
        playbacks.c.source_token == stages.c.output_token
    )
    row = db.execute(
        select(*playbacks.c["state", "key", "media_type", "size", "error"], stages.c.output_token)
        .add_columns(trailers.c.kind, trailers.c.error.label("trailer_error"))
        .select_from(trailers.outerjoin(stages, is_fetch).outerjoin(playbacks, is_current))
        .where(trailers.c.id == trailer_id)
    ).first()
    if row is None:
        raise NotFoundError(f"There is no trailer {trailer_id}.")
    source = None if row.output_token is None else Folder(trailer_id, row.output_token)
    if row.state == State.DONE:
        playback = Playback(state="ready", key=row.key, media_type=row.media_type, size=row.size)
    elif row.state == State.FAILED:
        playback = Playback(state="failed", error=row.error)
    elif source is None and row.trailer_error:
        playback = Playback(state="failed", error=row.trailer_error)
    elif source is None and row.kind:
        playback = Playback(state="failed", error="No file is stored for this trailer.")
    else:
        playback = Playback(state="preparing")
    return Standing(playback, source, row.kind is not None)


def request(db: Connection, source: Folder) -> bool:
    """True for the first to ask for this source."""
    present = select(1).where(trailers.c.id == source.trailer_id)
    if not db.execute(present.with_for_update(read=True, key_share=True)).first():
        return False
    its = playbacks.c
    db.execute(
        delete(playbacks).where(
            its.trailer_id == source.trailer_id, its.source_token < source.token
        )
    )
    row = insert(playbacks).values(trailer_id=source.trailer_id, source_token=source.token)
    return bool(db.execute(row.on_conflict_do_nothing().returning(its.trailer_id)).first())


def retry(db: Connection, source: Folder) -> None:
    errand(source).reopen(db, playbacks.c.state == State.FAILED)
