"""The schedule's sender."""

from typing import Any

from celery.beat import Scheduler

from storage.database import Leadership, Lock

_STANDBY_SECONDS = 5.0


class SoleScheduler(Scheduler):
    """Two beats would send everything twice, so all but one stand by."""

    _leadership = Leadership(Lock.BEAT)

    def tick(self, *args: Any, **kwargs: Any) -> float:
        if not self._leadership.is_held():
            return _STANDBY_SECONDS
        return float(super().tick(*args, **kwargs))
