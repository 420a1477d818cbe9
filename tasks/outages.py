"""Sitting out an outage. A process that waits takes no more work, so none is spoilt by it."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from schemas.errors import OutageError
from storage import bucket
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


def wait_until_over(error: OutageError) -> None:
    is_disk = isinstance(error, scratch.ScratchFullError)
    outlast(scratch.check_room if is_disk else bucket.check_writable)
