"""Made-up cinemas, whose members' visits follow from what a model has to find."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from benchmarks import generated
from benchmarks.generated import Film
from workers.arrays import Array
from workers.learning.algebra import sigmoid
from workers.learning.features import SHOTS

FIRST_DAY, DAYS = 18_262, 1500  # from 2020

_SHOTS, _VIEWERS = 24, 200
_RUN_DAYS = 30
_LENGTHS = np.geomspace(0.4, 6, _SHOTS)
# Two orders of the same lengths.
PACINGS: dict[str, tuple[Array, Array]] = {
    "Quickening, or slowing": (_LENGTHS[::-1], _LENGTHS),
    "Long and short in turn, or in runs": (
        _LENGTHS.reshape(2, -1).T.ravel(),
        _LENGTHS.reshape(2, -1, 4).swapaxes(0, 1).ravel(),
    ),
}


def paced(count: int, pacings: tuple[Array, Array], seed: int = 0) -> tuple[list[Film], Array]:
    """Films, and which pacing each has. Odd viewers like one, even viewers the other."""
    random, films = np.random.default_rng(seed), []
    camps = random.integers(2, size=count)
    for film, camp in zip(generated.films(count, _SHOTS, seed=seed), camps, strict=True):
        shots = np.column_stack([film.portrait.extras[SHOTS][:, :-1], pacings[camp]])
        portrait = replace(film.portrait, extras=film.portrait.extras | {SHOTS: shots})
        chances = np.where(np.arange(_VIEWERS) % 2 == camp, 0.25, 0.02)
        films.append(Film(portrait, [], np.flatnonzero(random.random(_VIEWERS) < chances)))
    return films, camps


def mean_pooled(film: Film) -> Film:
    shots = film.portrait.extras[SHOTS].mean(axis=0, keepdims=True)
    return replace(
        film, portrait=replace(film.portrait, extras=film.portrait.extras | {SHOTS: shots})
    )


@dataclass(frozen=True)
class Cinema:
    """Each member has a favourite genre, comes more or less often, and may stop coming."""

    favourites: Array  # places in `generated.GENRES`
    keenness: Array
    last_days: Array

    @classmethod
    def of(cls, members: int) -> "Cinema":
        random = np.random.default_rng(0)
        return cls(
            random.integers(len(generated.GENRES), size=members),
            random.normal(0, 0.6, members),
            FIRST_DAY + random.uniform(0.3, 2.5, members) * DAYS,
        )

    def visits(
        self, made: Sequence[Film], each: float, pull: Array | float = 0
    ) -> tuple[Array, Array, Array]:
        """Members, films and days: about `each` for a member. The films open one after another."""
        random, visits = np.random.default_rng(1), []
        base = np.log(each / len(made)) - 1.2 + self.keenness + pull
        for number, film in enumerate(made):
            opening = FIRST_DAY + DAYS * number / len(made)
            is_theirs = np.isin(generated.GENRES, film.genres)[self.favourites]
            chances = sigmoid(base + 2 * is_theirs) * (self.last_days > opening)
            came = np.flatnonzero(random.random(len(chances), np.float32) < chances)
            visits.append(
                (came, np.full(len(came), number), opening + _RUN_DAYS * random.random(len(came)))
            )
        members, films, days = map(np.concatenate, zip(*visits, strict=True))
        return members, films, days
