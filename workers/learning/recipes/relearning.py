"""Feature re-learning: a projection that draws relevant trailers together and others apart."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from workers.arrays import Array
from workers.learning.algebra import in_parts
from workers.learning.learnt import Recommender
from workers.learning.lesson import Lesson
from workers.learning.recipes.descent import BATCH, descend, freeze, tensor
from workers.learning.relevance import relevant

_SIZE = 64
_MARGIN = 0.2
_MOST_FOR_NEGATIVE = 0.05  # the cosine above which an unrelated pair is penalised
_ROWS_AT_ONCE = 2000
_SKIP_STRIDE = 2
_PERTURBATIONS = 2048
_NOISE, _NOISY_SHARE = 1.0, 0.5  # in standard deviations, on this share of the coordinates

# From the cosines of a batch, whose diagonal holds the relevant pairs, and which are unrelated.
Loss = Callable[[Tensor, Tensor], Tensor]


def triplet(cosines: Tensor, is_negative: Tensor) -> Tensor:
    hinges = _hinges(cosines, is_negative).sum() + (_too_close(cosines) * is_negative).sum()
    return torch.div(hinges, is_negative.sum().clamp(min=1))


def hardest_triplet(cosines: Tensor, is_negative: Tensor) -> Tensor:
    by_row, by_column = _hinges(cosines, is_negative).unbind()
    closest = (_too_close(cosines) * is_negative).amax(dim=1)
    return (by_row.amax(dim=1) + by_column.amax(dim=0) + closest).mean()


def contrastive(cosines: Tensor, is_negative: Tensor) -> Tensor:
    apart = ((cosines - _MARGIN).relu() * is_negative).sum() / is_negative.sum().clamp(min=1)
    return (1 - cosines.diagonal()).mean() + 4 * apart


def _hinges(cosines: Tensor, is_negative: Tensor) -> Tensor:
    """Both ways: against the row's relevant pair, and against the column's."""
    excesses = torch.stack([cosines - cosines.diag()[:, None], cosines - cosines.diag()])
    return (_MARGIN + excesses).relu() * is_negative


def _too_close(cosines: Tensor) -> Tensor:
    return (cosines - _MOST_FOR_NEGATIVE).relu()


class _Pairs:
    """Each taught trailer's relevance list among the anchors, and the pairs marked as bad."""

    def __init__(self, lesson: Lesson) -> None:
        catalogue, teacher = lesson.catalogue, lesson.teacher
        self.anchors = np.intersect1d(lesson.anchors, lesson.taught)
        self.lists = np.zeros((len(catalogue.films), len(self.anchors)), bool)
        for rows in in_parts(lesson.taught, _ROWS_AT_ONCE):
            affinity = teacher.affinity(rows, self.anchors) * teacher.evidence[self.anchors]
            self.lists[rows] = relevant(affinity * (rows[:, None] != self.anchors))
        self.rows = np.flatnonzero(self.lists.any(axis=1))
        self.good = teacher.marks[:, self.anchors] > 0
        self.bad = np.array((teacher.marks < 0).nonzero())

    def draw(self, rows: Array, random: np.random.Generator) -> Array:
        """For each, a place among the anchors. Half the time it is an editor's, if there is one."""
        listed = self.lists[rows] * random.random((len(rows), len(self.anchors)), np.float32)
        chosen = self.good[rows].toarray() & (random.random((len(rows), 1)) < 0.5)
        return np.asarray((listed + chosen).argmax(axis=1))


def _skip_sampled(lesson: Lesson) -> list[Array]:
    features = lesson.catalogue.features
    if max(map(len, features.shots)) == 1:
        return []
    thinned = (features.skip_sampled(start, _SKIP_STRIDE) for start in range(_SKIP_STRIDE))
    return [lesson.inputs.see(each).matrix for each in thinned]


def relearn(lesson: Lesson, name: str, loss: Loss, *, augment: bool = True) -> Recommender:
    pairs, matrix = lesson.shared(_Pairs), lesson.seen.matrix
    versions = [matrix, *(lesson.shared(_skip_sampled) if augment else [])]
    evidence = lesson.teacher.evidence
    random = lesson.reseed(name)
    shape = _PERTURBATIONS, matrix.shape[1]  # drawn once: drawing costs more than a step does
    noise = random.standard_normal(shape, np.float32) * (random.random(shape) < _NOISY_SHARE)
    noise *= matrix[lesson.anchors].std(axis=0) * _NOISE * augment
    projection = nn.Linear(matrix.shape[1], _SIZE)

    def project(rows: Array) -> Tensor:
        vectors = versions[random.integers(len(versions))][rows]
        perturbed = vectors + noise[random.integers(_PERTURBATIONS, size=len(rows))]
        return normalize(projection(tensor(perturbed)))

    def batch_loss(rows: Array) -> Tensor:
        places = pairs.draw(rows, random)
        others = pairs.anchors[places]
        is_negative = ~pairs.lists[rows][:, places] & (rows[:, None] != others)
        total = loss(project(rows) @ project(others).T, tensor(is_negative))
        if pairs.bad.size:
            first, second = map(project, random.permutation(pairs.bad, axis=1)[:, : BATCH // 4])
            total = total + _too_close((first * second).sum(dim=1)).sum() / BATCH
        return total

    def recommender() -> Recommender:
        chain = freeze(projection).then("unit")
        return Recommender(query=chain, item=chain)

    def score() -> float:
        return lesson.exam.soft_recall(lesson.ranking(recommender()))

    # A film with two viewers has a list that is mostly chance, so it is drawn less often.
    rows = np.repeat(pairs.rows, np.ceil(4 * evidence[pairs.rows] ** 2).astype(int))
    if len(rows):
        descend(lesson, name, projection, rows, batch_loss, score)
    return recommender()
