"""What every recipe is given: the rows to learn from, and the means to choose its settings."""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
import torch

from schemas.learning import Split
from workers.arrays import Array
from workers.learning.catalogue import Catalogue
from workers.learning.frozen import Chain
from workers.learning.inputs import Inputs, Seen
from workers.learning.labelling import log_likelihood
from workers.learning.learnt import Recommender
from workers.learning.ranking import Exam
from workers.learning.relevance import Relevance

MOST_ANCHORS = 2048

_MOST_CHECKED = 1500  # validation films whose genres are scored

T = TypeVar("T")


@dataclass
class Lesson:
    catalogue: Catalogue
    seed: int = 0
    splits: tuple[Split, ...] = (Split.TRAINING,)
    settings: dict[str, Any] = field(default_factory=dict)  # chosen on validation, once
    curves: dict[str, list[float]] = field(default_factory=dict)
    _made: dict[Callable[..., Any], Any] = field(default_factory=dict, init=False)

    def final(self) -> Self:
        """The same again, with the validation films to learn from and the settings kept."""
        return replace(self, splits=(Split.TRAINING, Split.VALIDATION))

    @cached_property
    def rows(self) -> Array:
        return self.catalogue.rows(*self.splits)

    @cached_property
    def teacher(self) -> Relevance:
        return self.catalogue.teacher.among(self.rows)

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs.fit(self.catalogue.features.take(self.rows))

    @cached_property
    def seen(self) -> Seen:
        return self.inputs.see(self.catalogue.features)

    @cached_property
    def anchors(self) -> Array:
        """The trailers that similarity is measured against: those with the most evidence."""
        shuffled = np.random.default_rng(self.seed).permutation(self.rows)
        evidence = self.teacher.evidence + self.teacher.mark_counts
        return shuffled[np.argsort(-evidence[shuffled], stable=True)][:MOST_ANCHORS]

    @cached_property
    def taught(self) -> Array:
        """The rows of which it is known what they belong with."""
        return self.rows[self.teacher.evidence[self.rows] > 0]

    @cached_property
    def labelled(self) -> Array:
        """The rows whose genres are known."""
        return self.rows[self.catalogue.genres.is_known[self.rows]]

    @cached_property
    def checked(self) -> Array:
        """The validation rows whose genres are known."""
        return self.catalogue.sample(
            Split.VALIDATION, self.catalogue.genres.is_known, _MOST_CHECKED
        )

    @cached_property
    def exam(self) -> Exam:
        judge = self.catalogue.judge or self.catalogue.teacher
        return Exam.of(self.catalogue, judge, Split.VALIDATION)

    def ranking(self, recommender: Recommender) -> Array:
        """Its scores in the validation exam."""
        return recommender.scores(self.seen, self.exam.queries, self.exam.candidates)

    def likelihood(self, classifier: Chain) -> float:
        """Of the validation films' genres. It is far steadier than their average precision."""
        truth = self.catalogue.genres.truth[self.checked]
        return log_likelihood(truth, classifier(self.seen, self.checked))

    def choose(self, name: str, options: Iterable[T], score: Callable[[T], float]) -> T:
        if name not in self.settings:
            self.settings[name] = max(options, key=score)
        chosen: T = self.settings[name]
        return chosen

    def shared(self, make: Callable[[Self], T]) -> T:
        """What several recipes build on, made once."""
        if make not in self._made:
            self._made[make] = make(self)
        made: T = self._made[make]
        return made

    def reseed(self, name: str) -> np.random.Generator:
        """A network turns out the same whichever others were trained before it."""
        random = np.random.default_rng([self.seed, zlib.crc32(name.encode())])
        torch.manual_seed(random.integers(2**62))
        return random
