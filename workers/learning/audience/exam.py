"""A held-out test of audiences, as `audience` would give them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from schemas.learning import Split
from workers.arrays import Array
from workers.learning.audience.crowd import Crowd
from workers.learning.audience.model import LEAST_VIEWERS, Attendance, standardised
from workers.learning.audience.turnout import Turnout
from workers.learning.catalogue import Catalogue
from workers.learning.learnt import Learnt

_MOST_FILMS = 200
_MOST_VIEWINGS = 100_000  # in the histories that one film's question holds
_VIEWERS = (200, 2000)
_SMALLEST_CHANCE = 1e-7

# From a film's row to its likeness to each row, and its appeal.
Opinion = Callable[[int], tuple[Array, float]]


@dataclass(frozen=True)
class Question:
    """Which of these viewers attended a film? Their histories do not hold it."""

    film: int
    crowd: Crowd
    attended: Array
    weights: Array  # how many viewers each stands for

    def loss(self, chances: Array) -> float:
        """The mean log loss over all the viewers."""
        right = np.where(self.attended, chances, 1 - chances).clip(_SMALLEST_CHANCE)
        return float(-np.average(np.log(right), weights=self.weights))

    def auc(self, chances: Array) -> float:
        """How often one who attended is put above one who did not."""
        others, own = np.sort(chances[~self.attended]), chances[self.attended]
        below = np.searchsorted(others, own, "left") + np.searchsorted(others, own, "right")
        return float(below.mean() / 2 / len(others))


class Marks(NamedTuple):
    """For each film."""

    aucs: Array
    losses: Array

    def means(self) -> dict[str, float]:
        return {"AUC": float(self.aucs.mean()), "log_loss": float(self.losses.mean())}


@dataclass(frozen=True)
class Exam:
    questions: list[Question]

    @classmethod
    def of(cls, catalogue: Catalogue, turnout: Turnout, split: Split) -> Self:
        """Films that are more held out than `split` take no part, not even in histories."""
        crowd = turnout.without(catalogue.rows(*list(Split)[list(Split).index(split) + 1 :]))
        random = np.random.default_rng(0)
        size = int(np.clip(_MOST_VIEWINGS / max(crowd.usual, 1), *_VIEWERS))
        everyone = random.permutation(len(crowd))[:size]
        asked = (
            _question(crowd, film, everyone, turnout, random)
            for film in catalogue.sample(split, turnout.sizes >= LEAST_VIEWERS, _MOST_FILMS)
        )
        return cls([each for each in asked if 0 < each.attended.sum() < len(each.attended)])

    def told(self, opinion: Opinion) -> Iterator[tuple[Crowd, Array, float]]:
        """For each question, what a logistic regression is told."""
        for question in self.questions:
            likeness, appeal = opinion(question.film)
            yield question.crowd, question.crowd.closeness(np.append(likeness, np.nan)), appeal

    def marks(self, attendance: Attendance, opinion: Opinion) -> Marks:
        answers = (attendance.chances(*each) for each in self.told(opinion))
        marked = [(q.auc(a), q.loss(a)) for q, a in zip(self.questions, answers, strict=True)]
        return Marks(*np.transpose(marked))


def opinion_of(
    learnt: Learnt, catalogue: Catalogue, turnout: Turnout
) -> tuple[Attendance, Opinion]:
    """As that version would be served."""
    if learnt.audience:
        vectors = learnt.audience.tower.vectors(catalogue.features)
        return learnt.audience.attendance, by_vectors(vectors)
    queries, items = learnt.vectors(catalogue.features)

    def opinion(film: int) -> tuple[Array, float]:
        return standardised(np.where(turnout.sizes > 0, items @ queries[film], np.nan), film), 0

    return Attendance.untrained(turnout.sizes, len(turnout.crowd)), opinion


def by_vectors(vectors: Array) -> Opinion:
    tastes = np.ascontiguousarray(vectors[:, :-1])
    return lambda film: (tastes @ tastes[film], vectors[film, -1])


def _question(
    crowd: Crowd, film: int, everyone: Array, turnout: Turnout, random: np.random.Generator
) -> Question:
    attendees = crowd.viewers_of(film)
    some = random.permutation(attendees)[: len(everyone) // 4]
    others = np.setdiff1d(everyone, attendees)
    attended = np.arange(len(some) + len(others)) < len(some)
    weights = np.where(
        attended, len(attendees) / len(some), (len(crowd) - len(attendees)) / max(len(others), 1)
    )
    asked = crowd.take(np.append(some, others))
    if turnout.has_openings and np.isfinite(opening := turnout.openings[film]):
        asked = replace(
            asked.only(asked.are_before(opening) & (asked.films != film)), today=opening
        )
    else:
        asked = asked.only(asked.films != film)
    known = np.flatnonzero(asked.counts)
    usual = weights @ asked.counts / max(weights[known].sum(), 1)
    return Question(film, replace(asked.take(known), usual=usual), attended[known], weights[known])
