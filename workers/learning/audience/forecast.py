"""From a film's likeness to the others to its audience, and to the films that share it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from schemas.audiences import Crossover
from schemas.rankings import Ranking
from workers.arrays import Array
from workers.learning.audience.crowd import Crowd
from workers.learning.audience.model import Attendance

_DOUBT = 2  # viewers, added to both sides of a lift, so that a film with a few cannot top the list


@dataclass(frozen=True)
class Crossovers:
    """How many of an audience saw each of some films, and how many of an average one's would."""

    size: float
    counts: Array
    usual_shares: Array

    @cached_property
    def lifts(self) -> Array:
        return np.asarray((self.counts + _DOUBT) / (self.usual_shares * self.size + _DOUBT))

    def order(self, by: Ranking) -> Array:
        return np.argsort(-(self.counts if by is Ranking.COUNT else self.lifts), stable=True)

    def of(self, places: Array, by: Ranking) -> list[Crossover]:
        ranks = 1 + np.argsort(self.order(by))
        return [
            Crossover(rank=rank, viewers=count, share=min(count / self.size, 1), lift=lift)
            for rank, count, lift in zip(
                *(each[places].tolist() for each in (ranks, self.counts, self.lifts)), strict=True
            )
        ]


class Outlook:
    """One film's. `own` is its number among the crowd's films, if it has viewings."""

    def __init__(
        self, attendance: Attendance, crowd: Crowd, likeness: Array, appeal: float, own: int | None
    ) -> None:
        self.attendees = np.zeros(0, int) if own is None else crowd.viewers_of(own)
        self._attendance, self._appeal, self._crowd = attendance, appeal, crowd
        self._films = len(likeness)
        self.chances = attendance.chances(crowd, crowd.closeness(likeness), appeal)
        # Nobody's chance comes from their having attended this very film.
        theirs = crowd.take(self.attendees)
        self._theirs = theirs = theirs.only(theirs.films != own)
        self.chances[self.attendees] = attendance.chances(
            theirs, theirs.closeness(likeness), appeal
        )

    def likeliest(self, count: int) -> Array:
        """Places among the crowd's viewers."""
        count = min(count, len(self.chances))
        best = np.argpartition(-self.chances, count - 1)[:count]
        return np.asarray(best[np.lexsort((best, -self.chances[best]))])

    def crossovers(self, films: Array) -> tuple[Crossovers, Crossovers | None]:
        """With these films: as predicted, and among those who did attend."""
        crowd = self._crowd

        def seen_by(some: Crowd, weights: Array | None = None) -> Array:
            return np.bincount(some.films, weights, self._films)[films]

        usual = self._attendance.chances(crowd, np.zeros(len(crowd)), self._appeal)
        shares = seen_by(crowd, crowd.spread(usual)) / usual.sum()
        counts = seen_by(crowd, crowd.spread(self.chances))
        actual = Crossovers(len(self.attendees), seen_by(self._theirs), shares)
        return Crossovers(self.chances.sum(), counts, shares), actual if actual.size else None
