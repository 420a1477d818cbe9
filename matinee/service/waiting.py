"""Following trailers until each is done or has failed."""

import time
from collections.abc import Collection, Iterator

from storage import catalogue
from storage.database import transaction
from tasks import serving

_SHORTEST_PAUSE = 0.1
_PAUSE_PER_LOOK = 20  # times as long as a look takes, so that watching does not slow the work


def follow(ids: Collection[int]) -> Iterator[float]:
    """Yields how many of the trailers are finished, counting parts, until all are."""
    pending = set(ids)
    while pending:
        began = time.monotonic()
        with transaction() as db:
            shares = catalogue.shares_done(db, pending)
            # One that has vanished may be a copy, and live on as its original.
            merged = set(catalogue.current_ids(db, pending - set(shares)).values()) - pending
        pending = set(shares) | merged
        yield len(ids) - len(pending) + sum(shares.values())
        if shares:
            time.sleep(max(_SHORTEST_PAUSE, min(_PAUSE_PER_LOOK * (time.monotonic() - began), 2)))
    serving.follow_edition()  # now, so that the next command already sees it
