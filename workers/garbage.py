"""When Python looks for cycles. Among imports and records, that takes a quarter of the time."""

import atexit
import gc

_USUAL = gc.get_threshold()
_OBJECTS_BETWEEN_RARE_COLLECTIONS = 200_000


def collect_rarely() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_RARE_COLLECTIONS)
    atexit.register(gc.freeze)


def collect_as_usual() -> None:
    """For a process whose garbage may hold frames. What it has loaded so far is left alone."""
    gc.freeze()
    gc.set_threshold(*_USUAL)
