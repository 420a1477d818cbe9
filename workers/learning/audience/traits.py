"""Viewers' attributes as groups, each of which is too large to give anyone away."""

from bisect import bisect_right
from collections.abc import Mapping
from contextlib import suppress
from typing import Self

import numpy as np

from schemas.viewings import Attribute
from workers.arrays import Array
from workers.learning.audience.crowd import Crowd
from workers.learning.stored import Stored

LEAST_IN_GROUP = 20

_MOST_GROUPS, _BANDS = 100, 8
_LEAST_NUMERIC = 0.9  # the share of the viewers; the others may have "unknown"


class Trait(Stored, frozen=True):
    """An attribute's commonest values, or for one such as age, the edges of its bands."""

    values: tuple[str, ...] = ()
    edges: tuple[float, ...] = ()

    @classmethod
    def fit(cls, attribute: Attribute) -> Self:
        codes = attribute.codes[attribute.codes >= 0]
        numbers = np.array([_number(value) for value in attribute.values])[codes]
        numbers = numbers[np.isfinite(numbers)]
        if len(numbers) > _LEAST_NUMERIC * len(codes) and len(np.unique(numbers)) > _BANDS:
            bands = min(_BANDS, len(numbers) // LEAST_IN_GROUP)
            # Coarse, or an edge would be some viewer's own number.
            step = 10 ** np.floor(
                np.log10(np.subtract(*np.percentile(numbers, [90, 10])) / _BANDS or 1)
            )
            edges = (
                np.round(np.quantile(numbers, np.arange(1, bands) / max(bands, 1)) / step) * step
            )
            return cls(edges=tuple(np.unique(edges).tolist()))
        values, groups = np.unique([v.casefold() for v in attribute.values], return_inverse=True)
        counts = np.bincount(groups[codes], minlength=len(values))
        commonest = np.argsort(-counts, stable=True)[:_MOST_GROUPS]
        return cls(values=tuple(values[commonest[counts[commonest] >= LEAST_IN_GROUP]].tolist()))

    @property
    def size(self) -> int:
        return len(self.edges) + 1 if self.edges else len(self.values)

    def groups(self, attribute: Attribute) -> Array:
        """Each viewer's, or -1."""
        if self.edges:
            numbers = map(_number, attribute.values)
            found = [bisect_right(self.edges, n) if np.isfinite(n) else -1 for n in numbers]
        else:
            places = {value: place for place, value in enumerate(self.values)}
            found = [places.get(value.casefold(), -1) for value in attribute.values]
        return np.array([*found, -1])[attribute.codes]


def fit(crowd: Crowd) -> dict[str, Trait]:
    fitted = {name: Trait.fit(each) for name, each in sorted(crowd.attributes.items())}
    return {name: trait for name, trait in fitted.items() if trait.size}


def groups(traits: Mapping[str, Trait], crowd: Crowd) -> Array:
    """A row for each viewer and a column for each trait. All groups are numbered from 1."""
    found, first = np.zeros((len(crowd), len(traits)), np.int32), 1
    for column, (name, trait) in enumerate(traits.items()):
        if name in crowd.attributes:
            own = trait.groups(crowd.attributes[name])
            found[:, column] = np.where(own < 0, 0, first + own)
        first += trait.size
    return found


def _number(value: str) -> float:
    with suppress(ValueError):
        return float(value.replace(",", "."))
    return np.nan
