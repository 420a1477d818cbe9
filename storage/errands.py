"""Work that is done on request, such as drawing a map."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, func, update

from schemas.pipeline import State
from storage.leases import LEASED, MAX_ATTEMPTS, RENEWED, UNLEASED, change_held

_FIRST_RESEND = timedelta(seconds=10)
_MOST_DOUBLINGS = 4
_CRASHED = (
    f"The work stopped its worker {MAX_ATTEMPTS} times, which points to very unusual input, or to "
    "a machine that is short of memory."
)


@dataclass(frozen=True)
class Errand:
    """One row, which goes queued → running → done or failed.

    Whoever waits for it keeps asking, and so stands in for the sweeper.
    """

    table: Table
    row: ColumnElement[bool]

    def take_turn_to_send(self, db: Connection) -> bool:
        """Whether to send its message now. One asker is told so, and less often as time passes."""
        its = self.table.c
        self.expire_lease(db)
        pause = _FIRST_RESEND * func.power(2, func.least(its.sends, _MOST_DOUBLINGS))
        is_due = (its.state == State.QUEUED) & (its.send_at <= func.now())
        return self._set(db, is_due, sends=its.sends + 1, send_at=func.now() + pause)

    def expire_lease(self, db: Connection) -> None:
        is_lapsed = self.table.c.lease_until < func.now()
        is_hopeless = self.table.c.attempts >= MAX_ATTEMPTS
        self._set(db, is_lapsed & is_hopeless, state=State.FAILED, error=_CRASHED, **UNLEASED)
        self._set(db, is_lapsed, **queued())

    def claim(self, db: Connection) -> int | None:
        """Count an attempt and give its token. None: the message was stale or doubled."""
        token: int | None = db.scalar(
            update(self.table)
            .where(self.row, self.table.c.state == State.QUEUED)
            .values(state=State.RUNNING, attempts=self.table.c.attempts + 1, **LEASED)
            .returning(self.table.c.token)
        )
        return token

    def renew(self, db: Connection, token: int) -> None:
        self._set_held(db, token, **RENEWED)

    def finish(self, db: Connection, token: int, **results: Any) -> None:
        """What else `db` writes is committed with this, or not at all."""
        self._set_held(db, token, state=State.DONE, error=None, **results, **UNLEASED)

    def fail(self, db: Connection, token: int, reason: str) -> None:
        self._set_held(db, token, state=State.FAILED, error=reason, **UNLEASED)

    def hand_back(self, db: Connection, token: int, pause: timedelta = timedelta()) -> None:
        self._set_held(db, token, attempts=self.table.c.attempts - 1, **queued(pause))

    def reopen(self, db: Connection, condition: ColumnElement[bool]) -> None:
        has_ended = self.table.c.state.in_([State.DONE, State.FAILED])
        self._set(db, has_ended & condition, attempts=0, **queued())

    def _set_held(self, db: Connection, held: int, /, **values: Any) -> None:
        own = update(self.table).where(self.row, self.table.c.token == held)
        change_held(db, own.values(values))

    def _set(self, db: Connection, condition: ColumnElement[bool], /, **values: Any) -> bool:
        change = update(self.table).where(self.row, condition).values(values)
        return bool(db.execute(change).rowcount)


def queued(pause: timedelta = timedelta()) -> dict[str, Any]:
    return {"state": State.QUEUED, "sends": 0, "send_at": func.now() + pause, **UNLEASED}
