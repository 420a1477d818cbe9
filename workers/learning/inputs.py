"""Normalising and joining features for the networks, by statistics that a version freezes."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np

from workers.arrays import Array, Arrays, unit
from workers.learning.features import PROMPTS, SHAPE, VECTOR, Features
from workers.learning.stored import Stored, Weights
from workers.learning.words import Words

_LEAST_KNOWN = 10  # trailers with a year, or with a synopsis, for that to be used
# Beside those of the blocks, which add up to 1.
_WEIGHTS = {PROMPTS: 0.25, SHAPE: 0.1, "year": 1, "synopsis": 1}
_LOG_SHAPES = np.linspace(0, 1, 11)  # from square to wider than scope
_YEAR_STEPS = (3, 10)
_USUAL_SHOT_SECONDS = 2
_LEAST_VARIANCE = 0.02  # or a block that barely varied would blow up on the first unlike trailer


class View(StrEnum):
    PICTURES = "pictures"
    YEAR = "year"
    SYNOPSIS = "synopsis"


@dataclass(frozen=True)
class Seen:
    """Trailers as networks see them."""

    matrix: Array  # a row for each, with the views side by side
    columns: dict[View, slice]
    shots: list[Array]
    shot_scaling: "Scaling"

    def by_column(self, by_view: Mapping[View, float], otherwise: float = 0) -> Array:
        """From a value for each view to one for each column of the matrix."""
        widths = [each.stop - each.start for each in self.columns.values()]
        return np.repeat([by_view.get(view, otherwise) for view in self.columns], widths)

    def sequences(self, rows: Array) -> tuple[Array, Array]:
        """Their shots, padded to the longest, and how many each has."""
        lengths = np.array([len(self.shots[row]) for row in rows])
        shots = self._scaled([self.shots[row] for row in rows])
        if lengths.min() == lengths.max():  # as it is for whole trailers, and it spares a copy
            return shots.reshape(len(rows), -1, shots.shape[1]), lengths
        padded = np.zeros((len(rows), lengths.max(), shots.shape[1]), np.float32)
        padded[np.arange(lengths.max()) < lengths[:, None]] = shots
        return padded, lengths

    def frames(self, rows: Array, places: Array) -> Array:
        """One shot of each."""
        return self._scaled(
            [self.shots[row][place] for row, place in zip(rows, places, strict=True)]
        )

    def _scaled(self, stored: list[Array]) -> Array:
        shots = np.vstack(stored, dtype=np.float32)
        shots[:, :-1] -= self.shot_scaling.centre
        shots[:, :-1] *= self.shot_scaling.factor
        shots[:, -1] = np.log1p(shots[:, -1] / _USUAL_SHOT_SECONDS) / 2
        return shots


class Scaling(Stored, frozen=True):
    """Centres a block. One that is missing stays zero, and so counts as average."""

    centre: Weights
    factor: float

    @classmethod
    def fit(cls, block: Array, weight: float | None = None) -> Self:
        """Gives it a variance of `weight`, or else of the weight that version 0 gives it."""
        present = block[block.any(axis=1)]
        if len(present) < 2 or not np.ptp(present, axis=0).any():
            return cls(centre=np.zeros(block.shape[1]), factor=0)
        own_weight = np.square(present).sum(axis=1).mean()
        variance = max(present.var(axis=0).sum(), _LEAST_VARIANCE * own_weight)
        return cls(centre=present.mean(axis=0), factor=np.sqrt((weight or own_weight) / variance))

    def apply(self, block: Array) -> Array:
        return np.asarray((block - self.centre) * self.factor * block.any(axis=1, keepdims=True))


class Inputs(Stored, frozen=True):
    years: tuple[int, int] | None  # the first and last that were seen
    words: Words | None
    scalings: dict[str, Scaling]
    shots: Scaling

    @classmethod
    def fit(cls, features: Features) -> Self:
        known = features.years[features.years > 0]
        years = (int(known.min()), int(known.max())) if len(known) >= _LEAST_KNOWN else None
        texts = list(filter(None, features.synopses))
        words = Words.fit(texts) if len(texts) >= _LEAST_KNOWN else None
        return cls(
            years=years,
            words=words,
            scalings={
                name: Scaling.fit(block, _WEIGHTS.get(name))
                for name, block in _blocks(features, years, words).items()
            },
            shots=Scaling.fit(unit(features.blocks[VECTOR]), 1),
        )

    @property
    def views(self) -> list[View]:
        return [View.PICTURES, *(view for view in View if view in self.scalings)]

    @property
    def layout(self) -> Arrays:
        """The blocks of the edition that it was fitted on."""
        return {name: each.centre for name, each in self.scalings.items() if name not in _WEIGHTS}

    def see(self, features: Features) -> Seen:
        blocks = _blocks(features, self.years, self.words)
        # A block that never varied, such as the motion of stills, would only cost time.
        scaled = {n: each.apply(blocks[n]) for n, each in self.scalings.items() if each.factor}
        columns, start = {}, 0
        for view in self.views:
            own = (b for n, b in scaled.items() if (n if n in [*View] else View.PICTURES) == view)
            columns[view] = slice(start, start := start + sum(block.shape[1] for block in own))
        matrix = np.hstack([np.zeros((len(features), 0)), *scaled.values()], dtype=np.float32)
        return Seen(matrix, columns, features.shots, self.shots)


def _blocks(features: Features, years: tuple[int, int] | None, words: Words | None) -> Arrays:
    blocks = features.blocks | {
        PROMPTS: features.prompts - features.prompts.mean(axis=1, keepdims=True),
        SHAPE: _bumps(np.log(features.shapes.clip(1)), _LOG_SHAPES)
        * (features.shapes > 0)[:, None],
    }
    if years:
        first, last = years
        knots = (np.arange(first, last + step + 1, step) for step in _YEAR_STEPS)
        bumps = [_bumps(features.years.clip(first, last), each) for each in knots]
        blocks[View.YEAR] = np.hstack(bumps) * (features.years > 0)[:, None]
    if words:
        blocks[View.SYNOPSIS] = words.encode(features.synopses)
    return blocks


def _bumps(values: Array, knots: Array) -> Array:
    """The nearer two values, the more alike their vectors."""
    steps = (values.clip(knots[0], knots[-1])[:, None] - knots) / (knots[1] - knots[0])
    return unit(np.exp(-np.square(steps).clip(max=50))).astype(np.float32)
