"""Viewers and their viewings: as they are imported, and as a model reads them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from pydantic import BaseModel

from schemas.records import Refusal

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# Such a viewing counts as seen, but not as liked.
DISLIKED_UP_TO = 0.5
ABANDONED_BELOW = 0.5

NO_TIME = -(2**63)  # so it sorts first


@dataclass(frozen=True)
class Coded:
    """A column of text that holds each value once."""

    values: list[str]
    codes: NDArray[np.int32]  # for each row a place in `values`, or -1 where it has none


Attribute = Coded  # with a row for each viewer


@dataclass(frozen=True)
class Viewings:
    """The columns of a file, in the order of its rows."""

    viewers: Coded
    films: Coded  # the team's ids
    times: NDArray[np.int64]  # microseconds since 1970, or NO_TIME
    ratings: NDArray[np.float32]  # as a share of the best, or NaN
    fractions: NDArray[np.float32]  # of the film that was watched, or NaN


@dataclass(frozen=True)
class Histories:
    """Each film once for a viewer, by their first viewing of it. Those without a time are first."""

    viewers: NDArray[np.int32]  # ids, ascending, of those who have viewings
    starts: NDArray[np.int64]  # the films of `viewers[i]` are at `starts[i]:starts[i + 1]`
    films: NDArray[np.int32]  # ids in `watched_films`
    days: NDArray[np.float32]  # since 1970, or NaN
    is_liked: NDArray[np.bool_]
    attributes: dict[str, Attribute]  # those that any of these viewers has


@dataclass(frozen=True)
class Totals:
    generation: int  # changes with every change to viewers or viewings, and never repeats
    viewers: int  # who have viewings
    seen: int  # the sum of their histories' lengths
    today: float | None  # the 99th percentile of their last days, which a typo does not move


class Tally(BaseModel):
    """Of the distinct viewings in one file."""

    viewings: int = 0
    viewers: int = 0
    added: int = 0
    updated: int = 0
    disliked: int = 0
    abandoned: int = 0
    unknown: int = 0  # of films that are not here yet
    unknown_films: int = 0
    forgotten: int = 0  # rows that were skipped, since their viewer was forgotten


class ViewingsImport(Tally):
    rating_scale: float | None
    refused: int
    refusals: list[Refusal]  # the first few


class AttributesImport(BaseModel):
    viewers: int
    attributes: list[str]
    identifying: list[str]  # the headings of columns that were left out, since they name a person
    forgotten: int  # viewers who were skipped
    refused: int
    refusals: list[Refusal]  # the first few


class Erasure(BaseModel):
    viewers: int  # who were known
    viewings: int
