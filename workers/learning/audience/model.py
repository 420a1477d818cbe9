"""The audience model as it is served."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import Field

from workers.arrays import Array
from workers.learning.algebra import sigmoid
from workers.learning.audience import traits
from workers.learning.audience.crowd import HABITS, Crowd
from workers.learning.audience.traits import Trait
from workers.learning.features import Features, genre_rows
from workers.learning.frozen import Chain
from workers.learning.inputs import Inputs, Seen
from workers.learning.stored import Stored, Weights

TERMS = ("closeness", "appeal", *HABITS, "attributes")
# A film with fewer has yet to have its run, so it says little of a new one's.
LEAST_VIEWERS = 5


class Attendance(Stored, frozen=True):
    """The logistic regression that gives a viewer's chance of attending a film."""

    weights: dict[str, float]  # by term
    intercept: float
    traits: dict[str, Trait] = Field(default_factory=dict)
    group_weights: Weights = np.zeros(1, np.float32)

    @classmethod
    def untrained(cls, sizes: Array, viewers: int) -> Self:
        """Expects the usual audience, of films that had these, and `standardised` likenesses."""
        usual = sizes[sizes >= min(LEAST_VIEWERS, sizes.max())].mean() if len(sizes) else 1
        rate = min(usual / viewers, 0.5)
        return cls(weights={"closeness": 1, "frequency": 1}, intercept=np.log(rate / (1 - rate)))

    def terms(self, crowd: Crowd, closeness: Array, appeal: float) -> Array:
        """A row for each viewer."""
        by_group = self.group_weights[traits.groups(self.traits, crowd)].sum(axis=1)
        columns = np.broadcast_arrays(closeness, appeal, *crowd.habits.T, by_group)
        return np.stack(columns, axis=1, dtype=np.float32)

    def logits(self, crowd: Crowd, closeness: Array, appeal: float) -> Array:
        weights = np.array([self.weights.get(term, 0) for term in TERMS])
        return np.asarray(self.terms(crowd, closeness, appeal) @ weights + self.intercept)

    def chances(self, crowd: Crowd, closeness: Array, appeal: float) -> Array:
        return sigmoid(self.logits(crowd, closeness, appeal))

    def question(self, viewer: Crowd, taste: Array) -> tuple[list[float], float]:
        """Any film's logit for this viewer is an inner product with the first, plus the second."""
        vector = np.append(self.weights["closeness"] * taste, self.weights["appeal"])
        return vector.tolist(), float(self.logits(viewer, np.zeros(1), 0)[0])


class Tower(Stored, frozen=True):
    """Gives a film its vector: whose taste it is, and last, its appeal to everybody."""

    inputs: Inputs
    from_shots: Chain  # the temporal convolution
    from_features: Chain  # the pooled ones, the year and the synopsis
    genres: list[str]
    guess_genres: Chain
    from_genres: Weights
    appeal: Chain = Chain()

    def vectors(self, features: Features) -> Array:
        seen = self.inputs.see(features)
        tastes = self.tastes(seen, features.genres)
        return np.hstack([tastes, self.appeal.run(np.hstack([seen.matrix, tastes]))])

    def tastes(self, seen: Seen, genres: Sequence[Sequence[str]]) -> Array:
        rows, told = np.arange(len(genres)), genre_rows(self.genres, genres)
        taken = np.where(told.any(axis=1, keepdims=True), told, self.guess_genres(seen, rows))
        pictured = self.from_shots(seen, rows) + self.from_features(seen, rows)
        return np.asarray(pictured + taken @ self.from_genres)


class Audience(Stored, frozen=True):
    tower: Tower
    attendance: Attendance


def standardised(likeness: Array, own: int | None) -> Array:
    """For the untrained model, whose vectors are those of `similar`, on whatever scale.

    A film's likeness to itself would stretch that scale, so it becomes unknown.
    """
    others = np.where(np.arange(len(likeness)) == own, np.nan, likeness)
    known = others[np.isfinite(others)]
    return (others - known.mean()) / (known.std() or 1) if len(known) else others
