"""The records that are packed end to end for each viewer.

They are big-endian and unpadded, as Postgres's `int4send` and its kin write them. A film is its id
in `watched_films`. The other fields are as in `schemas.viewings`.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

# `packed_viewings.viewings` holds these by film, and then by time.
VIEWING = np.dtype([("film", ">i4"), ("time", ">i8"), ("rating", ">f4"), ("fraction", ">f4")])
# `viewers.history` holds these in the order of `Histories`. Films of one moment go by their ids.
SEEN = np.dtype([("film", ">i4"), ("day", ">f4"), ("is_liked", "?")])

Records = NDArray[np.void]
Places = NDArray[np.intp]


class Owned(NamedTuple):
    """The records of several viewers, each with the place of its viewer in some list of them."""

    owners: Places
    records: Records

    @classmethod
    def unpack(cls, packed: Sequence[bytes], kind: np.dtype[np.void]) -> Self:
        counts = [len(each) // kind.itemsize for each in packed]
        return cls(np.repeat(np.arange(len(packed)), counts), np.frombuffer(b"".join(packed), kind))

    def pack(self) -> list[bytes]:
        """For each owner who has any. They must be in order."""
        whole, size = self.records.tobytes(), self.records.itemsize
        starts = (run_starts(self.owners) * size).tolist()
        return [whole[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False)]

    def take(self, places: Places) -> Self:
        return type(self)(self.owners[places], self.records.take(places))

    def of(self, owners: Places) -> Self:
        return self.take(np.flatnonzero(np.isin(self.owners, owners)))


def run_starts(*columns: NDArray[np.integer]) -> Places:
    """Where a row differs from the one before."""
    differs = np.zeros(len(columns[0]), bool)
    differs[:1] = True
    for column in columns:
        differs[1:] |= column[1:] != column[:-1]
    return np.flatnonzero(differs)
