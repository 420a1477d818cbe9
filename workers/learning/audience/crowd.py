"""Viewers and the films that they attended."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from schemas.viewings import Attribute, Histories, Totals
from workers.arrays import Array

HABITS = ("frequency", "recency", "recency squared", "undated")

_RECENT_DAYS, _UNKNOWN_ABSENCE, _LONGEST_ABSENCE = 30, 180, 3650
_FILMS_OF_DOUBT = 2  # with so many, a viewer's taste counts half


@dataclass(frozen=True)
class Crowd:
    """A viewer's viewings lie together, in order of time."""

    starts: Array  # where each viewer's begin, and where the last one's end
    films: Array  # for each viewing, a place in arrays that have one for each film
    days: Array  # for each viewing; NaN if it has no time
    is_liked: Array  # for each viewing
    attributes: dict[str, Attribute]
    usual: float  # how many films a viewer has attended, on average
    today: float | Array  # perhaps one for each viewer

    @classmethod
    def of(cls, histories: Histories, totals: Totals) -> Self:
        return cls(
            histories.starts,
            histories.films,
            histories.days,
            histories.is_liked,
            histories.attributes,
            usual=totals.seen / max(totals.viewers, 1),
            today=np.nan if totals.today is None else totals.today,
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def counts(self) -> Array:
        return np.diff(self.starts)

    @cached_property
    def habits(self) -> Array:
        """Frequency is relative to the others', so that more years of viewings do not raise it."""
        last = np.full(len(self), np.nan, np.float32)
        last[self.counts > 0] = self.days[self.starts[1:][self.counts > 0] - 1]
        days = (self.today - last).clip(0, _LONGEST_ABSENCE)
        away = np.log1p(np.nan_to_num(days, nan=_UNKNOWN_ABSENCE) / _RECENT_DAYS) / 2
        frequency = np.log((self.counts + 0.5) / (self.usual + 0.5))
        return np.stack([frequency, away, away**2, np.isnan(days)], axis=1, dtype=np.float32)

    def spread(self, values: Array) -> Array:
        """From a value for each viewer to one for each viewing."""
        return np.repeat(values, self.counts)

    def sums(self, values: Array) -> Array:
        """From a value for each viewing to one for each viewer."""
        sums = np.zeros(len(self), np.result_type(values, np.int32))
        sums[self.counts > 0] = np.add.reduceat(values, self.starts[:-1][self.counts > 0])
        return sums

    def closeness(self, likeness: Array) -> Array:
        """Of each viewer to a film, given its likeness to every film, or NaN if that is unknown.

        The mean of inner products is the inner product with the mean, so no viewer's vector is
        ever computed or stored.
        """
        is_known = np.isfinite(likeness)
        known = self.counts if is_known.all() else self.sums(is_known[self.films])
        return self.sums(np.nan_to_num(likeness)[self.films]) * share_of_one(known)

    def viewers_of(self, film: int) -> Array:
        return np.searchsorted(self.starts, np.flatnonzero(self.films == film), "right") - 1

    def are_before(self, days: Array | float) -> Array:
        """For each viewing. One without a time is taken to be long ago."""
        return np.asarray(~(self.days >= days))

    def only(self, is_kept: Array) -> Self:
        """The same viewers, with only some of their viewings."""
        return self.picked(is_kept, np.append(0, self.sums(is_kept).cumsum()))

    def take(self, viewers: Array) -> Self:
        counts = self.counts[viewers]
        starts = np.append(0, counts.cumsum())
        places = np.arange(starts[-1]) + np.repeat(self.starts[viewers] - starts[:-1], counts)
        theirs = {name: _of_some(each, viewers) for name, each in self.attributes.items()}
        return replace(self.picked(places, starts), attributes=theirs)

    def picked(self, viewings: Array, starts: Array) -> Self:
        films, days, is_liked = (each[viewings] for each in (self.films, self.days, self.is_liked))
        return replace(self, starts=starts, films=films, days=days, is_liked=is_liked)


def _of_some(attribute: Attribute, viewers: Array) -> Attribute:
    used, codes = np.unique(np.append(attribute.codes[viewers], -1), return_inverse=True)
    return Attribute([attribute.values[code] for code in used[1:]], codes[:-1].astype(np.int32) - 1)


def share_of_one(counts: Array) -> Array:
    """What each of a viewer's films weighs in their mean, which counts for less if they are few."""
    return np.asarray(1 / (counts + _FILMS_OF_DOUBT), np.float32)
