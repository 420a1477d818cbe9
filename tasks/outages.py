"""Sitting out an outage. A process that waits takes no more work, so none is spoilt by it."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from schemas.errors import OutageError
from storage import bucket
from storage.database import transaction
from tasks import presence, scratch

log = logging.getLogger(__name__)

Result = TypeVar("Result")


def outlast(action: Callable[[], Result], outage: type[OutageError] = OutageError) -> Result:
    """Do `action`, over and over if need be, until no outage stands in its way."""
    while True:
        try:
            result = action()
        except outage as error:
            if presence.report(str(error)):
                log.warning("Waiting: %s", error)
            time.sleep(1)
        else:
            presence.report("")
            return result


def is_plain(error: OutageError) -> bool:
    """Whether it would stop any work, and not only this."""
    try:
        _probe(error)
    except OutageError:
        return True
    return False


def wait_until_over(error: OutageError) -> None:
    outlast(lambda: _probe(error))


def _probe(error: OutageError) -> None:
    if isinstance(error, scratch.ScratchFullError):
        scratch.check_room()
    else:
        with transaction():
            pass
        bucket.check_writable()
