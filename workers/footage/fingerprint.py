"""A trailer's footage as a short vector for each tick of a steady clock."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from workers.arrays import Array, unit

TICKS_PER_SECOND = 10
VIEWS = 2  # ways to frame a picture; two trailers need to agree in only one
DIMENSIONS = 96


@dataclass(frozen=True)
class Fingerprint:
    vectors: Array  # int8; tick, view, dimension. Zeros for a blank picture, a fade or a dissolve
    counted: Array  # by tick: whether its shot counts, being neither black nor a card
    duration: float

    @classmethod
    def of(cls, vectors: Array, duration: float, marked: Iterable[tuple[float, float]]) -> Self:
        """`marked` has the start and the end of each shot that does not count."""
        counted = np.ones(len(vectors), bool)
        for start, end in marked:
            counted[ticks_of(start, end)] = False
        return cls(vectors, counted, duration)

    @classmethod
    def from_bytes(cls, vectors: bytes, counted: bytes, duration: float) -> Self:
        ticks = np.frombuffer(vectors, np.int8).reshape(-1, VIEWS, DIMENSIONS)
        return cls(ticks, np.frombuffer(counted, bool), duration)

    def __len__(self) -> int:
        return len(self.vectors)

    @cached_property
    def is_footage(self) -> Array:
        """By tick: whether it counts, and shows something."""
        return np.asarray(self.counted & self.vectors.any(axis=(1, 2)))

    @cached_property
    def directions(self) -> Array:
        """Unit vectors; view, tick, dimension."""
        return unit(np.ascontiguousarray(self.vectors.swapaxes(0, 1), np.float32))


def ticks_of(start: float, end: float) -> range:
    """Those whose middle lies in this time. A still, which takes none, has one."""
    return range(round(start * TICKS_PER_SECOND), max(round(end * TICKS_PER_SECOND), 1))


def quantised(vectors: Array) -> Array:
    """The same directions, in a byte a dimension."""
    largest = np.abs(vectors).max(axis=-1, keepdims=True)
    return np.asarray(np.round(127 * vectors / (largest + (largest == 0))), np.int8)
