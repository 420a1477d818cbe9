"""Comparing shots by their vectors."""

from collections.abc import Iterator, Sequence

import numpy as np

from workers.arrays import Array

ALIKE = 0.6  # the least cosine at which two pictures have something in common
_SAME_TAKE = 0.85


def cosines_between(own: Array, other: Array) -> Array:
    # Not `@`: for so little work, its threads mostly wait for a core that the workers hold.
    return np.asarray(np.einsum("ik,jk->ij", own, other))


def takes(vectors: Array) -> list[int]:
    """For each shot, the first of those that are nearly identical to it.

    Shots are compared with a take's first, so that a slow drift does not chain unlike ones.
    """
    found = np.full(len(vectors), -1)
    for shot, vector in enumerate(vectors):
        if found[shot] < 0:
            found[(found < 0) & (vectors @ vector >= _SAME_TAKE)] = shot
    return [int(take) for take in found]


def best_pairs(
    cosines: Array, row_takes: Sequence[int], column_takes: Sequence[int]
) -> Iterator[tuple[int, int, float]]:
    """Rows and columns that are alike, with their cosine, best first. No take is used twice."""
    left = cosines.copy()
    while (best := float(left.max())) >= ALIKE:
        row, column = divmod(int(left.argmax()), len(column_takes))
        yield row, column, min(best, 1)
        left[np.equal(row_takes, row_takes[row])] = 0
        left[:, np.equal(column_takes, column_takes[column])] = 0
