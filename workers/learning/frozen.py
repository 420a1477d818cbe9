"""Trained networks as they are served: a chain of layers that numpy runs."""

from collections.abc import Callable
from typing import Self

import numpy as np

from workers.arrays import Array, unit
from workers.learning.algebra import in_parts, sigmoid
from workers.learning.inputs import Seen
from workers.learning.stored import Stored, Weights

_SEQUENCES_AT_ONCE = 250


def _with_norm(x: Array) -> Array:
    """With a 1 at the end of the query, inner products then rank as Euclidean distances do."""
    return np.hstack([x, -np.square(x).sum(axis=1, keepdims=True) / 2])


def _nearness(x: Array, anchors: Array, diameter: Array) -> Array:
    squares = np.square(x).sum(axis=1)[:, None] + np.square(anchors).sum(axis=1) - 2 * x @ anchors.T
    return np.asarray((1 - np.sqrt(squares.clip(0)) / diameter).clip(0))


def _with_likeness(x: Array, axes: Array, anchors: Array, sharpness: Array) -> Array:
    """Adds a column for each anchor: 1 for its very pictures, and soon falling to 0."""
    exponents = sharpness * (unit(x @ axes) @ anchors.T - 1)
    return np.hstack([x, np.exp(exponents.clip(-30, 0))])


def _tempered(x: Array, measure: Array, power: Array) -> Array:
    return np.asarray(x / (np.linalg.norm(x @ measure, axis=1, keepdims=True) + 1e-6) ** power)


def _gru(x: Array, lengths: Array, *weights: Array) -> Array:
    """The mean of the states, so that the first shots count as much as the last."""
    from_input, input_bias, from_state, state_bias = weights
    state, total = np.zeros((2, len(x), len(from_state)), np.float32)
    for step, fed in enumerate(np.swapaxes(_linear(x, from_input, input_bias), 0, 1)):
        (reset, keep, new), (resets, keeps, news) = (
            np.split(each, 3, axis=1) for each in (fed, state @ from_state + state_bias)
        )
        new = np.tanh(new + sigmoid(reset + resets) * news)
        state = new + sigmoid(keep + keeps) * (state - new)
        total += state * (step < lengths[:, None])
    return np.asarray(total / lengths[:, None], np.float32)


def _average(x: Array, lengths: Array) -> Array:
    shares = (np.arange(x.shape[1]) < lengths[:, None]) / lengths[:, None]
    return np.asarray(np.einsum("nt,ntd->nd", shares, x), np.float32)


def _placed(x: Array, lengths: Array) -> Array:
    """Adds where in its trailer each shot comes, from -1 to 1."""
    places = (2 * np.arange(x.shape[1]) + 1) / lengths[:, None] - 1
    return _unpadded(np.concatenate([x, places[..., None]], axis=2, dtype=np.float32), lengths)


def _windows(x: Array, lengths: Array) -> Array:
    """Each shot between its neighbours, so that a linear layer after this is a convolution."""
    padded = np.pad(_unpadded(x, lengths), [(0, 0), (1, 1), (0, 0)])
    return np.concatenate([padded[:, :-2], padded[:, 1:-1], padded[:, 2:]], axis=2)


def _unpadded(x: Array, lengths: Array) -> Array:
    return np.asarray(x * (np.arange(x.shape[1]) < lengths[:, None])[..., None])


def _linear(x: Array, matrix: Array, offset: Array) -> Array:
    return np.asarray(np.tensordot(x, matrix, 1) + offset)


_OPERATIONS: dict[str, Callable[..., Array]] = {
    "linear": _linear,
    "relu": lambda x: x.clip(0),
    "sigmoid": sigmoid,
    "unit": unit,
    "with_norm": _with_norm,
    "kernel": lambda x, scale, anchors: np.exp(unit(x * scale) @ anchors.T - 1),
    "tempered": _tempered,
    "nearness": _nearness,
    "with_likeness": _with_likeness,
}
# These read sequences of shots, and are told their lengths.
_OVER_SHOTS: dict[str, Callable[..., Array]] = {
    "placed": _placed,
    "windows": _windows,
    "middle": lambda x, lengths: x[np.arange(len(x)), lengths // 2],
    "average": _average,
    "gru": _gru,
}


class Layer(Stored, frozen=True):
    operation: str
    weights: tuple[Weights, ...]


class Chain(Stored, frozen=True):
    layers: tuple[Layer, ...] = ()

    def then(self, operation: str, *weights: Array | float) -> Self:
        return type(self)(layers=(*self.layers, Layer(operation=operation, weights=weights)))

    def linear(self, matrix: Array, offset: Array | float = 0) -> Self:
        """Straight after another, the two become one."""
        if self.layers and self.layers[-1].operation == "linear":
            first, its_offset = self.layers[-1].weights
            offset = np.broadcast_to(its_offset, len(matrix)) @ matrix + offset
            return type(self)(layers=self.layers[:-1]).then("linear", first @ matrix, offset)
        return self.then("linear", matrix, offset)

    def with_one(self, size: int) -> Self:
        """A last coordinate of 1, by which an item's bias or norm counts."""
        return self.linear(np.eye(size, size + 1), np.eye(size + 1)[-1])

    def __add__(self, other: Self) -> Self:
        return type(self)(layers=self.layers + other.layers)

    def run(self, x: Array, lengths: Array | None = None) -> Array:
        for layer in self.layers:
            if layer.operation in _OVER_SHOTS:
                x = _OVER_SHOTS[layer.operation](x, lengths, *layer.weights)
            else:
                x = _OPERATIONS[layer.operation](x, *layer.weights)
        return x

    def __call__(self, seen: Seen, rows: Array) -> Array:
        """It reads the trailers' shots if a layer needs those, or else their joined features."""
        if not any(layer.operation in _OVER_SHOTS for layer in self.layers):
            return self.run(seen.matrix[rows])
        batches = in_parts(rows, _SEQUENCES_AT_ONCE)
        return np.concatenate([self.run(*seen.sequences(batch)) for batch in batches])
