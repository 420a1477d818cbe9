"""What beat sends, and when."""

from datetime import datetime
from typing import cast

from celery.schedules import ParseException, crontab

from schemas.errors import MatineeError
from schemas.pipeline import Queue
from schemas.settings import settings
from tasks.pipeline import REFRESH, TRAIN_IF_CHANGED

_OFF = "off"
_REFRESH_SECONDS = 600
_PATIENCE_SECONDS = 6 * 3600  # for a worker; after that, the next one will do


def entries() -> dict[str, dict[str, object]]:
    times: dict[str, object] = {REFRESH: _REFRESH_SECONDS}
    if settings().retrain_cron.casefold() != _OFF:
        times[TRAIN_IF_CHANGED] = _parsed(settings().retrain_cron)
    options = {"queue": Queue.TRAIN.value, "expires": _PATIENCE_SECONDS}
    return {task: {"task": task, "schedule": at, "options": options} for task, at in times.items()}


def next_training() -> datetime | None:
    if settings().retrain_cron.casefold() == _OFF:
        return None
    when = _parsed(settings().retrain_cron)
    start, step, _ = when.remaining_delta(datetime.now().astimezone())
    return cast(datetime, start + step)


def _parsed(cron: str) -> crontab:
    try:
        when = crontab.from_string(" ".join(cron.split()))
        when.remaining_estimate(when.now())
    except (ValueError, RuntimeError, ParseException):
        raise MatineeError(
            f"MATINEE_RETRAIN_CRON: '{cron}' is not a time that comes. "
            f"Give five fields, such as '0 3 * * *' for three each night, or '{_OFF}'."
        ) from None
    return when
