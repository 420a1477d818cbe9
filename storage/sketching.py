"""A shot's vector in two bits a dimension, by which it can be roughly compared.

Nothing is learnt from the catalogue, so a sketch never goes out of date. Sketches are stored, so a
change to how they are made needs a migration.
"""

import hashlib
from collections.abc import Sequence
from itertools import product
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

_LEVELS = np.arange(4, dtype=np.float32) - 1.5  # about the best four for a standard normal value
_PER_BYTE = 4
_TURNS = 2
_PLACE = np.dtype([("shot", "<i4"), ("take", "<i4"), ("is_card", "?")])


class Scanner(Protocol):
    def search(self, asked: Array, count: int, /) -> tuple[Array, Array]:
        """For each spread vector, the highest rough products, and their sketches' rows."""


def spread(vectors: ArrayLike) -> Array:
    """Turned by one fixed rotation, and scaled, so that the values are about standard normal.

    A model's own dimensions are too unlike in size to share their levels.
    """
    turned: Array = np.asarray(vectors, np.float32)
    size = turned.shape[1]
    # A hash, since numpy's seeded streams may change between releases.
    noise = np.frombuffer(hashlib.shake_128(b"sketch").digest(_TURNS * size), np.int8)
    for signs in np.sign(noise | 1).reshape(_TURNS, size):
        waves = np.fft.fft(turned * signs)
        turned = waves.real - waves.imag  # the Hartley transform
    scale = np.sqrt(np.square(turned).mean(axis=1, keepdims=True))
    return np.asarray(turned / (scale + (scale == 0)))


def pack(places: Sequence[tuple[int, int, bool]], vectors: ArrayLike) -> bytes:
    """Each shot's number, take and whether it is a card, with its sketch, end to end."""
    levels = np.clip(spread(vectors) + len(_LEVELS) / 2, 0, len(_LEVELS) - 1).astype(np.uint8)
    records = np.empty(len(places), _record(levels.shape[1]))
    records["place"] = places
    records["sketch"] = sum(levels[:, n::_PER_BYTE] << 2 * n for n in range(_PER_BYTE))
    return records.tobytes()


def counts(packed: Sequence[memoryview], dimensions: int) -> list[int]:
    """Of the shots in each."""
    size = _record(dimensions).itemsize
    return [len(each) // size for each in packed]


def unpack(packed: Sequence[memoryview], dimensions: int) -> tuple[Array, Scanner]:
    """All their shots' places, and what searches their sketches."""
    import faiss  # only a large catalogue is worth its memory

    records = np.frombuffer(b"".join(packed), _record(dimensions))
    # To Faiss, half a byte names one of 16 pairs of levels. It looks up 32 of those at once.
    pairs = [(first, second) for second, first in product(_LEVELS, repeat=2)]
    plain = faiss.IndexPQ(dimensions, dimensions // 2, 4, faiss.METRIC_INNER_PRODUCT)
    faiss.copy_array_to_vector(np.tile(np.ravel(pairs), dimensions // 2), plain.pq.centroids)
    plain.is_trained = True
    plain.add_sa_codes(np.ascontiguousarray(records["sketch"]))
    scanner = faiss.IndexPQFastScan(plain)  # type: ignore[arg-type]  # its stubs lack this
    return records["place"].copy(), scanner


def _record(dimensions: int) -> np.dtype[np.void]:
    return np.dtype([("place", _PLACE), ("sketch", np.uint8, dimensions // _PER_BYTE)])
