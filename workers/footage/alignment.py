"""Lining up two fingerprints: the runs of ticks in which they show the same thing."""

import heapq
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from workers.arrays import Array
from workers.footage.fingerprint import Fingerprint

# Distances are 1 - cosine.
_TOLERANCE = 0.08
_MOTION_TOLERANCE = 0.5  # of the change from tick to tick, since two clocks are out of step
_MOST_TOLERANCE = 0.3
_NOISE = 0.002
_LONGEST_GAP = 4  # ticks
_SHORTEST_RUN = 6
_BLOCK = 2048  # ticks compared at once, which bounds memory


class Run(NamedTuple):
    start: int
    end: int
    offset: int  # to the other's ticks

    @property
    def own(self) -> slice:
        return slice(self.start, self.end)

    @property
    def other(self) -> slice:
        return slice(self.start + self.offset, self.end + self.offset)


def align(own: Fingerprint, other: Fingerprint) -> list[Run]:
    """The best runs first take their ticks, so a second of a static shot matches only one."""
    pair = _Pair(own, other)
    waiting = [(-score, run) for score, run in pair.runs()]
    heapq.heapify(waiting)
    own_free, other_free = np.ones(len(own), bool), np.ones(len(other), bool)
    taken = []
    while waiting:
        _, run = heapq.heappop(waiting)
        free = own_free[run.own] & other_free[run.other]
        if free.all():
            taken.append(run)
            own_free[run.own] = other_free[run.other] = False
        elif np.count_nonzero(free) >= pair.shortest:
            for score, part in pair.parts(run, free):
                heapq.heappush(waiting, (-score, part))
    return sorted(taken)


def stretches(flags: Array) -> list[list[int]]:
    """The start and the end of each unbroken stretch of True."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return list(edges.reshape(-1, 2).tolist())


class _Pair:
    def __init__(self, own: Fingerprint, other: Fingerprint) -> None:
        self._own, self._other = own.directions, other.directions
        self._own_tolerance, self._other_tolerance = _tolerance(own), _tolerance(other)
        self.shortest = min(_SHORTEST_RUN, max(len(own), len(other)))  # stills have one tick

    def runs(self) -> Iterator[tuple[float, Run]]:
        starts = (range(0, each.shape[1], _BLOCK) for each in (self._own, self._other))
        for top, left in product(*starts):
            rows, columns = slice(top, top + _BLOCK), slice(left, left + _BLOCK)
            cosines = (self._own[:, rows] @ self._other[:, columns].swapaxes(1, 2)).max(axis=0)
            near = np.flatnonzero(cosines > 1 - self._own_tolerance[rows, None])
            row, column = np.divmod(near, cosines.shape[1])
            order = np.argsort((column - row).astype(np.int16), kind="stable")
            ticks, others = top + row[order], left + column[order]
            yield from self._chained(ticks, others, cosines.ravel()[near[order]])

    def parts(self, run: Run, free: Array) -> Iterator[tuple[float, Run]]:
        """What is left of a run where its ticks are `free`."""
        cosines = np.vecdot(self._own[:, run.own], self._other[:, run.other]).max(axis=0)
        for start, end in stretches(free):
            ticks = run.start + np.arange(start, end)
            yield from self._chained(ticks, ticks + run.offset, cosines[start:end])

    def _chained(self, ticks: Array, others: Array, cosines: Array) -> Iterator[tuple[float, Run]]:
        """Join those of these pairs that match. They come by offset, and then by time."""
        tolerance = np.minimum(self._own_tolerance[ticks], self._other_tolerance[others])
        scores = np.log(tolerance / (1 - cosines + _NOISE))
        matches = scores > 0
        ticks, offsets, scores = ticks[matches], (others - ticks)[matches], scores[matches]
        if not ticks.size:
            return
        breaks = np.flatnonzero((np.diff(offsets) != 0) | (np.diff(ticks) > _LONGEST_GAP + 1)) + 1
        firsts, ends = np.append(0, breaks), np.append(breaks, len(ticks))
        totals = np.add.reduceat(scores, firsts)
        found = np.column_stack([ticks[firsts], ticks[ends - 1] + 1, offsets[firsts]])
        kept = ends - firsts >= self.shortest
        yield from zip(totals[kept].tolist(), map(Run._make, found[kept].tolist()), strict=True)


def _tolerance(fingerprint: Fingerprint) -> Array:
    """How far from each tick a copy's may lie."""
    vectors = fingerprint.directions
    steps = np.pad(1 - np.vecdot(vectors[:, 1:], vectors[:, :-1]).max(axis=0), 1, "constant")
    change = np.minimum(steps[1:], steps[:-1])  # the larger may be a cut
    return np.asarray(np.minimum(_TOLERANCE + _MOTION_TOLERANCE * change, _MOST_TOLERANCE))
