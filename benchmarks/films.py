"""The fixed test of `films/`: films whose id is a multiple of 5, with their labels withheld."""

import csv
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from benchmarks.inputs import data
from workers.arrays import Array, unit
from workers.learning.labelling import average_precisions

_LEAST_RATINGS, _RELEVANT, _DEPTH, _TOP = 5, 20, 100, 10
_LEAST_GENRE_SHARE = 0.03
_DRAWS = 1000


@dataclass(frozen=True)
class Estimate:
    value: float
    draws: Array  # the same figure on resampled films

    @classmethod
    def mean(cls, values: ArrayLike) -> "Estimate":
        each = np.asarray(values)
        return cls(each.mean(), _draws(len(each)) @ each / len(each))

    @property
    def least(self) -> float:
        return float(np.percentile(self.draws, 2.5))

    def __str__(self) -> str:
        low, high = np.percentile(self.draws, [2.5, 97.5])
        return f"{self.value:.3f} ({low:.3f} to {high:.3f})"


def is_test(film: str) -> bool:
    return int(film) % 5 == 0


class FilmsTest:
    def __init__(self, *, only_rated: bool = False) -> None:
        self._films = {row["movieId"]: row for row in _rows("films.csv")}
        self._ratings = _rows("ratings.csv")
        self._audiences = defaultdict(list)
        for row in self._ratings:
            self._audiences[row["movieId"]].append(row["userId"])
        known = Counter(row["userId"] for row in self._ratings if not is_test(row["movieId"]))
        self.viewers, self.frequencies = list(known), np.array(list(known.values()))
        seen = [film for film in self._films if len(self._audiences[film]) >= _LEAST_RATINGS]
        self.queries = [film for film in seen if is_test(film)]
        self.candidates = [film for film in seen if not is_test(film)]
        asked, offered = (unit(1.0 * self.attended(f)) for f in (self.queries, self.candidates))
        self._relevant = np.argsort(-asked @ offered.T, axis=1, stable=True)[:, :_RELEVANT]

        self._added = seen if only_rated else list(self._films)
        self.films = [film for film in self._added if is_test(film)]
        listed = {film: row["genres"].split("|") for film, row in self._films.items()}
        names, counts = np.unique(np.concatenate(list(listed.values())), return_counts=True)
        self.genres = names[counts > _LEAST_GENRE_SHARE * len(listed)].tolist()
        self._truth = np.array([[g in listed[film] for g in self.genres] for film in self.films])

    def attended(self, films: Sequence[str]) -> Array:
        """A row for each film, and a column for each viewer."""
        return np.array([np.isin(self.viewers, self._audiences[film]) for film in films])

    def years(self, films: Sequence[str]) -> Array:
        return np.array([int(self._films[film]["year"]) for film in films])

    def write_list(self, file: Path, columns: Sequence[str] = ()) -> Path:
        """Ids, stills, the other films' genres, and any more `columns`."""
        with file.open("w", newline="") as out:
            table = csv.writer(out)
            table.writerow(["id", "file", "genres", *columns])
            for film in self._added:
                row = self._films[film]
                genres = "" if is_test(film) else row["genres"]
                table.writerow([film, data("films") / row["file"], genres, *map(row.get, columns)])
        return file

    def viewings(self) -> str:
        """Every rating of the other films, as a viewing."""
        kept = (row for row in self._ratings if not is_test(row["movieId"]))
        lines = (f"{row['userId']},{row['movieId']},{row['timestamp']}" for row in kept)
        return "\n".join(["userId,movieId,timestamp", *lines])

    def recall(self, rankings: Array) -> tuple[Estimate, float]:
        """And the coverage. A row for each query: places among the candidates, best first."""
        recalls = np.mean((rankings[:, :_DEPTH, None] == self._relevant[:, None]).any(axis=1), 1)
        return Estimate.mean(recalls), len(np.unique(rankings[:, :_TOP])) / len(self.candidates)

    def average_precision(self, scores: Sequence[Mapping[str, float]]) -> Estimate:
        """From each test film's score for each genre."""
        table = np.array([[each[genre] for genre in self.genres] for each in scores])
        draws = np.vstack([np.ones(len(table)), _draws(len(table))])
        value, *others = average_precisions(self._truth, table, draws)
        return Estimate(value, np.array(others))


def _rows(name: str) -> list[dict[str, str]]:
    with (data("films") / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def _draws(count: int) -> Array:
    return np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _DRAWS)
