"""Short hashes of pictures, by which an index finds the trailers that are worth comparing.

A hash is the signs of a vector: the slowest waves make a key to look up, and the next a check.
"""

import numpy as np

from workers.arrays import Array
from workers.footage.fingerprint import DIMENSIONS, Fingerprint

KEY_BITS = 30
CHECK_BITS = 63  # a bigint's, without the sign
MOST_DIFFERING = 13  # bits of the check
_TICKS_PER_LANDMARK = 5
_DOUBTFUL_BITS = 2


def landmarks(fingerprint: Fingerprint) -> dict[int, int]:
    """Checks by key, to store: of each half second, the tick whose key is least in doubt."""
    ticks = np.flatnonzero(fingerprint.is_footage)
    stretches = ticks // _TICKS_PER_LANDMARK
    chosen = []
    for vectors in fingerprint.directions[:, ticks]:
        margins = np.sort(np.abs(vectors[:, :KEY_BITS]))[:, : 2 * _DOUBTFUL_BITS].sum(axis=1)
        order = np.lexsort((-margins, stretches))
        chosen.append(vectors[order[np.unique(stretches, return_index=True)[1]]])
    _, keys, checks = _hashed(np.concatenate(chosen))
    return dict(zip(keys.tolist(), checks.tolist(), strict=True))


def probes(fingerprint: Fingerprint) -> dict[int, int]:
    """Checks by key, to look up: of every tick, with its most doubtful bits either way."""
    vectors = fingerprint.directions[:, fingerprint.is_footage].reshape(-1, DIMENSIONS)
    vectors, keys, checks = _hashed(vectors)
    for bit in np.argsort(np.abs(vectors[:, :KEY_BITS]))[:, :_DOUBTFUL_BITS].T:
        keys = np.vstack([keys, keys ^ (1 << bit)])
    # Backwards, so that a key keeps the check of a tick that really has it.
    return dict(zip(keys[::-1].ravel().tolist(), checks.tolist() * len(keys), strict=True))


def _hashed(vectors: Array) -> tuple[Array, Array, Array]:
    """The vectors that show something, their keys and their checks."""
    vectors = vectors[vectors.any(axis=1)]
    key, check, _ = np.split(vectors > 0, [KEY_BITS, KEY_BITS + CHECK_BITS], axis=1)
    return vectors, key @ (1 << np.arange(KEY_BITS)), check @ (1 << np.arange(CHECK_BITS))
