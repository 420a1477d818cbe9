"""The linear algebra that several learners share."""

from collections.abc import Callable

import numpy as np

from workers.arrays import Array

_PASSES, _SPARE_AXES = 3, 16


def in_parts(rows: Array, most: int) -> list[Array]:
    """Of nearly equal length, so that what is worked out for each stays small."""
    return np.array_split(rows, 1 + len(rows) // most)


def principal_axes(matrix: Array, count: int) -> Array:
    """As columns, the directions along which the rows reach furthest. At most `count` of them."""
    shape = matrix.shape[1], count + _SPARE_AXES
    basis = np.random.default_rng(0).standard_normal(shape, np.float32)
    for _ in range(_PASSES):
        basis = np.linalg.qr(matrix.T @ (matrix @ basis)).Q
    turn = np.linalg.svd(matrix @ basis, full_matrices=False).Vh
    return np.asarray(basis @ turn[:count].T)


def ridge(inputs: Array, targets: Array, weights: Array) -> Callable[[Array], tuple[Array, Array]]:
    """Gives the matrix and the offset for any penalties on the inputs, each for one solve."""
    weights = (weights / weights.max()).astype(np.float32)
    input_mean, target_mean = (weights @ each / weights.sum() for each in (inputs, targets))
    roots = np.sqrt(weights)[:, None]
    centred = (inputs - input_mean) * roots
    gram, moments = centred.T @ centred, centred.T @ (targets * roots)

    def solve(penalties: Array) -> tuple[Array, Array]:
        matrix = np.linalg.solve(gram + np.diag(penalties).astype(np.float32), moments)
        return matrix, target_mean - input_mean @ matrix

    return solve


def sigmoid(logits: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits))
