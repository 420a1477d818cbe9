"""What a model is told about trailers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from workers.arrays import Array, Arrays, unit
from workers.learning.joined import join
from workers.models.prompts import GENRES

VECTOR = "actions.vector"
SHOTS = "actions.shots"  # a row for each: its vector, and last its length in seconds
PROMPTS = "actions.prompts"  # the logits of the text-prompt genres
SHAPE = "colour.shape"  # width over height, without black bars


@dataclass(frozen=True)
class Portrait:
    """One trailer."""

    blocks: Arrays
    extras: Arrays  # what only trained models use
    year: int | None = None
    synopsis: str | None = None
    genres: Sequence[str] = ()  # the team's own, which only the audience model is told


@dataclass(frozen=True)
class Features:
    """Several trailers, a row for each. What is missing is zero."""

    blocks: Arrays
    prompts: Array
    shapes: Array
    shots: list[Array]
    years: Array
    synopses: list[str]
    genres: list[Sequence[str]]

    @classmethod
    def of(cls, portraits: Sequence[Portrait]) -> Self:
        names = sorted(portraits[0].blocks) if portraits else []
        no_prompts = np.zeros(len(GENRES))
        return cls(
            {name: np.stack([each.blocks[name] for each in portraits]) for name in names},
            np.array([each.extras.get(PROMPTS, no_prompts) for each in portraits], np.float32),
            np.array([each.extras.get(SHAPE, 0) for each in portraits], np.float32),
            [_shots(each) for each in portraits],
            np.array([each.year or 0 for each in portraits], np.float32),
            [each.synopsis or "" for each in portraits],
            [each.genres for each in portraits],
        )

    def __len__(self) -> int:
        return len(self.shots)

    def take(self, rows: Array) -> "Features":
        return Features(
            {name: block[rows] for name, block in self.blocks.items()},
            self.prompts[rows],
            self.shapes[rows],
            [self.shots[row] for row in rows],
            self.years[rows],
            [self.synopses[row] for row in rows],
            [self.genres[row] for row in rows],
        )

    def joined(self) -> Array:
        return join(self.blocks)

    def skip_sampled(self, start: int, stride: int) -> "Features":
        """As if each trailer had only every `stride`-th of its shots."""
        kept = (shots[start % len(shots) :: stride].astype(np.float32) for shots in self.shots)
        pooled = np.array([(shots[:, -1] + 1e-3) @ shots[:, :-1] for shots in kept])
        lengths = np.linalg.norm(self.blocks[VECTOR], axis=1, keepdims=True)
        return replace(self, blocks=self.blocks | {VECTOR: unit(pooled) * lengths})


def genre_rows(names: Sequence[str], given: Sequence[Sequence[str]]) -> Array:
    """A row for each film, with a 1 under each name that it has."""
    columns = {name.casefold(): column for column, name in enumerate(names)}
    rows = np.zeros((len(given), len(names)), np.float32)
    for row, genres in zip(rows, given, strict=True):
        row[[columns[key] for genre in genres if (key := genre.casefold()) in columns]] = 1
    return rows


def _shots(portrait: Portrait) -> Array:
    if SHOTS in portrait.extras:
        return portrait.extras[SHOTS]
    return np.append(unit(portrait.blocks[VECTOR]), 0)[None]
