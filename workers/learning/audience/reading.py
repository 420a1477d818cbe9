"""What the film network reads of each trailer, made once for a whole training."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from torch import Tensor

from workers.learning.algebra import in_parts, principal_axes, ridge
from workers.learning.features import genre_rows
from workers.learning.frozen import Chain
from workers.learning.lesson import Lesson
from workers.learning.recipes.descent import tensor

_SHOT_AXES = 14
_SHOTS_SAMPLED, _SEQUENCES_AT_ONCE = 4000, 1000
_LEAST_PACE_SPREAD = 0.05
_GENRE_PENALTY = 3


@dataclass(frozen=True)
class Reading:
    shorten: Chain  # from a shot to its main axes, its length and its place
    shots: Tensor  # by trailer, channel and shot
    lengths: Tensor
    features: Tensor
    genre_names: list[str]
    guess_genres: Chain  # from the features, for a film that comes without any
    genres: Tensor
    guessed_genres: Tensor

    @classmethod
    def of(cls, lesson: Lesson) -> Self:
        seen, shorten = lesson.seen, _shortening(lesson)
        lengths = np.array([len(each) for each in seen.shots])
        shots = np.zeros((len(lengths), _SHOT_AXES + 2, lengths.max()), np.float32)
        for rows in in_parts(np.arange(len(lengths)), _SEQUENCES_AT_ONCE):
            short = shorten.run(*seen.sequences(rows))
            shots[rows, :, : short.shape[1]] = short.swapaxes(1, 2)

        names = lesson.catalogue.own_genres.names
        told = genre_rows(names, lesson.catalogue.features.genres)
        is_told = np.asarray(told.any(axis=1))
        rows = lesson.rows[is_told[lesson.rows]] if is_told[lesson.rows].any() else lesson.rows[:1]
        solve = ridge(seen.matrix[rows], told[rows], np.ones(len(rows)))
        guess = Chain().linear(*solve(np.full(seen.matrix.shape[1], _GENRE_PENALTY)))
        guessed = guess.run(seen.matrix)
        return cls(
            shorten=shorten,
            shots=tensor(shots),
            lengths=tensor(lengths),
            features=tensor(seen.matrix),
            genre_names=names,
            guess_genres=guess,
            genres=tensor(np.where(is_told[:, None], told, guessed)),
            guessed_genres=tensor(guessed),
        )


def _shortening(lesson: Lesson) -> Chain:
    random = np.random.default_rng(lesson.seed)
    rows = random.choice(lesson.rows, _SHOTS_SAMPLED)
    shots = lesson.seen.frames(rows, random.integers([len(lesson.seen.shots[r]) for r in rows]))
    axes = principal_axes(shots[:, :-1], _SHOT_AXES)
    matrix = np.zeros((shots.shape[1], _SHOT_AXES + 1), np.float32)
    matrix[:-1, : axes.shape[1]] = axes
    matrix[-1, -1] = 1 / max(shots[:, -1].std(), _LEAST_PACE_SPREAD)
    return Chain().linear(matrix, -shots.mean(axis=0) @ matrix).then("placed")
