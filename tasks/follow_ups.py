"""Doing what follows publishing, a short turn at a time, behind all else on its queue."""

import pkgutil
import time
from contextlib import suppress
from functools import partial

from kombu.exceptions import OperationalError

from schemas.pipeline import FollowUp
from storage import follow_ups
from storage.database import transaction
from tasks import dispatch
from tasks.app import app
from tasks.errands import carry_out
from tasks.pipeline import FOLLOW_UPS

_TURN_SECONDS = 3
_PROMPTLY, _LAST = 3, 9  # on Redis, 0 comes first


def send(name: FollowUp, *, is_prompt: bool = False) -> None:
    with suppress(OperationalError):  # Redis is away, and the sweeper will send it
        take_turn.apply_async(
            kwargs={"name": name},
            queue=FOLLOW_UPS[name].queue.value,
            priority=_PROMPTLY if is_prompt else _LAST,
            retry=False,
        )


def send_due() -> None:
    for name in FollowUp:
        with transaction() as db:
            is_due = follow_ups.next_due(db, name) is not None
        if is_due and dispatch.is_empty(FOLLOW_UPS[name].queue):
            send(name)


@app.task(name="follow-up")
def take_turn(name: FollowUp) -> None:
    """The work is given a trailer's id, the errand's token and its lease, and finishes it."""
    work, end = pkgutil.resolve_name(FOLLOW_UPS[name].path), time.monotonic() + _TURN_SECONDS
    while time.monotonic() < end:
        with transaction() as db:
            trailer_id = follow_ups.next_due(db, name)
        if trailer_id is None:
            return
        carry_out(follow_ups.errand(name, trailer_id), partial(work, trailer_id))
    send(name)
