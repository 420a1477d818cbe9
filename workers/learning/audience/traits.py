"""Viewers' attributes as groups, each of which is too large to give anyone away."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from math import isfinite
from typing import Self

import numpy as np

from schemas.viewings import Attribute
from workers.arrays import Array
from workers.learning.audience.crowd import Crowd
from workers.learning.stored import Stored

LEAST_IN_GROUP = 20

_MOST_GROUPS, _BANDS = 100, 8
_LEAST_NUMERIC = 0.9  # the share of the viewers; the others may have "unknown"
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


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
            return cls(edges=_edges(np.sort(numbers)))
        values, groups = np.unique([v.casefold() for v in attribute.values], return_inverse=True)
        counts = np.bincount(groups[codes], minlength=len(values))
        commonest = np.argsort(-counts, stable=True)[:_MOST_GROUPS]
        return cls(values=tuple(values[commonest[counts[commonest] >= LEAST_IN_GROUP]].tolist()))

    @property
    def size(self) -> int:
        return len(self.edges) + 1 if self.edges else len(self.values)

    def groups(self, attribute: Attribute) -> Array:
        """Each viewer's, or -1."""
        return np.asarray(_by_value(self, tuple(attribute.values))[attribute.codes])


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


@lru_cache(maxsize=64)  # an attribute such as a sum spent has as many values as there are viewers
def _by_value(trait: Trait, values: tuple[str, ...]) -> Array:
    if trait.edges:
        numbers = map(_number, values)
        found = [bisect_right(trait.edges, n) if isfinite(n) else -1 for n in numbers]
    else:
        places = {value: place for place, value in enumerate(trait.values)}
        found = [places.get(value.casefold(), -1) for value in values]
    return np.array([*found, -1], np.int32)


def _edges(ascending: Array) -> tuple[float, ...]:
    """Coarse, or one would be some viewer's own number."""
    low, high = np.percentile(ascending, [10, 90])
    step = 10 ** np.floor(np.log10((high - low) / _BANDS or 1))
    kept, below = [], 0
    for edge in np.round(np.quantile(ascending, np.arange(1, _BANDS) / _BANDS) / step) * step:
        place = int(np.searchsorted(ascending, edge))
        if below + LEAST_IN_GROUP <= place <= len(ascending) - LEAST_IN_GROUP:
            kept.append(float(edge))
            below = place
    return tuple(kept)


def _number(value: str) -> float:
    with suppress(ValueError):
        return float(value.replace(",", "" if _THOUSANDS.fullmatch(value) else "."))
    return np.nan
