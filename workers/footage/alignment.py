"""Lining up two fingerprints: the runs of ticks in which they show the same thing."""

import heapq
from collections.abc import Iterator
from functools import cache
from itertools import product
from threading import Lock
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from workers.arrays import Array
from workers.footage.fingerprint import Fingerprint

# Distances are 1 - cosine.
_TOLERANCE = 0.15
_MOST_TOLERANCE = 0.4
_NOISE = 0.002
_REPEAT_MARGIN = 4  # how much better a repeat must fit where it is than a little later
_LONGEST_GAP = 6  # ticks
_SHORTEST_RUN = 6
_SHORTEST_REPEAT = 8
_REPEAT_LAG = 5
_BLOCK = 2048  # ticks compared at once, which bounds memory

_thread_pools = cache(ThreadpoolController)
_limiting = Lock()  # the limit is the whole process's


class Run(NamedTuple):
    start: int
    end: int
    offset: int  # to the other's ticks

    @property
    def length(self) -> int:
        return self.end - self.start

    @property
    def own(self) -> slice:
        return slice(self.start, self.end)

    @property
    def other(self) -> slice:
        return slice(self.start + self.offset, self.end + self.offset)

    def where(self, flags: Array) -> list["Run"]:
        """The unbroken parts whose ticks are flagged."""
        edges = self.start + np.flatnonzero(np.diff(flags, prepend=False, append=False))
        return [Run(start, end, self.offset) for start, end in edges.reshape(-1, 2).tolist()]


Ranked = tuple[float, Run]  # the lower, the better


def align(own: Fingerprint, other: Fingerprint) -> list[Run]:
    """The best runs take their ticks first, so a second of a static shot matches only a second."""
    pair = _Pair(own, other)
    ranked = sorted(pair.runs())
    own_free, other_free = np.ones(len(own), bool), np.ones(len(other), bool)
    taken = []
    # Then come repeats: footage that one trailer has once, and the other more often.
    for is_repeat, shortest in (False, pair.shortest), (True, _SHORTEST_REPEAT):
        waiting = ranked.copy()
        while waiting:
            _, run = heapq.heappop(waiting)
            here, there = own_free[run.own], other_free[run.other]
            free = here | there if is_repeat else here & there
            count = np.count_nonzero(free)
            if count < shortest or (is_repeat and not pair.is_distinct(run, free)):
                continue
            if count == run.length:
                taken.append(run)
                here[:] = there[:] = False
            else:
                for part in run.where(free):
                    for each in pair.matches_within(part):
                        heapq.heappush(waiting, each)
    return sorted(taken)


class _Pair:
    def __init__(self, own: Fingerprint, other: Fingerprint) -> None:
        self._own, self._other = own.directions, other.directions
        self._own_tolerance, self._other_tolerance = _tolerance(own), _tolerance(other)
        self.shortest = min(_SHORTEST_RUN, max(len(own), len(other)))  # a still has one tick

    def runs(self) -> Iterator[Ranked]:
        starts = (range(0, each.shape[1], _BLOCK) for each in (self._own, self._other))
        for top, left in product(*starts):
            rows, columns = slice(top, top + _BLOCK), slice(left, left + _BLOCK)
            cosines = _cosines(self._own[:, rows], self._other[:, columns])
            near = np.flatnonzero(cosines > 1 - self._own_tolerance[rows, None])
            row, column = np.divmod(near, cosines.shape[1])
            order = np.argsort((column - row).astype(np.int16), kind="stable")
            distances = 1 - cosines.ravel()[near[order]]
            yield from self._chained(top + row[order], left + column[order], distances)

    def matches_within(self, run: Run) -> Iterator[Ranked]:
        ticks = np.arange(run.start, run.end)
        distances = _distances(self._own[:, run.own], self._other[:, run.other])
        return self._chained(ticks, ticks + run.offset, distances)

    def is_distinct(self, run: Run, chosen: Array) -> bool:
        """Whether these ticks fit at this offset only. A static shot's fit at any."""
        own, other = self._own[:, run.own][:, chosen], self._other[:, run.other][:, chosen]
        later = _distances(own[:, :-_REPEAT_LAG], other[:, _REPEAT_LAG:])
        limit = _REPEAT_MARGIN * (_distances(own, other).mean() + _NOISE)
        return bool(np.median(later) > limit)

    def _chained(self, ticks: Array, others: Array, distances: Array) -> Iterator[Ranked]:
        """Join those of these pairs of ticks that match. They come by offset, and then by time."""
        tolerance = np.minimum(self._own_tolerance[ticks], self._other_tolerance[others])
        # A logarithm, so that the very same frames beat a longer run of merely like ones.
        costs = np.log((distances + _NOISE) / tolerance)
        matches = costs < 0
        ticks, offsets, costs = ticks[matches], (others - ticks)[matches], costs[matches]
        if not ticks.size:
            return
        breaks = np.flatnonzero((np.diff(offsets) != 0) | (np.diff(ticks) > _LONGEST_GAP + 1)) + 1
        firsts, ends = np.append(0, breaks), np.append(breaks, len(ticks))
        totals = np.add.reduceat(costs, firsts)
        found = np.column_stack([ticks[firsts], ticks[ends - 1] + 1, offsets[firsts]])
        kept = ends - firsts >= self.shortest
        yield from zip(totals[kept].tolist(), map(Run._make, found[kept].tolist()), strict=True)


def _cosines(ones: Array, others: Array) -> Array:
    """Between all their ticks, in the view that agrees best."""
    # For so little work, more threads mostly wait for a core that the workers hold.
    with _limiting, _thread_pools().limit(limits=1, user_api="blas"):
        return np.asarray((ones @ others.swapaxes(1, 2)).max(axis=0))


def _distances(ones: Array, others: Array) -> Array:
    """Tick by tick, in the view that agrees best."""
    return np.asarray(1 - np.vecdot(ones, others).max(axis=0))


def _tolerance(fingerprint: Fingerprint) -> Array:
    """How far from each tick a copy's may lie: further in motion, as clocks are out of step."""
    vectors = fingerprint.directions
    steps = np.pad(_distances(vectors[:, 1:], vectors[:, :-1]), 1)
    change = np.minimum(steps[1:], steps[:-1])  # the larger may be a cut
    return np.asarray(np.minimum(_TOLERANCE + change, _MOST_TOLERANCE))
