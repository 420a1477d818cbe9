"""Which object a browser is given for each trailer, and the errand of finding or making it."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, delete, func, select, update
from sqlalchemy.dialects.postgresql import insert

from schemas.errors import NotFoundError
from schemas.pipeline import Folder, State, Step
from schemas.playback import Playback
from storage.stages import LEASE, MAX_ATTEMPTS, UNLEASED, ClaimLostError
from storage.tables import stages, tokens, trailers
from storage.tables.looks import playbacks

_FIRST_RESEND = timedelta(seconds=10)
_MOST_DOUBLINGS = 4
_LARGEST_ID = 2**63 - 1
_CRASHED = (
    f"The work stopped its worker {MAX_ATTEMPTS} times, which points to very unusual input, or to "
    "a machine that is short of memory."
)


@dataclass(frozen=True)
class Errand:
    """Work that is done on request: one row, which goes queued → running → done or failed.

    Whoever waits for it keeps asking, and so stands in for the sweeper.
    """

    table: Table
    row: ColumnElement[bool]

    def take_turn_to_send(self, db: Connection) -> bool:
        """Whether to send its message now. One asker is told so, and less often as time passes."""
        its = self.table.c
        is_lapsed = its.lease_until < func.now()
        is_hopeless = its.attempts >= MAX_ATTEMPTS
        self._set(db, is_lapsed & is_hopeless, state=State.FAILED, error=_CRASHED, **UNLEASED)
        self._set(db, is_lapsed, **_queued())
        pause = _FIRST_RESEND * func.power(2, func.least(its.sends, _MOST_DOUBLINGS))
        is_due = (its.state == State.QUEUED) & (its.send_at <= func.now())
        return self._set(db, is_due, sends=its.sends + 1, send_at=func.now() + pause)

    def claim(self, db: Connection) -> int | None:
        """Count an attempt and give its token. None: the message was stale or doubled."""
        token: int | None = db.scalar(
            update(self.table)
            .where(self.row, self.table.c.state == State.QUEUED)
            .values(state=State.RUNNING, token=tokens.next_value(), lease_until=func.now() + LEASE)
            .values(attempts=self.table.c.attempts + 1)
            .returning(self.table.c.token)
        )
        return token

    def renew(self, db: Connection, token: int) -> None:
        self._set_held(db, token, lease_until=func.now() + LEASE)

    def finish(self, db: Connection, token: int, **results: Any) -> None:
        """What else `db` writes is committed with this, or not at all."""
        self._set_held(db, token, state=State.DONE, error=None, **results, **UNLEASED)

    def fail(self, db: Connection, token: int, reason: str) -> None:
        self._set_held(db, token, state=State.FAILED, error=reason, **UNLEASED)

    def hand_back(self, db: Connection, token: int, pause: timedelta = timedelta()) -> None:
        self._set_held(db, token, attempts=self.table.c.attempts - 1, **_queued(pause))

    def reopen(self, db: Connection, condition: ColumnElement[bool]) -> None:
        has_ended = self.table.c.state.in_([State.DONE, State.FAILED])
        self._set(db, has_ended & condition, attempts=0, **_queued())

    def _set_held(self, db: Connection, held: int, /, **values: Any) -> None:
        if not self._set(db, self.table.c.token == held, **values):
            raise ClaimLostError

    def _set(self, db: Connection, condition: ColumnElement[bool], /, **values: Any) -> bool:
        change = update(self.table).where(self.row, condition).values(values)
        return bool(db.execute(change).rowcount)


def _queued(pause: timedelta = timedelta()) -> dict[str, Any]:
    return {"state": State.QUEUED, "sends": 0, "send_at": func.now() + pause, **UNLEASED}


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
        .where(trailers.c.id == min(trailer_id, _LARGEST_ID))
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
