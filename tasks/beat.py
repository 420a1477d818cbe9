"""Beat: it sends the scheduled tasks, and runs the sweeper."""

from typing import Any

from celery.beat import Scheduler

from schemas.errors import OutageError
from storage.database import Leadership, Lock
from tasks import broker, presence, schedule
from tasks.sweep import sweep

_SWEEP_SECONDS = 2.0


class SoleScheduler(Scheduler):
    """Two beats would send everything twice, so all but one stand by."""

    _leadership = Leadership(Lock.BEAT)

    def setup_schedule(self) -> None:
        self.merge_inplace(schedule.entries())
        presence.announce([presence.BEAT])

    def tick(self, *args: Any, **kwargs: Any) -> float:
        if not self._leads():
            return _SWEEP_SECONDS
        # Here and not on a queue, where it would wait behind the very work that it looks after.
        sweep()
        return min(float(super().tick(*args, **kwargs)), _SWEEP_SECONDS)

    def _leads(self) -> bool:
        try:
            broker.ping()
        except OutageError:
            self._leadership.resign()  # another may still reach Redis
            return False
        return self._leadership.is_held()
