"""Following trailers until each has failed, or is done and has its faces named."""

import time
from collections.abc import Collection, Iterator
from functools import partial

from matinee.service import people
from schemas.pipeline import FollowUp
from storage import catalogue, follow_ups
from storage.database import transaction
from tasks import outages, serving
from tasks.pipeline import PIPELINE

# Each look takes CPU time from the work, so they are frequent only just before the end.
_PAUSE, _PAUSE_AT_END, _PAUSE_PER_TRAILER, _LONGEST_PAUSE = 0.2, 0.04, 0.0002, 2
_PAUSE_FOR_FACES = 0.5
_ALL_BUT_PUBLISH = (len(PIPELINE) - 1) / len(PIPELINE)
_ALL_BUT_FACES = 0.9


def follow(ids: Collection[int]) -> Iterator[tuple[float, int]]:
    """Yields how many trailers are finished, counting parts, and of how many, until all are."""
    pending, finished = set(ids), 0
    while pending:
        shares, current = outages.outlast(partial(_look, pending))
        heirs = {heir for each in current.values() for heir in each} - pending
        finished += sum(each == [former] for former, each in current.items())
        pending = set(shares) | heirs
        yield finished + sum(shares.values()), finished + len(pending)
        if shares:
            time.sleep(_pause(shares.values()))
    serving.follow_edition()  # now, so that the next command already sees it


def follow_faces() -> Iterator[tuple[float, int]]:
    """The same for the search for faces, in the whole catalogue."""
    most = 0
    while left := outages.outlast(people.work).waiting:
        most = max(most, left)
        yield most - left, most
        time.sleep(_PAUSE_FOR_FACES)
    yield most, most


def _pause(shares: Collection[float]) -> float:
    shortest = _PAUSE_AT_END if min(shares) >= _ALL_BUT_PUBLISH else _PAUSE
    return min(shortest + _PAUSE_PER_TRAILER * len(shares), _LONGEST_PAUSE)


def _look(ids: set[int]) -> tuple[dict[int, float], dict[int, list[int]]]:
    with transaction() as db:
        shares = catalogue.shares_done(db, ids)
        # Second, since the step that makes a trailer done also asks for its faces.
        shares = (
            dict.fromkeys(follow_ups.awaiting(db, FollowUp.FACES, ids), _ALL_BUT_FACES) | shares
        )
        # One that has vanished may live on as its original, or as a playlist's videos.
        ended = ids - set(shares)
        return shares, catalogue.current_ids(db, ended) if ended else {}
