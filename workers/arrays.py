"""Named arrays, as they are stored."""

import io
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Arrays = dict[str, Array]


def to_bytes(arrays: Arrays, *, compress: bool = True) -> bytes:
    buffer = io.BytesIO()
    save = np.savez_compressed if compress else np.savez
    save(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def from_bytes(data: bytes) -> Arrays:
    with np.load(io.BytesIO(data), allow_pickle=False) as stored:
        return dict(stored)


def unit(vectors: Array) -> Array:
    """The same direction at length 1, for one vector or each row. Zero stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / (lengths + (lengths == 0)))


def from_halves(vectors: Iterable[bytes]) -> Array:
    """A row for each of some vectors in big-endian float16, as Postgres sends them."""
    return np.array([np.frombuffer(vector, ">f2") for vector in vectors], np.float32)
