"""How viewings add up: to distinct ones, with those that are known, and to a history."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from schemas.viewings import ABANDONED_BELOW, DISLIKED_UP_TO, NO_TIME
from storage.packing import SEEN, VIEWING, Owned, Places, Records, run_starts

_MICROSECONDS_A_DAY = 86_400e6


class Merged(NamedTuple):
    viewings: Owned
    is_added: NDArray[np.bool_]
    is_updated: NDArray[np.bool_]


def is_disliked(viewings: Records) -> NDArray[np.bool_]:
    return viewings["rating"] <= DISLIKED_UP_TO


def is_abandoned(viewings: Records) -> NDArray[np.bool_]:
    return viewings["fraction"] < ABANDONED_BELOW


def distinct(rows: Owned) -> Owned:
    """Of a file's rows for the same viewing, the last rating counts, and the furthest progress."""
    order, starts = _same_viewings(rows)
    found, records = rows.take(order[starts]), rows.records.take(order)
    found.records["rating"] = _last_given(records["rating"], starts)
    found.records["fraction"] = np.fmax.reduceat(records["fraction"], starts)
    return found


def merge(known: Owned, arriving: Owned) -> Merged:
    """What arrives replaces what is known, unless it is empty."""
    both = Owned(
        np.concatenate([known.owners, arriving.owners]),
        np.concatenate([known.records, arriving.records], dtype=VIEWING),
    )
    order, starts = _same_viewings(both)
    merged, is_updated = both.take(order[starts]), np.zeros(len(starts), bool)
    for field in ("rating", "fraction"):
        latest = _last_given(both.records[field][order], starts)
        is_updated |= ~np.isnan(latest) & (latest != merged.records[field])
        merged.records[field] = latest
    return Merged(merged, order[starts] >= len(known.owners), is_updated)


def histories(viewings: Owned) -> Owned:
    """From merged viewings. The latest rated one decides a like, or else the furthest."""
    records = viewings.records
    starts = run_starts(viewings.owners, records["film"])
    is_liked = ~(is_disliked(records) | is_abandoned(records))
    verdict = _last_given(np.where(np.isnan(records["rating"]), np.nan, is_liked), starts)
    first = viewings.take(starts)
    latest = np.maximum.reduceat(records["time"], starts)
    dated = np.where(records["time"] == NO_TIME, np.iinfo(np.int64).max, records["time"])
    times = np.minimum(np.minimum.reduceat(dated, starts), latest)  # NO_TIME only if none has one
    seen = np.empty(len(starts), SEEN)
    seen["film"] = first.records["film"]
    seen["day"] = np.where(times == NO_TIME, np.nan, times / _MICROSECONDS_A_DAY)
    seen["is_liked"] = np.where(np.isnan(verdict), np.maximum.reduceat(is_liked, starts), verdict)
    return Owned(first.owners, seen).take(np.lexsort((times, first.owners)))


def _same_viewings(rows: Owned) -> tuple[Places, Places]:
    """A stable order by viewer, film and time, and where in it each viewing starts."""
    pairs, times = rows.owners << 32 | rows.records["film"], rows.records["time"].astype(np.int64)
    order = np.lexsort((times, pairs))
    return order, run_starts(pairs[order], times[order])


def _last_given(values: NDArray[np.floating], starts: Places) -> NDArray[np.floating]:
    """Of each run, the last value that is not NaN, or else NaN."""
    last = np.maximum.reduceat(np.where(np.isnan(values), -1, np.arange(len(values))), starts)
    return values[np.maximum(last, starts)]
