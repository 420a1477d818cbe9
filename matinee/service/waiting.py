"""Following trailers until each is done or has failed."""

import time
from collections.abc import Collection, Iterator
from functools import partial

from storage import catalogue
from storage.database import transaction
from tasks import outages, serving

_SHORTEST_PAUSE = 0.1
_PAUSE_PER_LOOK = 20  # times as long as a look takes, so that watching does not slow the work


def follow(ids: Collection[int]) -> Iterator[tuple[float, int]]:
    """Yields how many trailers are finished, counting parts, and of how many, until all are."""
    pending, finished = set(ids), 0
    while pending:
        began = time.monotonic()
        shares, current = outages.outlast(partial(_look, pending))
        heirs = {heir for each in current.values() for heir in each} - pending
        finished += sum(each == [former] for former, each in current.items())
        pending = set(shares) | heirs
        yield finished + sum(shares.values()), finished + len(pending)
        if shares:
            time.sleep(max(_SHORTEST_PAUSE, min(_PAUSE_PER_LOOK * (time.monotonic() - began), 2)))
    serving.follow_edition()  # now, so that the next command already sees it


def _look(ids: set[int]) -> tuple[dict[int, float], dict[int, list[int]]]:
    with transaction() as db:
        shares = catalogue.shares_done(db, ids)
        # One that has vanished may live on as its original, or as a playlist's videos.
        return shares, catalogue.current_ids(db, ids - set(shares))
