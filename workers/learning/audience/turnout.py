"""The viewings of a training's snapshot, and what they can teach."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workers.arrays import Array
from workers.learning.audience.crowd import Crowd

ELSEWHERE = -1  # stands for every film that is not in the snapshot

_LEAST_FORESEEABLE = 0.5


@dataclass(frozen=True)
class Turnout:
    """The crowd's films are rows of the catalogue, one for each film."""

    crowd: Crowd
    rows: int

    @cached_property
    def sizes(self) -> Array:
        """How many attended each."""
        return np.bincount(self.crowd.films + 1, minlength=self.rows + 1)[1:]

    @cached_property
    def openings(self) -> Array:
        return self._extreme_days(np.fmin)

    @cached_property
    def closings(self) -> Array:
        return self._extreme_days(np.fmax)

    @cached_property
    def has_openings(self) -> bool:
        """Whether most of a film's viewers were known before it opened, as a cinema's are.

        A back catalogue's viewers come long after its films, so what was known when a film opened
        says nothing of its audience.
        """
        crowd = self.crowd
        joined = np.fmin.reduceat(crowd.days, crowd.starts[:-1][crowd.counts > 0])
        joined = np.repeat(joined, crowd.counts[crowd.counts > 0])
        was_known = (joined < self.openings[crowd.films])[crowd.films != ELSEWHERE]
        return bool(was_known.sum() > _LEAST_FORESEEABLE * len(was_known))

    def fans(self) -> list[Array]:
        """For each row, the viewers who liked it."""
        liked = self.crowd.only(self.crowd.is_liked & (self.crowd.films != ELSEWHERE))
        viewers = liked.spread(np.arange(len(liked), dtype=np.int32))
        ends = np.bincount(liked.films, minlength=self.rows).cumsum()
        return np.split(viewers[np.argsort(liked.films, stable=True)], ends[:-1])

    def without(self, rows: Array) -> Crowd:
        rest = self.crowd.only(~np.isin(self.crowd.films, rows))
        return replace(rest, usual=float(rest.counts.mean()))

    def _extreme_days(self, extreme: np.ufunc) -> Array:
        days = np.full(self.rows + 1, np.nan, np.float32)
        extreme.at(days, self.crowd.films, self.crowd.days)
        return days
