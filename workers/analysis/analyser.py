"""What an analyser is. Its three steps run in three stages, perhaps on three machines."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np

from schemas.findings import Label
from schemas.records import Detector
from workers.arrays import Array, Arrays, unit
from workers.models import runner
from workers.models.runner import Recipe, Runner
from workers.video.packs import Sample
from workers.video.spans import Span


@dataclass(frozen=True)
class Setup:
    cache_folder: Path
    detector: Detector


@dataclass(frozen=True)
class Shots:
    edges: Array  # where each starts, and where the last ends
    weights: Array  # each one's share of the pooled features; 0 for black shots and cards

    def __len__(self) -> int:
        return len(self.weights)


@dataclass(frozen=True)
class Findings:
    """Values for the fields of `Analysis` and of each `Shot`, and the pooled feature blocks."""

    trailer: dict[str, object]
    shots: list[dict[str, object]]
    blocks: Arrays = field(default_factory=dict)
    extras: Arrays = field(default_factory=dict)  # for trained models only


class Analyser(ABC):
    # Raise this when the features or the blocks would come out differently.
    revision: ClassVar[int]

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    @property
    def version(self) -> str:
        return str(self.revision)

    @property
    def recipe(self) -> Recipe | None:
        """The pretrained network that `analyse` needs, if any."""
        return None

    @cached_property
    def network(self) -> Runner:
        assert self.recipe is not None
        return runner.load(self.recipe, self.setup.cache_folder)

    @abstractmethod
    def sample(self, span: Span) -> Iterable[Sample]:
        """During decoding: cut out the pixels that `analyse` needs."""

    @abstractmethod
    def analyse(self, samples: Iterable[Sample]) -> Arrays:
        """On the analyser's own queue: compute the features to keep."""

    @abstractmethod
    def describe(self, features: Arrays, shots: Shots) -> Findings:
        """At publishing: say what the features mean."""

    def cards(self, features: Arrays, shot_count: int) -> Array:
        """Which shots this analyser takes for title cards or logos."""
        return np.zeros(shot_count, bool)


class ShotSums:
    """Adds up what is measured in each sample, shot by shot, weighted by the time it stands for."""

    def __init__(self) -> None:
        self._shots: dict[int, Arrays] = {}

    def add(self, sample: Sample, **measures: Array) -> None:
        sums = self._shots.setdefault(sample.shot, {})
        weight = sample.seconds or 1  # a still has no length
        for name, value in {"weight": np.array(1), **measures}.items():
            sums[name] = sums.get(name, 0) + weight * value

    def means(self) -> Arrays:
        """A row for each shot that had a sample, and in `shots`, their numbers."""
        rows = list(self._shots.values())
        names = rows[0].keys() - {"weight"} if rows else set()
        means = {
            name: np.array([row[name] / row["weight"] for row in rows], np.float32)
            for name in sorted(names)
        }
        return {"shots": np.array(list(self._shots), int), **means}


def block(values: Array, weight: float) -> Array:
    """A part of the joined vector, whose inner product with its like is at most `weight`."""
    return np.asarray(unit(values) * np.sqrt(weight), np.float32)


def best_labels(scores: Array, names: Sequence[str], count: int | None = None) -> list[Label]:
    best = np.argsort(-scores, kind="stable")[:count]
    return [Label(label=str(names[index]), score=scores[index]) for index in best]
